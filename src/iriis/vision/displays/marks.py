"""Finds what goes with a row's digits: the point, colons, a minus sign and smaller last digits."""

from itertools import pairwise

import cv2
import numpy as np

from iriis.vision.displays.fitting import Row, fit_row
from iriis.vision.displays.strips import BOTTOM, HEIGHT, TOP, Array


def spare_ink(row: Row) -> Array:
    """The ink that no character explains."""
    return np.asarray(np.maximum(row.strip.ink - 1.5 * row.model, 0))


def dots(row: Row, until: int | None = None) -> list[tuple[float, float]]:
    """For each gap, how clear a point and a colon are. A last gap may run `until` a column."""
    size = max(row.stroke - 1, 3)
    spots = cv2.blur(spare_ink(row), (size, size))
    gaps = [(a.right, row.left_of(b)) for a, b in pairwise(row.cells)]
    found = []
    for left, right in [*gaps, *([(row.span[1], until)] if until else [])]:
        gap = spots[:, left - 1 : max(min(right + 1, left + 26), left + 1)]
        upper, lower = gap[TOP + 7 : TOP + 15].max(0), gap[BOTTOM - 14 : BOTTOM - 6].max(0)
        point = gap[BOTTOM - 4 : BOTTOM + 3].max(0) - gap[BOTTOM - 13 : BOTTOM - 9].min(0)
        point -= 0.7 * gap[BOTTOM + 6 : BOTTOM + 10].min(0)
        between = gap[TOP + 15 : BOTTOM - 14].min(0)
        found.append((float(point.max()), float((np.minimum(upper, lower) - between).max())))
    return found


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
            if around.sum() < 1.5 * area:
                return True
    return False


def small_digits(row: Row) -> tuple[Row, int] | None:
    """Smaller digits that follow on the same baseline or top line, and the column they start at."""
    start = row.span[1] + 1
    ink = spare_ink(row)[:, start : start + 50]
    if not ink.size:
        return None
    lit = cv2.morphologyEx((ink > 0.4).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 1), np.uint8))
    _, _, boxes, _ = cv2.connectedComponentsWithStats(lit)
    for x, y, _, height, _ in sorted(boxes[1:].tolist()):
        aligned = abs(y + height - BOTTOM) <= 3 or abs(y - TOP) <= 2
        if aligned and 0.42 * HEIGHT < height < 0.9 * HEIGHT and x < 28:
            zoom = height / HEIGHT
            strip = row.strip.moved([[1, 0, start + x - 22 * zoom], [0, 1, 0]], 110 * zoom)
            small = fit_row(strip.between(y, y + height), after=19)
            if small and small.span[0] < 30 and small.text.isdigit() and len(small.cells) <= 3:
                return (
                    (small, start + x) if small.fit > 0.72 and small.unlike_print > -0.03 else None
                )
            return None
    return None
