"""The text layer of a PDF page, put in order by where its glyphs stand."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from iriis.files.readers.pdf_scripts import is_backwards, logical, plain
from iriis.vision.layout import arrange
from iriis.vision.rows import Span

MOST_GLYPHS = 200_000

_SLANTED = -1
_LINE_END_HYPHEN = "\x02"
_IDEOGRAPH = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")


@dataclass(frozen=True)
class Layer:
    """`unmapped` is the share of glyphs whose font does not say which characters they are."""

    text: str
    unmapped: float
    is_whole: bool


@dataclass(slots=True)
class _Run:
    """A glyph, or several that follow each other from left to right."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    after_space: bool

    def turned(self, quarters: int) -> "_Run":
        left, top, right, bottom = self.left, self.top, self.right, self.bottom
        for _ in range(quarters):
            left, top, right, bottom = -bottom, left, -top, right
        return _Run(self.text, left, top, right, bottom, self.after_space)


def text_layer(page: pdfium.PdfPage) -> Layer:
    textpage = page.get_textpage()
    try:
        count = textpage.count_chars()
        directions, unmapped = _glyphs(textpage.raw, min(count, MOST_GLYPHS))
    finally:
        textpage.close()
    total = sum(map(len, directions.values()))
    slanted = "".join(" " * g.after_space + g.text for g in directions.pop(_SLANTED, []))
    parts = []
    for quarters, glyphs in sorted(directions.items(), key=lambda each: -len(each[1])):
        glyphs = [glyph.turned(quarters) for glyph in glyphs] if quarters else glyphs
        glyphs = [glyph.turned(3) for glyph in glyphs] if _runs_downwards(glyphs) else glyphs
        lines = enumerate(_lines(glyphs), start=1)
        parts.append(arrange(span for order, line in lines for span in _spans(line, order)))
    parts.append(arrange([Span(plain(slanted).strip(), 0, 0, 1, 1)]))
    return Layer("\n\n".join(filter(None, parts)), unmapped / (total or 1), count <= MOST_GLYPHS)


def _glyphs(textpage: object, count: int) -> tuple[dict[int, list[_Run]], int]:
    """By the quarter turns that make them upright; and how many are unmapped."""
    raw = pdfium.raw
    box, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    to_box, to_matrix = ctypes.byref(box), ctypes.byref(matrix)
    directions: dict[int, list[_Run]] = defaultdict(list)
    unmapped, after_space = 0, False
    for at in range(count):
        code = raw.FPDFText_GetUnicode(textpage, at)
        text = chr(code) if 0 < code < 0x110000 else "\ufffd"
        if text.isspace():
            after_space = True
            continue
        if text == _LINE_END_HYPHEN and raw.FPDFText_IsHyphen(textpage, at):
            text = "-"
        elif code < 32 or raw.FPDFText_HasUnicodeMapError(textpage, at):
            unmapped += 1
        raw.FPDFText_GetLooseCharBox(textpage, at, to_box)
        raw.FPDFText_GetMatrix(textpage, at, to_matrix)
        turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        direction = round(turns) % 4 if abs(turns - round(turns)) < 0.1 else _SLANTED
        if math.isfinite(box.left + box.top + box.right + box.bottom):
            glyph = _Run(text, box.left, -box.top, box.right, -box.bottom, after_space)
            directions[direction].append(glyph)
        after_space = False
    return directions, unmapped


def _runs_downwards(glyphs: list[_Run]) -> bool:
    """As Chinese and Japanese may, in columns from right to left."""
    downwards = sum(
        abs(b.left - a.left) < (a.bottom - a.top) / 2 < b.top - a.top < 1.5 * (a.bottom - a.top)
        for a, b in pairwise(glyphs)
        if _IDEOGRAPH.match(a.text)
    )
    return downwards > len(glyphs) / 2


def _lines(glyphs: list[_Run]) -> Iterator[list[_Run]]:
    """Glyphs that were drawn one after another at the same height, as runs."""
    line: list[_Run] = []
    last = None
    for glyph in glyphs:
        is_same_glyph = (glyph.left, glyph.top, glyph.right) == last
        last = (glyph.left, glyph.top, glyph.right)
        if not line:
            line = [glyph]
            continue
        run = line[-1]
        height = run.bottom - run.top
        gap = glyph.left - run.right
        shared = min(run.bottom, glyph.bottom) - max(run.top, glyph.top)
        if is_same_glyph or (is_backwards(glyph.text) and unicodedata.combining(glyph.text)):
            run.text += glyph.text
        elif unicodedata.category(glyph.text) in ("Mn", "Mc", "Cf"):
            run.text += glyph.text
            run.right = max(run.right, min(glyph.right, run.right + height))
        elif shared < 0.4 * min(height, glyph.bottom - glyph.top):
            yield line
            line = [glyph]
        elif (
            not glyph.after_space
            and -height < gap < 0.6 * height
            and glyph.left >= run.left
            and glyph.right >= run.right
            and not is_backwards(run.text[-1] + glyph.text)
        ):
            run.text += glyph.text
            run.right = glyph.right
        else:
            # PDFium reorders lines that it takes for right-to-left, and its spaces go astray.
            glyph.after_space &= gap > 0 and not is_backwards(run.text + glyph.text)
            line.append(glyph)
    if line:
        yield line


def _spans(line: list[_Run], order: int) -> Iterator[Span]:
    """The line, parted wherever a gap is too wide for a space."""
    line[0].after_space = False  # That was the end of the line before.
    line.sort(key=lambda run: run.left)
    height = median(run.bottom - run.top for run in line) or 1
    gaps = [(b.left - a.right) / height for a, b in pairwise(line)]
    widest = _widest_space(line, [gap for gap in gaps if gap > 0.12])
    cells = [[line[0]]]
    for gap, (before, run) in zip(gaps, pairwise(line), strict=True):
        run.after_space |= gap > 0.12 or gap < -1
        if gap > widest * (1.4 if before.text[-1] in ".:;?!" else 1):
            cells.append([])
        cells[-1].append(run)
    for cell in cells:
        if text := logical([(run.text, run.after_space) for run in cell]):
            top, bottom = median(run.top for run in cell), median(run.bottom for run in cell)
            yield Span(text, cell[0].left, top, max(run.right for run in cell), bottom, order)


def _widest_space(line: list[_Run], spaces: list[float]) -> float:
    """In heights. Justified prose has wide spaces, but they are all alike."""
    words = sum(run.text.islower() and len(run.text) > 1 for run in line)
    if len(spaces) > 1 and words >= len(line) / 2:
        usual = median(spaces)
        if sum(abs(space - usual) < 0.03 for space in spaces) > len(spaces) / 2:
            return min(1.5, max(0.65, 1.7 * usual))
    return 0.65
