"""The look that every format shares."""

INK = "#1f2330"
MUTED = "#646b7c"
RULE = "#d9dce5"
WASH = "#f3f4f8"
ACCENT = "#4b3fbf"
PAPER = "#ffffff"

# Neighbours differ in lightness as well as in hue.
SERIES = (
    *(ACCENT, "#e8963a", "#1f9e92", "#d1495b", "#72b1e8", "#8a6a4f"),
    *("#b57fd6", "#7fa83c", "#27496d", "#e3c14b", "#ee9cb0", "#8d93a3"),
)

# In points.
A4 = (595.3, 841.9)
PAGE_MARGIN = 64

# Office files name their fonts without holding them. These are everywhere, or have a twin that is.
OFFICE_FONT = "Arial"
OFFICE_MONO = "Courier New"
