"""Points are complex numbers, and angles are degrees clockwise from the right."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Ring:
    """A circle seen in perspective. `strokes` holds the two ends of each of its ticks.

    `squash` is what makes it an ellipse, and `lean` what makes its near side the larger.
    """

    pivot: complex
    radius: float
    squash: complex
    lean: complex
    strokes: Array
    score: float = 0
    rim_squash: complex | None = None

    def flatten(self, points: Array) -> Array:
        """From the picture to the face seen head on, where the ring is the unit circle."""
        z = (points - self.pivot) / self.radius
        return np.asarray((z + self.squash * z.conj()) / (1 - (z * self.lean.conjugate()).real))

    def project(self, points: Array) -> Array:
        z = (points - self.squash * points.conj()) / (1 - abs(self.squash) ** 2)
        return np.asarray(self.pivot + self.radius * z / (1 + (z * self.lean.conjugate()).real))

    def moved(self, zoom: float, shift: complex = 0j) -> "Ring":
        """The same ring in a picture that was scaled, then shifted."""
        pivot, strokes = self.pivot * zoom + shift, self.strokes * zoom + shift
        return replace(self, pivot=pivot, radius=self.radius * zoom, strokes=strokes)

    def through(self, points: Array) -> "Ring":
        """One step towards the ring around the same pivot that passes through `points`."""
        z = (points - self.pivot) / self.radius
        u = z / np.abs(z)
        terms = np.stack([np.ones(len(z)), (u * u).real, (u * u).imag, u.real, u.imag], 1)
        # To first order 1/r is linear in these terms; the second order comes from the last fit.
        wanted = 1 / np.abs(z) - np.abs(u + self.squash * u.conj()) + 1
        wanted += (u * u * self.squash.conjugate()).real
        weight = 1 / np.hypot(1, (np.abs(self.flatten(points)) - 1) / 0.02)
        # A short arc says little of the tilt, so it is drawn towards the rim's, or towards none.
        likely, pull = (0j, 0.03) if self.rim_squash is None else (self.rim_squash, 8)
        wanted -= (u * u * likely.conjugate()).real
        size, *rest = solve(terms, wanted, weight / weight.max(), [0, pull, pull, 0.15, 0.15])
        squash, lean = (likely + complex(*rest[:2])) / size, complex(*rest[2:]) / size
        return replace(self, radius=self.radius / size, squash=squash, lean=lean)


def ray(angle: Array | float) -> Array:
    return np.asarray(np.exp(1j * np.radians(angle)))


def turn(angle: Array | float) -> Array:
    """The same angle, from -180 to 180."""
    return np.asarray((angle + 180) % 360 - 180)


def resized(pixels: Array, zoom: float) -> Array:
    while zoom < 0.5:  # Halving is much the fastest way to average.
        pixels, zoom = cv2.resize(pixels, None, fx=0.5, fy=0.5), zoom * 2
    method = cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_LINEAR
    return cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=method)


def sample(pixels: Array, points: Array) -> Array:
    points = np.atleast_2d(points)
    x, y = points.real.astype(np.float32), points.imag.astype(np.float32)
    return cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def solve(terms: Array, wanted: Array, weight: Array, damping: list[float]) -> Array:
    weighted = terms.T * weight**2
    return np.linalg.solve(weighted @ terms + np.diag(damping), weighted @ wanted)
