"""Reads an analogue dial by the geometry of its needle."""

from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from iriis.core.sight import Dial, Point, Scale
from iriis.vision.dials.face import Face, ray, turn
from iriis.vision.dials.needle import find_needle
from iriis.vision.dials.numbers import Word, numbers_in, read_words
from iriis.vision.dials.scales import Run, find_runs
from iriis.vision.dials.ticks import find_ring
from iriis.vision.dials.units import unit_of
from iriis.vision.ocr import Ocr

_LEAST_CONFIDENCE = 0.3
_LEAST_SCORE = 2.2  # Of a run: about three numbers.


def read_dial(picture: Image.Image, ocr: Ocr, scale: Scale | None = None) -> Dial | None:
    """None if there is no dial, or no telling. Without `scale`, the face's numbers give it."""
    if min(picture.size) < 48 or max(picture.size) > 12 * min(picture.size):
        return None
    pixels = np.asarray(picture.convert("RGB"))
    ring = find_ring(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
    if ring is None:
        return None
    face = Face(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), ring)
    needle = find_needle(face)
    if needle is None or needle.clarity < _LEAST_CONFIDENCE:
        return None
    words, runs = _read_face(face, ocr)
    if runs and runs[0].is_clock:
        return None

    if scale is None or not scale.span:
        run = _main_run(runs)
        if run is None:
            return None
        scale = run.ends(*face.arc)
        value, confidence = _by_numbers(face, run, needle.angle)
    elif agreeing := _agreeing_run(face, runs, scale):
        run, factor = agreeing
        value, confidence = _by_numbers(face, run, needle.angle)
        value, confidence = value * factor, min(1, confidence * 1.4)
        run = run if factor == 1 else None
    else:
        run = None
        value, confidence = _by_ends(face, runs, scale, needle.angle)

    low, high = sorted((scale.minimum, scale.maximum))
    confidence *= needle.clarity
    if confidence < _LEAST_CONFIDENCE or max(low - value, value - high) > 0.08 * scale.span:
        return None

    def share(point: complex) -> Point:
        x, y = np.clip((point.real / picture.width, point.imag / picture.height), 0, 1)
        return float(x), float(y)

    return Dial(
        value=round(min(max(value, low), high), 3 - int(np.floor(np.log10(scale.span)))),
        confidence=round(confidence, 2),
        scale=scale,
        centre=share(ring.pivot),
        tip=share(complex(ring.project(ray(needle.angle)))),
        unit=unit_of(run, runs, words) if run else "",
    )


def _read_face(face: Face, ocr: Ocr) -> tuple[list[Word], list[Run]]:
    """Looks again, at another size and angle, while much of the scale is unread."""
    words: list[Word] = []
    for side, tilt in ((512, 0), (704, 20)):
        words += read_words(face, ocr, side=side, tilt=tilt)
        runs = find_runs(numbers_in(words))
        main = _main_run(runs)
        if main and main.score > 3.5 and main.places[-1] > 0.7 * face.arc[1]:
            break
    return words, runs


def _main_run(runs: list[Run]) -> Run | None:
    """The outer scale, unless it was read much worse than another."""
    sound = [run for run in runs if run.score >= max(_LEAST_SCORE, 0.35 * runs[0].score)]
    return max(sound, key=lambda run: run.radius, default=None)


def _agreeing_run(face: Face, runs: list[Run], scale: Scale) -> tuple[Run, float] | None:
    """The run that ends as `scale` does, and what its numbers are multiplied by to do so."""
    low, high = sorted((scale.minimum, scale.maximum))
    found = []
    for run in runs:
        ends = run.ends(*face.arc)
        for factor in (1, 10, 100, 1000, 0.1, 0.01):
            first, last = run.values[0] * factor, run.values[-1] * factor
            beyond = max(0, low - first) + max(0, last - high)
            miss = abs(ends.minimum * factor - low) + abs(ends.maximum * factor - high)
            miss = (min(miss, abs(first - low) + abs(last - high)) + 2 * beyond) / scale.span
            if run.score >= 1.5 and miss < (0.35 if run.score >= _LEAST_SCORE else 0.1):
                found.append((miss, run, factor))
    return min(found, key=lambda match: match[0])[1:] if found else None


def _by_numbers(face: Face, run: Run, angle: float) -> tuple[float, float]:
    """The value at an angle, and the confidence in it."""
    slack = min(4.0, float(np.diff(run.places).min()) / 6)
    snapped = (
        replace(n, angle=face.major_tick(n.angle, n.radius, slack))
        if abs(turn(n.angle - angle)) > 6  # The needle would pass for the tick.
        else n
        for n in run.numbers
    )
    run = replace(run, numbers=tuple(snapped))
    place = run.place(angle)
    if face.arc[1] > 345 and place < -3 and run.values[0] == 0:
        place += 360
    beyond = max(0, -place, place - run.places[-1]) / run.places[-1]
    return run.value(place), min(1, run.score / 4.5) * max(0, 1 - 0.6 * beyond)


def _by_ends(face: Face, runs: list[Run], scale: Scale, angle: float) -> tuple[float, float]:
    """The same, with `scale` laid along the ticks from the first to the last."""
    start, sweep = face.arc
    share = 0.5 + float(turn(angle - start - sweep / 2)) / sweep
    if (main := _main_run(runs)) and main.way < 0:
        share = 1 - share
    value = scale.minimum + share * (scale.maximum - scale.minimum)
    return value, 0.6 if sweep < 335 else 0
