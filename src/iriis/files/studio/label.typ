// One line of a picture's text, on a page of its own size.
#let data = json(bytes(sys.inputs.data))
#set page(width: auto, height: auto, margin: data.margin * 1pt, fill: none)
#set text(
  font: data.fonts,
  size: data.size * 1pt,
  weight: if data.bold { 600 } else { 400 },
  fill: rgb(data.colour),
  dir: if data.leftward { rtl } else { ltr },
  top-edge: data.ascent * 1em,
  bottom-edge: -data.descent * 1em,
  overhang: false,
)
#data.text
