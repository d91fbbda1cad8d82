"""Proposes places where a display may be: OCR's lines, and rows of like-sized marks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, linear_regression, median

import cv2
import numpy as np

from iriis.vision.displays.strips import Array, Photo, Tone, brightness, cut, opened
from iriis.vision.ocr import Line

_DIGIT_LIKE = "0123456789.:- BDEHILOSUZbhl"  # To OCR, either way up.
_SMALLEST = 11  # The height of a digit, in pixels.
# Each halving of the long side closes wider gaps between segments, and finds thicker ones.
_SIDES = (640, 320, 160)


@dataclass(frozen=True)
class Place:
    """The middle of the row runs from `start` to `end`."""

    start: complex
    end: complex
    height: float
    tone: Tone
    promise: float

    def repeats(self, other: "Place") -> bool:
        apart = max(abs(self.start - other.start), abs(self.end - other.end))
        alike = 0.85 < self.height / other.height < 1.18 and self.tone == other.tone
        return alike and apart < 0.4 * self.height


def places(photo: Photo, lines: Sequence[Line]) -> list[Place]:
    """The most promising first."""
    found = [place for line in lines for place in _of_line(photo, line)]
    for side in _SIDES:
        found += _rows(photo, side)
    distinct: list[Place] = []
    for place in sorted(found, key=lambda place: -place.promise)[:40]:
        if not any(map(place.repeats, distinct)):
            distinct.append(place)
    return distinct


def _of_line(photo: Photo, line: Line) -> Iterator[Place]:
    a, b, c, d = (complex(*corner) for corner in line.corners)
    if abs(d - a) > 1.3 * abs(b - a) and len(line.text) > 1:
        a, b, c, d = b, c, d, a
    start, end, height = (a + d) / 2, (b + c) / 2, 0.8 * abs(d - a)
    if height < _SMALLEST or not 0.3 < abs(end - start) / height < 14:
        return
    numeric = sum(character in _DIGIT_LIKE for character in line.text) / max(len(line.text), 1)
    if numeric < 0.5 and line.confidence > 0.9:
        return
    promise = height**0.7 * (1 + 4 * numeric**2) * min(len(line.text) / 3, 1)
    grey = brightness(cut(photo, start, end, height, "light").pixels, "light")[12:-12, 50:-50]
    # Ink is the lesser part, and so pulls the mean further than the median.
    pull = (grey.mean() - np.median(grey)) / (grey.std() + 1)
    if pull < 0.2:
        yield Place(start, end, height, "dark", promise * (1 if pull < 0 else 0.7))
    if pull > -0.2:
        yield Place(start, end, height, "vivid", promise * (1 if pull > 0 else 0.7))


def _rows(photo: Photo, side: int) -> Iterator[Place]:
    shrink = max(max(photo.size) / side, 1)
    size = [max(round(length / shrink), 1) for length in photo.size]
    source = photo.levels[min(int(np.log2(shrink)), len(photo.levels) - 1)]
    pixels = cv2.resize(source, size, interpolation=cv2.INTER_LINEAR)
    tones: tuple[Tone, ...] = ("dark", "vivid")
    for tone in tones:
        marks = _marks(brightness(pixels, tone))
        for sideways in (False, True):
            boxes = _boxes(marks.T if sideways else marks)
            for chain in _chains(boxes):
                start, end, height, promise = _span(chain)
                if sideways:
                    start, end = complex(start.imag, start.real), complex(end.imag, end.real)
                    promise *= 0.7
                height *= shrink
                yield Place(start * shrink, end * shrink, height, tone, promise * height**0.7)


def _marks(shade: Array) -> Array:
    """Thin strokes that are among the strongest in their neighbourhood."""
    shade = cv2.GaussianBlur(shade, (3, 3), 0.6)
    ink = shade - opened(shade, 13, 13)
    ink = ink - cv2.max(opened(ink, 71, 1), opened(ink, 1, 71))
    near = cv2.dilate(ink, np.ones((13, 13), np.uint8))
    return np.asarray(ink > np.maximum(near // 2, 10)).view(np.uint8)


def _boxes(marks: Array) -> Array:
    """Left, top, width and height of what has the shape of a digit, or of a few that touch."""
    kernel = np.ones((5, 2), np.uint8)
    joined = cv2.morphologyEx(np.ascontiguousarray(marks), cv2.MORPH_CLOSE, kernel)
    outlines, _ = cv2.findContours(joined, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    # The outline of a hole runs the other way round.
    outer = [o for o in outlines if len(o) > 3 and cv2.contourArea(o, oriented=True) < 0]
    boxes = np.array([cv2.boundingRect(outline) for outline in outer], float).reshape(-1, 4)
    width, height = boxes[:, 2], boxes[:, 3]
    boxes = boxes[(height >= _SMALLEST) & (height < 90) & (width < 1.7 * height) & (width > 1)]
    return np.asarray(boxes[boxes[:, 0].argsort()])


def _chains(boxes: Array) -> Iterator[list[list[float]]]:
    left, top, width, height = boxes.T
    middle, centre = top + height / 2, left + width / 2
    taller = np.maximum(height, height[:, None])
    step = centre - centre[:, None]
    follows = (
        (np.minimum(height, height[:, None]) > 0.72 * taller)
        & (step > 0.25 * taller)
        & (left - (left + width)[:, None] < 1.15 * taller)
        & (abs(middle - middle[:, None]) < 0.12 * taller + 0.35 * np.minimum(step, taller))
    )
    lone = (height > 20) & (width > 0.4 * height) & (width < 0.75 * height)
    taken: set[int] = set()
    for first in np.flatnonzero(follows.any(axis=1) | lone):
        if first not in taken:
            chain = [int(first)]
            while follows[chain[-1]].any():
                chain.append(int(follows[chain[-1]].argmax()))
            taken.update(chain)
            if len(chain) <= 14:
                yield boxes[chain].tolist()


def _span(chain: list[list[float]]) -> tuple[complex, complex, float, float]:
    """The ends of a chain's middle, its height, and its promise."""
    x = [left + width / 2 for left, _, width, _ in chain]
    y = [top + height / 2 for _, top, _, height in chain]
    slope, offset = linear_regression(x, y) if len(chain) > 1 else (0, y[0])
    start, end = (
        complex(e, offset + slope * e) for e in (chain[0][0], chain[-1][0] + chain[-1][2])
    )
    tall = median(height for *_, height in chain)
    # Most digits are upright oblongs; keys and letters are squarer.
    worth = [1 if 0.4 < w / h < 0.85 else 0.5 if w < h else 0.1 for *_, w, h in chain]
    even = max(1 - 4 * fmean(abs(height / tall - 1) for *_, height in chain), 0.2)
    return start, end, tall, min(sum(worth), 4) * fmean(worth) * (even if len(chain) > 1 else 0.35)
