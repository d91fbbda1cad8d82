"""Reads an analogue dial by the geometry of its needle."""

from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from iriis.core.sight import Dial, Point, Scale
from iriis.vision.dials.face import Face
from iriis.vision.dials.geometry import ray, turn
from iriis.vision.dials.needle import Needle, find_needle
from iriis.vision.dials.numbers import Word, numbers_in, read_words
from iriis.vision.dials.places import detected_places, inked_places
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
    words, runs = _read_face(face, ocr, needle.angle)
    if runs and runs[0].is_clock:
        return None

    if scale is None or not scale.span:
        run = _main_run(runs)
        if run is None:
            return None
        value, confidence = _by_numbers(face, run, needle)
        scale = run.ends(*face.arc)
        # The needle may hide the last ticks and the last number.
        reach = run.holding(min(max(value, scale.minimum - run.step), scale.maximum + run.step))
        scale = Scale(min(scale.minimum, reach.minimum), max(scale.maximum, reach.maximum))
    elif agreeing := _agreeing_run(face, words, scale):
        run, factor = agreeing
        value, confidence = _by_numbers(face, run, needle)
        value, confidence = value * factor, min(1, confidence * 1.25)
        run = run if factor == 1 else None
    else:
        run = None
        value, confidence = _by_ends(face, runs, scale, needle.angle)

    low, high = sorted((scale.minimum, scale.maximum))
    confidence *= needle.clarity * (1 if ring.score else 0.7)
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


def _read_face(face: Face, ocr: Ocr, needle: float) -> tuple[list[Word], list[Run]]:
    """Takes a second look, in another way, if numbers that matter are unread."""
    words = read_words(face, ocr, detected_places(face, ocr))
    runs = find_runs(numbers_in(words))
    main = _main_run(runs)
    covered = main and main.score > 3.8 and main.places[-1] > 0.7 * face.arc[1]
    if main and covered and main.is_numbered_at(needle) and not _has_outer(words, main):
        return words, runs
    read = [n.radius * ray(n.angle) for run in runs if run.score > 3 for n in run.numbers]
    boxes = inked_places(face, needle)
    words += read_words(
        face, ocr, [b for b in boxes if all(abs(b.mean() - p) > 0.08 for p in read)]
    )
    return words, find_runs(numbers_in(words))


def _has_outer(words: list[Word], run: Run) -> bool:
    """Whether there is a sign of another scale outside this one."""
    return any(n.radius > run.radius + 0.2 and n.weight > 0.9 for n in numbers_in(words))


def _main_run(runs: list[Run]) -> Run | None:
    """The outer scale, unless it was read much worse than another."""
    sound = [run for run in runs if run.score >= max(_LEAST_SCORE, 0.35 * runs[0].score)]
    return max(sound, key=lambda run: run.radius, default=None)


def _agreeing_run(face: Face, words: list[Word], scale: Scale) -> tuple[Run, float] | None:
    """The run that lays `scale` best along the ticks, and what its numbers are multiplied by."""
    start, sweep = face.arc
    numbers = numbers_in(words)
    found = []
    for factor in (1, 10, 100, 1000, 0.1, 0.01):
        low, high = sorted((scale.minimum / factor, scale.maximum / factor))
        for run in find_runs([n for n in numbers if low - 1e-9 <= n.value <= high + 1e-9]):
            first, last = (run.place_of(value) for value in (low, high))
            middle = (first + last) / 2
            off = abs(turn(run.place(start + sweep / 2) - middle)) if sweep < 320 else 0
            shared = min(sweep, last - first, (sweep + last - first) / 2 - off)
            # Ticks are often missed and seldom imagined.
            miss = (sweep - shared) / sweep + 0.5 * (1 - shared / (last - first))
            miss += 0.08 * (factor != 1)
            fits_ticks = run.score >= 1.6 and miss < min(0.4, 0.08 * run.score + 0.05)
            fills_scale = run.score >= 3 and np.ptp(run.values) > 0.7 * (high - low)
            if (fits_ticks or fills_scale) and last - first < 375:
                found.append((miss - 0.02 * run.score, run, factor))
    return min(found, key=lambda match: match[0])[1:] if found else None


def _by_numbers(face: Face, run: Run, needle: Needle) -> tuple[float, float]:
    """The value that the needle points at, and the confidence in it."""
    angle = needle.angle_at(max(1, run.radius - 0.1))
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
    first, last = scale.minimum, scale.maximum
    if main := _main_run(runs):
        first, last = sorted((first, last), reverse=main.way < 0)
    value = first + share * (last - first)
    return value, _trust_in_ends(face) if sweep < 320 else 0


def _trust_in_ends(face: Face) -> float:
    """Most scales are level in a photo. One that is not has more likely lost an end to glare."""
    start, sweep = face.arc
    level = abs(turn(start + sweep / 2 + 90)) < 14
    return (0.7 if level else 0.4) * min(1, face.ring.score / 30)
