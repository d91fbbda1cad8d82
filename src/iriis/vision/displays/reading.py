"""Turns a fitted row into a reading, with the recogniser as a second witness."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from iriis.core.sight import Box, Writing
from iriis.vision.displays import marks
from iriis.vision.displays.fitting import Row, fit_row
from iriis.vision.displays.strips import BOTTOM, TOP, Array, brightness
from iriis.vision.ocr import Line, Ocr

_CLEAR_DOT = 0.3
_FAINT_DOT = 0.12
_LOOKALIKES = str.maketrans("OoDQIl|iZzSsbBgq,", "0000111122556899.")


@dataclass(frozen=True)
class _Number:
    """A row without its unit. `dots` has a point's and a colon's clearness for each gap."""

    row: Row
    digits: str
    dots: list[tuple[float, float]]
    right: float


def read_row(row: Row, ocr: Ocr, lines: Sequence[Line]) -> Writing | None:
    for way in _ways_up(row, ocr, lines):
        if (number := _number(way)) and (writing := _confirmed(number, ocr)):
            return writing
    return None


def _ways_up(row: Row, ocr: Ocr, lines: Sequence[Line]) -> list[Row]:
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
    letters = sum(map(str.isalpha, row.text)) - 0.8 * (row.text[-1] in "CFAH")
    point = max((point for point, _ in marks.dots(row)), default=0)
    steps = np.diff([cell.right for cell in row.cells])
    uneven = float(abs(steps - np.median(steps)).sum()) / row.width if len(steps) > 1 else 0
    start, end = row.strip.locate([(row.span[0], TOP), (row.span[1], TOP)])
    level = (end - start)[0] / np.linalg.norm(end - start)
    return float(-2 * letters + 1.2 * (point > _CLEAR_DOT) - 0.6 * min(uneven, 2) + 0.5 * level)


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
            lead += _recognise(ocr, crop)[1] - _recognise(ocr, crop[::-1, ::-1])[1]
    return float(np.clip(10 * lead, -1.6, 1.6))


def _number(row: Row) -> _Number | None:
    match = re.fullmatch(r"[A-Za-z]?(\d+)[A-Za-z]{0,2}", row.text)
    if not match:
        return None
    row = replace(row, cells=row.cells[match.start(1) : match.end(1)])
    if small := marks.small_digits(row):
        tail, start = small
        right = start + (tail.span[1] - tail.span[0]) * tail.strip.scale / row.strip.scale
        return _Number(row, row.text + tail.text, marks.dots(row, start), right)
    return _Number(row, row.text, marks.dots(row), row.span[1])


def _confirmed(number: _Number, ocr: Ocr) -> Writing | None:
    """Geometry stands if the recogniser agrees, or if it leaves no doubt."""
    row, heard = number.row, []
    margin = min(cell.margin for cell in row.cells)
    for crop in _crops(number):
        text, confidence = _recognise(ocr, crop)
        text = re.sub(r"[^\d.:]", "", text.translate(_LOOKALIKES), flags=re.ASCII)
        digits = re.sub(r"\D", "", text)
        if digits == number.digits:
            return _written(number, digits, text, (row.fit + confidence) / 2)
        heard.append((digits, text, confidence))
    if row.fit > 0.82 and margin > 0.3 and row.unlike_print > 0.08 and len(row.cells) > 1:
        return _written(number, number.digits, "", 0.8 * row.fit)
    (digits, text, confidence), (again, _, _) = heard
    if digits == again and confidence > 0.9 and len(digits) == len(number.digits):
        doubted = [c for c, digit in zip(row.cells, digits, strict=False) if c.character != digit]
        if len(doubted) == 1 and doubted[0].margin < 0.5 and row.unlike_print > 0.04:
            return _written(number, digits, text, 0.8 * row.fit)
    return None


def _crops(number: _Number) -> Iterator[Array]:
    """The row as it is, then its ink alone with the gaps between segments closed."""
    strip = number.row.strip
    area = np.s_[TOP - 6 : BOTTOM + 6, max(number.row.span[0] - 7, 0) : round(number.right) + 6]
    shade = 255 - brightness(strip.pixels, strip.tone)[area]
    ink = cv2.morphologyEx(strip.ink, cv2.MORPH_CLOSE, np.ones((4, 2), np.uint8))[area]
    stretched = cv2.normalize(shade, shade, 0, 255, cv2.NORM_MINMAX)
    for grey in (stretched, 255 - 255 * np.clip(1.4 * ink - 0.3, 0, 1)):
        yield cv2.cvtColor(grey.astype(np.uint8), cv2.COLOR_GRAY2BGR)


def _written(number: _Number, digits: str, heard: str, confidence: float) -> Writing:
    """With the marks that geometry finds. A faint one counts if it is in `heard` too."""
    hints = re.findall(r"\d([.:]?)", heard) or [""] * len(digits)
    after, points = [""] * len(digits), {}
    for gap, (point, colon) in enumerate(number.dots):
        least = _FAINT_DOT if hints[gap] else _CLEAR_DOT
        if colon > least and len(digits) - gap in (3, 5) and colon > 0.5 * point:
            after[gap] = ":"
        elif point > least:
            points[gap] = point - least
    if points and ":" not in after:
        after[max(points, key=lambda gap: points[gap])] = "."
    sign = "-" if marks.has_minus(number.row) else ""
    return Writing(sign + "".join(map(str.__add__, digits, after)), confidence, _box(number))


def _box(number: _Number) -> Box:
    strip = number.row.strip
    corners = [(x, y) for x in (number.row.span[0], number.right) for y in (TOP, BOTTOM)]
    shares = np.clip(strip.locate(corners) / strip.photo.size, 0, 1)
    (left, top), (right, bottom) = shares.min(axis=0).tolist(), shares.max(axis=0).tolist()
    return left, top, right, bottom


def _recognise(ocr: Ocr, crop: Array) -> tuple[str, float]:
    return ocr._recognise(np.ascontiguousarray(crop))
