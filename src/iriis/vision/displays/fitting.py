"""Explains the ink of a strip as a row of segment characters of one size."""

from bisect import bisect
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median

import cv2
import numpy as np

from iriis.vision.displays import glyphs
from iriis.vision.displays.strips import (
    BOTTOM,
    HEIGHT,
    ROWS,
    TOP,
    Array,
    Strip,
    brightness,
    quantile,
)

_WIDTHS = np.array([11, 13, 14, 15, 16, 17, 18, 19, 20, 22, 24, 26, 29])
_ONE = glyphs.CHARACTERS.index("1")
_LIT = 0.36  # Ink above this speaks for a segment, and below it against.
_LETTERS = np.array([not character.isdigit() for character in glyphs.CHARACTERS])


@dataclass(frozen=True)
class Cell:
    """`margin` is how far the ink is from making another digit of it: 1 is a clear segment."""

    shape: int
    right: int
    margin: float

    @property
    def character(self) -> str:
        return glyphs.CHARACTERS[self.shape]


@dataclass(frozen=True)
class Row:
    """`width` and `stroke` are those of every character."""

    strip: Strip
    cells: tuple[Cell, ...]
    width: int
    stroke: int

    @property
    def text(self) -> str:
        return "".join(cell.character for cell in self.cells)

    @property
    def span(self) -> tuple[int, int]:
        return self.left_of(self.cells[0]), self.cells[-1].right

    def left_of(self, cell: Cell) -> int:
        return cell.right - (self.stroke if cell.shape == _ONE else self.width)

    @cached_property
    def model(self) -> Array:
        """The ink that these characters would give."""
        model = np.zeros((ROWS, self.strip.width), np.float32)
        for cell in self.cells:
            shape = glyphs.drawn(cell.shape, self.width, self.stroke)
            model[TOP:BOTTOM, cell.right - self.width : cell.right] += shape
        return glyphs.softened(model)

    @cached_property
    def fit(self) -> float:
        left, right = self.span
        area = np.s_[TOP - 3 : BOTTOM + 3, max(left - 3, 0) : right + 3]
        return glyphs.likeness(self.model[area], self.strip.ink[area])

    @cached_property
    def unlike_print(self) -> float:
        """How much better segments explain the characters than type does. Ones tell nothing."""
        leads = []
        for cell in self.cells:
            if cell.shape != _ONE:
                left = max(cell.right - self.width - 2, 0)
                area = np.s_[TOP - 2 : BOTTOM + 2, left : left + self.width + 4]
                ink = self.strip.ink[area]
                if ink.shape[1] == self.width + 4:
                    as_print = glyphs.likeness_to_print(ink)
                    leads.append(glyphs.likeness(self.model[area], ink) - as_print)
        return fmean(leads or [0])

    @cached_property
    def jointed(self) -> float:
        """How far the ink thins where two segments meet, which a printed stroke does not."""
        dips = []
        ink = self.strip.contrast
        for cell in self.cells:
            grid = glyphs.SHAPES[cell.shape].reshape(5, 3)
            for column, left in ((0, cell.right - self.width), (2, cell.right - self.stroke)):
                if grid[1, column] and grid[3, column]:
                    side = ink[TOP:BOTTOM, max(left - 1, 0) : left + self.stroke + 1]
                    along = (
                        side.mean(axis=1) if not grid[2, 1] else side[:, 1 if column == 0 else -2]
                    )
                    arms = min(along[7:13].mean(), along[-13:-7].mean())
                    dips.append(1 - float(along[15:21].min() / max(arms, 0.1)))
        return median(dips) if dips else 0


