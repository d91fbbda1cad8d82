// Every string in `data` is shown as it is. None is ever evaluated.
#let data = json(bytes(sys.inputs.data))
#let (ink, muted, rule, wash, accent) = ("ink", "muted", "rule", "wash", "accent").map(
  name => rgb(data.colours.at(name)),
)

#set document(title: if data.title != "" { data.title })
#set page(
  paper: "a4",
  flipped: data.wide,
  margin: data.margin * 1pt,
  footer: context if counter(page).final().first() > 1 {
    align(center, text(8.5pt, muted, counter(page).display("1 / 1", both: true)))
  },
)
#set text(font: data.fonts, size: 10.5pt, fill: ink, top-edge: 0.8em, bottom-edge: -0.2em)
#set par(leading: 0.5em, spacing: 1.1em)
#show link: it => text(accent, underline(offset: 2pt, stroke: 0.4pt, it))
#show heading: set block(above: 1.5em, below: 0.7em)
#show heading: set text(size: 10.5pt, weight: 600)
#show heading.where(level: 1): set text(size: 15pt, fill: accent)
#show heading.where(level: 2): set text(size: 12pt)
#show title: set text(size: 24pt, weight: 700)
#show title: set par(leading: 0.25em)
#show figure.caption: set text(9pt, muted)

#let way(leftward) = if leftward { rtl } else { ltr }

// A word longer than `longest` may break anywhere. Joined and unspaced scripts are left whole.
#let breakable(words, longest) = {
  let from = 0
  for found in words.matches(regex("[!-~\p{Latin}\p{Greek}\p{Cyrillic}]{" + str(longest + 1) + ",}")) {
    [#words.slice(from, found.start)] + found.text.clusters().map(each => box(each)).join()
    from = found.end
  }
  [#words.slice(from)]
}

#let mono(body) = text(font: ("DejaVu Sans Mono", ..data.fonts), size: 0.86em, body)

#let inline(spans, longest: 40) = for span in spans {
  let body = breakable(span.text, longest)
  if span.code { body = highlight(fill: wash, extent: 1pt, mono(body)) }
  if span.bold { body = strong(delta: 200, body) }
  if span.italic { body = emph(body) }
  if span.struck { body = strike(body) }
  if span.link != "" { body = link(span.link, body) }
  body
}

#let paragraph(it) = if it.kind == "title" {
  block(below: 1.6em, sticky: true, {
    title(inline(it.spans, longest: 24))
    block(above: 0.9em, line(length: 100%, stroke: 1.2pt + accent))
  })
} else if it.kind == "heading" {
  heading(level: it.level, inline(it.spans))
} else if it.kind == "code" {
  block(fill: wash, inset: 10pt, radius: 3pt, width: 100%, mono(breakable(it.spans.first().text, 60)))
} else if it.kind == "quote" {
  let side = if it.leftward { "right" } else { "left" }
  block(stroke: ((side): 2pt + rule), inset: ((side): 12pt, y: 3pt), width: 100%, text(muted, inline(it.spans)))
} else {
  par(inline(it.spans))
}

#let item(it) = {
  let marker = if it.number != none [#str(it.number).] else if it.list_id > 0 {
    ("–", "•").at(calc.rem(it.depth, 2))
  }
  let hang = if it.number == none { 0 } else { calc.max(0, str(it.number).len() - 2) }
  grid(
    columns: ((it.depth * 2 - 0.5 + hang * 0.6) * 1em, 1fr),
    column-gutter: 0.5em,
    align(end, text(accent, marker)),
    paragraph(it),
  )
}

#let tabled(it) = {
  set text(size: it.size * 1pt)
  set par(leading: 0.35em)
  // A cell runs its own way, and keeps to its column's side.
  let sides = (start: left, center: center, end: right)
  if it.leftward { sides = (start: right, center: center, end: left) }
  let row(y) = it.rows.at(y).enumerate().map(((x, cell)) => {
    set text(dir: way(it.ways.at(y).at(x)))
    inline(cell, longest: data.longest_cell_word)
  })
  block(above: 1.4em, below: 1.8em, table(
    columns: it.widths.map(each => each * 1pt),
    align: it.aligns.map(each => sides.at(each)),
    inset: (x: 0.6em, y: 0.65em),
    fill: (_, y) => if y == 0 { accent },
    stroke: (_, y) => (bottom: 0.5pt + rule),
    table.header(..row(0).map(each => {
      show link: set text(white)
      text(white, weight: 600, each)
    })),
    ..range(1, it.rows.len()).map(row).flatten(),
  ))
}

#for (index, it) in data.blocks.enumerate() {
  set text(dir: way(it.at("leftward", default: false)))
  if it.kind == "rule" {
    block(spacing: 1.6em, line(length: 100%, stroke: 0.5pt + rule))
  } else if it.kind == "table" {
    tabled(it)
  } else if it.kind == "picture" {
    block(spacing: 1.6em, width: 100%, figure(
      image(it.path, width: it.width * 1pt, alt: it.caption),
      caption: if it.caption != "" { it.caption },
      numbering: none,
    ))
  } else if it.depth > 0 {
    let last = data.blocks.at(index + 1, default: (:)).at("depth", default: 0) == 0
    block(above: 0.75em, below: if last { 1.3em } else { 0.75em }, item(it))
  } else {
    paragraph(it)
  }
}
