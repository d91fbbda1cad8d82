"""A dial seen head on. Angles are degrees clockwise from the right; lengths are ring radii."""

from functools import cached_property

import cv2
import numpy as np

from iriis.vision.dials.ticks import Array, Ring, resized, sample

_DETAIL = 300  # Pixels to the radius that are worth keeping.
_STEP = 0.25


def ray(angle: Array | float) -> Array:
    return np.asarray(np.exp(1j * np.radians(angle)))


def turn(angle: Array | float) -> Array:
    """The same angle, from -180 to 180."""
    return (np.asarray(angle) + 180) % 360 - 180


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

    @cached_property
    def arc(self) -> tuple[float, float]:
        """The angle of the first tick, and the sweep from there to the last."""
        angles = np.arange(0, 360, _STEP)
        strokes = self.ring.flatten(self.ring.strokes)
        known = np.angle(strokes.mean(1), deg=True) % 360
        half = np.median(np.abs(strokes[:, 1] - strokes[:, 0])) / 2
        ink = self._ink(angles, 1 - 0.7 * half, 1 + 0.7 * half, 20)
        around = cv2.dilate(ink[None], np.ones((1, 7), np.uint8))[0]
        typical = np.median(around[(known / _STEP).astype(int) % len(angles)])
        ticks = angles[(ink >= around) & (ink > 0.4 * typical)]
        # Print in the gap of the scale can pass for a tick or two, but not for a run of them.
        if len(ticks) > 8:
            gaps = np.diff(ticks, append=ticks[0] + 360)
            runs = np.split(ticks, np.flatnonzero(gaps > 2.6 * np.median(gaps))[::1] + 1)
            if gaps[-1] <= 2.6 * np.median(gaps) and len(runs) > 1:
                runs = [np.concatenate([runs[-1], runs[0]]), *runs[1:-1]]
            seen = [(np.abs(turn(run[:, None] - known)) < 1.5).any(1).sum() for run in runs]
            real = [run for run, count in zip(runs, seen, strict=True) if count >= 3]
            known = np.concatenate(real) if real else known
        ticks = np.sort(known)
        gaps = np.diff(ticks, append=ticks[0] + 360)
        widest = int(gaps.argmax())
        return float(ticks[(widest + 1) % len(ticks)]), float(360 - gaps[widest])

    def major_tick(self, angle: float, radius: float, slack: float) -> float:
        """The angle of the tick that a number stands for, or its own if none stands out."""
        angles = angle + np.arange(-12, 12.1, _STEP)
        inner, outer = (
            (max(radius + 0.1, 0.86), 1.02) if radius < 1 else (0.98, min(radius - 0.07, 1.14))
        )
        ink = self._ink(angles, min(inner, 0.96), max(outer, 1.02), 35)
        ink = cv2.blur(ink[None], (5, 1))[0]
        close = np.abs(angles - angle) <= slack
        best = int(np.argmax(ink * close))
        rivals = ink[(np.abs(angles - angles[best]) > 1.5) & (np.abs(angles - angle) < 7)]
        return float(angles[best]) if ink[best] > 1.25 * rivals.max() else angle

    def _ink(self, angles: Array, inner: float, outer: float, percentile: int) -> Array:
        """For each angle, how clearly a thin stroke runs from one radius to the other."""
        band = self.at(np.linspace(inner, outer, 12)[:, None] * ray(angles)).mean(2, dtype="f")
        kernel = np.ones((1, 17), np.uint8)
        light = self._is_light
        ink = cv2.morphologyEx(band, cv2.MORPH_BLACKHAT if light else cv2.MORPH_TOPHAT, kernel)
        return np.asarray(np.percentile(ink, percentile, axis=0), np.float32)

    @cached_property
    def _is_light(self) -> bool:
        """Whether the ticks are darker than the face beside their row."""
        middles = self.ring.flatten(self.ring.strokes).mean(1)
        across = self.at(middles * np.linspace(0.75, 1.1, 15)[:, None]).mean(2)
        return bool(np.median(across[9:12].mean(0) - np.median(across, axis=0)) < 0)