def against_hollows(row: Row) -> str:
    """A second opinion, which compares each segment with the hollows of its own character.

    Beside a dark bezel, a segment hardly stands out from the ground outside it.
    """
    shade = brightness(row.strip.pixels, row.strip.tone)[TOP:BOTTOM].astype(np.float32)
    stroke, text = row.stroke, ""
    for cell in row.cells:
        if cell.shape == _ONE:
            text += "1"
            continue
        glyph = shade[:, cell.right - row.width : cell.right]
        level = glyph[:, stroke:-stroke].mean(axis=1)
        upper, lower = glyph[8:13].mean(axis=0), glyph[-13:-8].mean(axis=0)
        high, low = upper[stroke:-stroke].min(), lower[stroke:-stroke].min()
        a, g, d = level[:stroke].max(), level[15:21].max(), level[-stroke:].max()
        (f, b), (e, c) = ((half[:stroke].max(), half[-stroke:].max()) for half in (upper, lower))
        lit = np.array(
            [a - high, b - high, c - low, d - low, e - low, f - high, g - (high + low) / 2]
        )
        lit = np.minimum(lit / max(np.sort(lit)[-2], 1), 1) - 0.5
        text += glyphs.CHARACTERS[(glyphs.SEGMENTS @ lit).argmax()]
    return text


def fit_row(strip: Strip) -> Row | None:
    ink = strip.ink
    stroke = _stroke(ink)
    widths = _WIDTHS[2 * stroke + 2 < _WIDTHS]
    gains = _gains(ink, widths, stroke)
    best, shapes = gains.max(axis=1), gains.argmax(axis=1)
    layouts = [_lay_out(best[i], shapes[i], int(w), stroke) for i, w in enumerate(widths)]
    chosen = max(range(len(widths)), key=lambda i: layouts[i][0])
    cells = []
    for right in layouts[chosen][1]:
        shape, gain = int(shapes[chosen, right]), gains[chosen, :, right]
        rivals = [c != glyphs.CHARACTERS[shape] and c.isdigit() for c in glyphs.CHARACTERS]
        cells.append(Cell(shape, right, float(gain[shape] - gain[rivals].max()) / (5 * stroke)))
    row = Row(strip, tuple(cells), int(widths[chosen]), stroke)
    return _trimmed(row) if cells else None


def refit(row: Row) -> Row | None:
    """Fitted again, after bending the strip onto the characters to undo perspective."""
    left, right = max(row.span[0] - 5, 0), row.span[1] + 5
    warp = np.array([[1, 0, left], [0, 1, TOP - 4], [0, 0, 1]], np.float32)
    back = np.linalg.inv(warp)
    long = len(row.cells) > 2
    try:
        _, found = cv2.findTransformECC(
            row.model[TOP - 4 : BOTTOM + 4, left:right],
            row.strip.ink,
            warp if long else warp[:2],
            cv2.MOTION_HOMOGRAPHY if long else cv2.MOTION_AFFINE,
            (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.002),
        )
    except cv2.error:  # It did not converge.
        return None
    # With fresh room at both ends, where the row may go on.
    shift = np.array([[1, 0, left - 60], [0, 1, 0], [0, 0, 1]])
    change = np.vstack([found, [0, 0, 1]])[:3] @ back @ shift
    strip = row.strip.moved(change, right - left + 120)
    return fit_row(strip) if 0.7 < strip.scale / row.strip.scale < 1.4 else None


def _stroke(ink: Array) -> int:
    """The usual thickness of the upright segments."""
    lit = np.pad(ink[np.r_[TOP + 8 : TOP + 13, BOTTOM - 13 : BOTTOM - 8]] > 0.5, ((0, 0), (1, 1)))
    edges = np.flatnonzero(np.diff(lit.ravel()))
    runs = edges[1::2] - edges[::2]
    return int(np.clip(quantile(runs, 0.55), 3, 8)) if runs.size else 4


