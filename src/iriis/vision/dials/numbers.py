"""Reads what is printed on a face, whether it stands upright or follows the arc."""

import re
from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np

from iriis.vision.dials.face import Face
from iriis.vision.dials.geometry import Array, ray, turn
from iriis.vision.ocr import Ocr

_MOST_READINGS = 40
_LOOKALIKES = str.maketrans("OoDQ〇IlSB,·−–—", "000001158..---")
_ONE_WAY_UP = re.compile(r"[23457]|^1\d|[a-zA-Z]{2}")  # Upside down, 0, 6, 8 and 9 are digits too.
_NUMBER = re.compile(r"(-?)\W?(\d{1,5}(?:\.\d{1,3})?|\.\d{1,2})\W{0,2}")


@dataclass(frozen=True)
class Word:
    """One way to read a place on the face."""

    text: str
    confidence: float
    place: complex
    height: float


@dataclass(frozen=True)
class Number:
    value: float
    weight: float
    angle: float
    radius: float
    height: float

    def is_at(self, other: "Number") -> bool:
        return bool(
            abs(turn(self.angle - other.angle)) < 5 and abs(self.radius - other.radius) < 0.08
        )


def read_words(face: Face, ocr: Ocr, boxes: list[Array]) -> list[Word]:
    start, sweep = face.arc
    words: list[Word] = []
    proven: list[tuple[float, int]] = []  # Each ring of print may stand in its own way.
    for box in boxes:
        if len(words) >= _MOST_READINGS:
            break
        angle, radius = float(np.angle(box.mean(), deg=True)), abs(box.mean())
        # As the picture stands, along the arc, as the dial stands, and along the arc from outside.
        ways = np.array([0, angle + 90, start + sweep / 2 + 90, angle - 90])
        wins = Counter(way for other, way in proven if abs(other - radius) < 0.12)
        tried: list[float] = []
        for way in sorted(range(len(ways)), key=lambda way: -wins[way]):
            slant = _slant(box, ways[way])
            if slant is None or any(abs(turn(other - slant)) < 25 for other in tried):
                continue
            tried.append(slant)
            words.append(word := _read(face, ocr, box, slant))
            if word.confidence > 0.97 and _ONE_WAY_UP.search(word.text):
                proven += [(radius, int(i)) for i in np.flatnonzero(abs(turn(ways - slant)) < 25)]
                break
            if len(tried) == 3 or (wins[way] >= 3 and word.confidence > 0.98):
                break
    return words


def _slant(box: Array, wanted: float) -> float | None:
    """The direction of the writing in a box, if that can be about the one wanted."""
    short, long = sorted((box[1] - box[0], box[3] - box[0]), key=abs)
    if abs(long) < 1.35 * abs(short):
        return wanted
    off = float(np.angle(long, deg=True)) - wanted
    if abs(along := float(turn(2 * off)) / 2) < 40:
        return wanted + along
    return wanted if abs(long) < 1.9 * abs(short) else None


def _read(face: Face, ocr: Ocr, box: Array, slant: float) -> Word:
    corners = (box - box.mean()) / ray(slant)
    # Midway between the box that fits inside and the one that fits around.
    sides = (corners + np.roll(corners, 1)) / 2
    width = (np.ptp(corners.real) + 2 * np.ptp(sides.real)) / 3
    height = (np.ptp(corners.imag) + 2 * np.ptp(sides.imag)) / 3
    columns = np.linspace(-0.5, 0.5, max(16, round(52 * width / height))) * width * 1.05
    rows = np.linspace(-0.5, 0.5, 48)[:, None] * height
    crop = face.at(box.mean() + (columns + 1j * rows) * ray(slant))
    cv2.normalize(crop, crop, 0, 255, cv2.NORM_MINMAX)
    text, confidence = ocr.read(crop)
    return Word(text, confidence, complex(box.mean()), float(height))


def numbers_in(words: list[Word]) -> list[Number]:
    """Every value that a word may stand for; the less likely weigh less."""
    found: list[Number] = []
    for word in sorted(words, key=lambda word: -word.confidence):
        if word.confidence < 0.5 or abs(word.place) < 0.35:
            continue
        angle, radius = float(np.angle(word.place, deg=True)), abs(word.place)
        for value, weight in _values(word.text):
            number = Number(value, weight * word.confidence, angle, radius, word.height)
            if not any(
                n.value == value and n.weight >= number.weight and n.is_at(number) for n in found
            ):
                found.append(number)
    return found


def _values(text: str) -> list[tuple[float, float]]:
    match = _NUMBER.fullmatch(text.translate(_LOOKALIKES).replace(" ", ""))
    if match is None:
        return []
    sign, digits = match.groups()
    # Any stroke reads as a one.
    weight = 1 if re.search(r"\d", text) and digits != "1" else 0.7
    if re.fullmatch(r"0\d+", digits):  # A lost point, or a number upside down.
        digits, weight = f"0.{digits[1:]}", 0.5
    value = float(digits)
    if value == 0:
        return [(value, weight)]
    # A tick beside a number passes for a minus, and a true minus or point is easily lost.
    values = [(value, weight * (0.7 if sign else 1)), (-value, weight * (1 if sign else 0.4))]
    if re.fullmatch(r"\d[1-9]", digits):
        values.append((value / 10, 0.4 * weight))
    return values
