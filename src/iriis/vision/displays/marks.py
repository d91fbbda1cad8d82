"""Finds what goes with a row's digits: the point, colons, a minus sign, further digits."""

from itertools import pairwise

import cv2
import numpy as np

from iriis.vision.displays.fitting import Row
from iriis.vision.displays.strips import BOTTOM, HEIGHT, TOP, Array, brightness

# How clear a point or a colon must be: by itself, and if the recogniser saw it too.
CLEAR = 0.3
FAINT = 0.08


def _spare_ink(row: Row) -> Array:
    """The ink that no character explains."""
    return np.asarray(np.maximum(row.strip.ink - 1.5 * row.model, 0))


def dots(row: Row) -> list[tuple[float, float]]:
    """How clear a point and a colon are after each character."""
    size = max(row.stroke - 1, 3)
    spots = cv2.blur(_spare_ink(row), (size, size))
    gaps = [(a.right, row.left_of(b)) for a, b in pairwise(row.cells)]
    found = []
    for left, right in [*gaps, (row.span[1], row.span[1] + 10)]:
        gap = spots[:, left - 1 : max(min(right + 1, left + 26), left + 1)]
        upper, lower = gap[TOP + 7 : TOP + 15].max(0), gap[BOTTOM - 14 : BOTTOM - 6].max(0)
        point = gap[BOTTOM - 4 : BOTTOM + 3].max(0) - gap[BOTTOM - 13 : BOTTOM - 9].mean(0)
        point -= np.maximum(gap[BOTTOM + 6 : BOTTOM + 10].min(0), gap[TOP : TOP + 4].min(0)) * 0.7
        between = gap[TOP + 15 : BOTTOM - 14].min(0)
        found.append((float(point.max()), float((np.minimum(upper, lower) - between).max())))
    # What follows the row may be the foot of a digit that was missed.
    return [*found[:-1], (0.6 * found[-1][0], found[-1][1])]


def has_minus(row: Row) -> bool:
    """Whether a short level bar stands alone before the first digit, at half its height."""
    left = row.span[0]
    start = max(left - 3 * row.width - 10, 0)
    ink = row.strip.ink[TOP:BOTTOM, start : max(left - 1, start + 1)]
    _, _, boxes, _ = cv2.connectedComponentsWithStats((ink > 0.5).astype(np.uint8))
    for x, y, width, height, area in boxes[1:]:
        bar = height <= row.stroke + 3 and max(1.3 * height, 6) <= width <= row.width + 4
        if bar and abs(y + height / 2 - HEIGHT / 2) < 4.5 and area > 0.6 * width * height:
            around = ink[2:-2, x : x + width] > 0.5
            if around.sum() < 1.5 * area and _in_window(row, start + x):
                return True
    return False


def _in_window(row: Row, column: int) -> bool:
    """Whether the ground runs unbroken from a column to the first digit."""
    shade = brightness(row.strip.pixels, row.strip.tone)[TOP:BOTTOM]
    ground, lit = np.percentile(shade[:, slice(*row.span)], (25, 97))
    between = np.median(shade[:, column : row.span[0] - 3], axis=0)
    return bool((abs(between - ground) < 0.45 * (lit - ground)).all())


def reach(row: Row) -> tuple[int, int]:
    """The row's span, with the marks beside it that may be small, faint or broken digits."""
    left, right = row.span
    ink = row.strip.ink
    lit = cv2.morphologyEx(
        (ink > 0.33).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((4, 1), np.uint8)
    )
    lit[:, left - 1 : right + 1] = 0
    _, _, boxes, _ = cv2.connectedComponentsWithStats(lit)
    inside = [
        (x, x + width, height, ink[y : y + height, x : x + width].max())
        for x, y, width, height, _ in boxes[1:].tolist()
        if max(TOP - y, y + height - BOTTOM) < (8 if width > 12 else 3) and height > 0.42 * HEIGHT
    ]
    for start, end, *_ in sorted(inside):
        if right < end and start < right + row.width + 4:
            right = end
    for start, end, height, peak in sorted(inside, reverse=True):
        if start < left < end + row.width + 6 and height > 0.7 * HEIGHT and peak > 0.7:
            left = start
    return left, right