def _gains(ink: Array, widths: Array, stroke: int) -> Array:
    """For each width, shape and right edge: how much ink it explains, less what it lacks."""
    edges = np.cumsum([TOP, *glyphs.row_heights(stroke)])
    sums = cv2.integral(ink - _LIT, sdepth=cv2.CV_32F)
    bands = sums[edges[1:]] - sums[edges[:-1]]
    right = np.arange(bands.shape[1])
    zero = np.zeros_like(widths)
    cuts = np.stack([widths, widths - stroke, zero + stroke, zero], axis=1)
    columns = np.maximum(right - cuts[:, :, None], 0)
    cells = np.diff(bands[:, columns], axis=2).transpose(1, 0, 2, 3).reshape(len(widths), 15, -1)
    gains = glyphs.SHAPES @ cells
    # Ink in a character's two hollows tells against it.
    hollows = np.maximum(cells[:, [4, 10]], 0).sum(axis=1)
    gains -= 2 * hollows[:, None] + 2.5 * stroke
    gains[:, _LETTERS] -= 0.5 * stroke
    gains[:, glyphs.CHARACTERS.index("L")] -= 1.2 * stroke  # Or a 1 and a point would be one.
    # So does an upright that runs on above and below the row: that is the window's edge.
    outside = np.minimum(ink[TOP - 6 : TOP - 2].mean(0), ink[BOTTOM + 2 : BOTTOM + 6].mean(0))
    through = np.pad(cv2.dilate(outside[None], np.ones((1, 5), np.uint8))[0], (stroke // 2 + 1, 0))
    gains[:, _ONE] -= through[: len(right)] * HEIGHT * stroke * 0.6
    return np.asarray(np.where((right < widths[:, None])[:, None], -1e3, gains))


def _lay_out(gains: Array, shapes: Array, width: int, stroke: int) -> tuple[float, list[int]]:
    """The right edges of the characters that gain most together without overlapping."""
    inner = gains[1:-1]
    peaks = np.flatnonzero((inner > 0) & (inner >= gains[:-2]) & (inner >= gains[2:])) + 1
    layouts: list[tuple[float, list[int]]] = [(0, [])]
    ends: list[int] = []
    for right in peaks.tolist():
        start = right - ((width + stroke) // 2 + 2 if shapes[right] == _ONE else width)
        total, rights = layouts[bisect(ends, start)]
        layouts.append(max(layouts[-1], (total + float(gains[right]), [*rights, right])))
        ends.append(right)
    return layouts[-1]


def _is_frame(row: Row, cell: Cell) -> bool:
    """Whether a 1 has the window on one side of it and the housing on the other."""
    left = row.left_of(cell)
    if cell.shape != _ONE or left < 5 or cell.right + 5 > row.strip.width:
        return False
    area = row.strip.pixels[TOP + 4 : BOTTOM - 10, left - 5 : cell.right + 5]
    columns = area.mean(axis=0)
    before, bar, after = columns[:3].mean(0), columns[5:-5].mean(0), columns[-3:].mean(0)
    return bool(abs(before - after).sum() > 0.55 * max(abs(bar - s).sum() for s in (before, after)))


def _trimmed(row: Row) -> Row:
    """The longest run of characters, without those at its ends that are something else."""
    ink, runs = row.strip.ink, [list[tuple[Cell, float]]()]
    for cell in row.cells:
        area = np.s_[TOP - 4 : BOTTOM + 4, max(row.left_of(cell) - 2, 0) : cell.right + 2]
        if runs[-1] and row.left_of(cell) - runs[-1][-1][0].right > 1.5 * row.width + 14:
            runs.append([])
        runs[-1].append((cell, glyphs.likeness(row.model[area], ink[area])))
    run = max(runs, key=lambda run: sum(fit * (1 + (c.shape != _ONE)) for c, fit in run))
    least = 0.75 * median(fit for _, fit in run)
    kept = [i for i, (c, fit) in enumerate(run) if fit >= least and not _is_frame(row, c)] or [0]
    cells = tuple(cell for cell, _ in run[kept[0] : kept[-1] + 1])
    return Row(row.strip, cells, row.width, row.stroke)
