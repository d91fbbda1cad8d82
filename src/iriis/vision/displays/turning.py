"""Tells which way up a display is: most of its digits are digits upside down too."""

from collections.abc import Sequence

import cv2
import numpy as np

from iriis.vision.displays import marks
from iriis.vision.displays.fitting import Row, fit_row
from iriis.vision.displays.strips import TOP
from iriis.vision.ocr import Line, Ocr


def ways_up(row: Row, ocr: Ocr, lines: Sequence[Line]) -> list[Row]:
    """The likelier way up, and the other too unless the evidence is plain."""
    turned = fit_row(row.strip.turned())
    if not turned:
        return [row]
    lead = _uprightness(row) - _uprightness(turned)
    if abs(lead) < 1.5:
        lead += _as_labels_read(row, ocr, lines)
    ways = [row, turned] if lead >= 0 else [turned, row]
    return ways if abs(lead) < 0.5 else ways[:1]


def _uprightness(row: Row) -> float:
    # Upside down, 3, 4 and 7 are letters, the point is at the top, and a 1 is left in its cell.
    letters = sum(map(str.isalpha, row.text)) - 0.8 * (row.text[-1] in "CFA")
    dots = marks.dots(row)[:-1]
    point = max((point for point, _ in dots), default=0)
    # Minutes follow a colon.
    clock = len(dots) > 1 and dots[-2][1] > marks.CLEAR and row.text[-2] < "6"
    signs = 1.5 * (point > marks.CLEAR) + 1.3 * clock + 0.8 * marks.has_minus(row)
    steps = np.diff([cell.right for cell in row.cells])
    uneven = float(abs(steps - np.median(steps)).sum()) / row.width if len(steps) > 1 else 0
    start, end = row.strip.locate([(row.span[0], TOP), (row.span[1], TOP)])
    level = (end - start)[0] / np.linalg.norm(end - start)
    return float(-2 * letters + signs - 0.6 * min(uneven, 2) + 0.5 * level)


def _as_labels_read(row: Row, ocr: Ocr, lines: Sequence[Line]) -> float:
    """Positive if the words round the display read better the row's way up than turned over."""
    start, end = (complex(*p) for p in row.strip.locate([(row.span[0], TOP), (row.span[1], TOP)]))
    words = [line for line in lines if sum(map(str.isalpha, line.text)) >= 3]
    lead = 0.0
    for line in sorted(words, key=lambda line: -len(line.text))[:2]:
        corners = np.array(line.corners, np.float32)
        along = [complex(*side) for side in np.roll(corners, -1, axis=0) - corners]
        first = max(range(4), key=lambda i: (along[i] / (end - start)).real)
        width, height = abs(along[first]), max(abs(along[first - 1]), 1)
        if 1.3 < width / height < 20:
            size = (round(48 * width / height), 48)
            frame = np.array([(0, 0), (size[0], 0), size, (0, 48)], np.float32)
            change = cv2.getPerspectiveTransform(np.roll(corners, -first, axis=0), frame)
            crop = cv2.warpPerspective(row.strip.photo.levels[0], change, size)[:, :320]
            sure = [
                ocr.read(way.astype(np.uint8, order="C"))[1] for way in (crop, crop[::-1, ::-1])
            ]
            lead += sure[0] - sure[1] if max(sure) > 0.9 else 0
    return float(np.clip(10 * lead, -1.6, 1.6))
