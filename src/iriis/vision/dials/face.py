"""A dial seen head on. Lengths are in radii of its ring of ticks."""

from functools import cached_property

import cv2
import numpy as np

from iriis.vision.dials.geometry import Array, Ring, ray, resized, sample, turn

_DETAIL = 300  # Pixels to the radius that are worth keeping.
_STEP = 0.25


class Face:
    def __init__(self, pixels: Array, ring: Ring) -> None:
        self.ring = ring
        self._zoom = min(1, _DETAIL / ring.radius)
        self._pixels = resized(pixels, self._zoom)

    def at(self, points: Array) -> Array:
        """The colours at a grid of points."""
        return sample(
            self._pixels, (self.ring.project(points) + 0.5 + 0.5j) * self._zoom - 0.5 - 0.5j
        )

    def ink(self, points: Array, width: tuple[int, int]) -> Array:
        """How far each point of a grid stands out, in marks narrower than `width` points."""
        blue, green, red = cv2.split(self.at(points))
        # The channel in which coloured print differs most from the face.
        if self._is_light:
            return cv2.morphologyEx(
                green // 2 + np.minimum(blue, red) // 2, cv2.MORPH_BLACKHAT, np.ones(width)
            )
        return cv2.morphologyEx(
            green // 2 + np.maximum(blue, red) // 2, cv2.MORPH_TOPHAT, np.ones(width)
        )

    @cached_property
    def tick_length(self) -> float:
        return float(np.median(np.abs(np.diff(self.ring.flatten(self.ring.strokes)))))

    @cached_property
    def arc(self) -> tuple[float, float]:
        """The angle of the first tick, and the sweep from there to the last."""
        angles = np.arange(0, 360, _STEP)
        known = np.angle(self.ring.flatten(self.ring.strokes).mean(1), deg=True) % 360
        half = 0.3 * self.tick_length
        ink = np.max([self._strokes(angles, r - half, r + half) for r in (0.98, 1, 1.02)], axis=0)
        around = cv2.dilate(ink[None], np.ones((1, 7), np.uint8))[0]
        typical = np.median(around[(known / _STEP).astype(int) % len(angles)])
        ticks = angles[(ink >= around) & (ink > 0.3 * typical) & (ink > np.roll(ink, 1))]
        if len(ticks) > 8:
            ticks, gaps = _from_widest_gap(ticks)
            # Print in the gap of the scale can pass for a tick or two, but not for a row of them.
            rows = np.split(ticks, np.flatnonzero(gaps[:-1] > 2.6 * np.median(gaps)) + 1)
            real = [row for row in rows if _is_ticks(row, known)]
            known = np.concatenate(real) if real else known
        ticks, gaps = _from_widest_gap(known)
        return float(ticks[0]), float(360 - gaps[-1])

    def major_tick(self, angle: float, radius: float, slack: float) -> float:
        """The angle of the tick that a number stands for, or its own if none stands out."""
        angles = angle + np.arange(-12, 12.1, _STEP)
        inner, outer = (
            (max(radius + 0.1, 0.86), 1.02) if radius < 1 else (0.98, min(radius - 0.07, 1.14))
        )
        ink = self._strokes(angles, min(inner, 0.96), max(outer, 1.02))
        ink = cv2.blur(ink[None], (5, 1))[0]
        close = np.abs(angles - angle) <= slack
        best = int(np.argmax(ink * close))
        rivals = ink[(np.abs(angles - angles[best]) > 1.5) & (np.abs(angles - angle) < 7)]
        return float(angles[best]) if ink[best] > 1.25 * rivals.max() else angle

    def _strokes(self, angles: Array, inner: float, outer: float) -> Array:
        """For each angle, how clearly a thin stroke runs from one radius to the other."""
        ink = self.ink(np.linspace(inner, outer, 12)[:, None] * ray(angles), (1, 17))
        return np.asarray(np.percentile(ink, 30, axis=0), np.float32)

    @cached_property
    def _is_light(self) -> bool:
        """Whether print is darker than the face: marks are the few that differ from the many."""
        points = np.linspace(0.55, 1.03, 40)[:, None] * ray(np.arange(0, 360, 1.0))
        grey = cv2.cvtColor(self.at(points), cv2.COLOR_BGR2GRAY)
        marks = grey.astype(float) - cv2.medianBlur(grey, 21)
        return bool(np.mean(np.clip(marks, -60, 60) ** 3) < 0)


def _is_ticks(row: Array, known: Array) -> bool:
    """Whether marks at these angles are evenly spaced, or many are strokes aimed at the pivot."""
    gaps = np.diff(row) % 360
    if len(row) > 6 and np.mean(np.abs(gaps / np.median(gaps) - 1) < 0.15) > 0.7:
        return True
    return bool((np.abs(turn(row[:, None] - known)) < 1).any(1).sum() >= max(3, 0.35 * len(row)))


def _from_widest_gap(angles: Array) -> tuple[Array, Array]:
    """The angles in clockwise order, and the gap after each."""
    angles = np.sort(angles)
    gaps = np.diff(angles, append=angles[0] + 360)
    shift = -1 - int(gaps.argmax())
    return np.roll(angles, shift), np.roll(gaps, shift)
