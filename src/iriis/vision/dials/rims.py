"""Guesses the ring of ticks from the rim of a round gauge, for ticks too fine to trace."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from iriis.vision.dials.geometry import Array, Ring, ray, resized, sample

_SIDE = 480
_AROUND = ray(np.arange(0, 360, 7.5))
_ANGLES = np.arange(0, 360, 0.75)
_RADII = np.arange(0.4, 0.94, 0.0125)
_POLAR = _RADII[:, None] * ray(_ANGLES)


def rings_in_rims(grey: Array) -> Iterator[Ring]:
    """The largest first. Their score is 0, and round things with no marks in them are left out."""
    for rim in _rims(grey)[:6]:
        zoom = min(1, 160 / rim.radius)
        small = resized(grey, zoom)
        rim = rim.moved(zoom)
        strength = _marks(small, rim)[1]
        if strength.max() < max(0.8, np.percentile(strength, 15) + 0.5):
            continue
        rim = _centred(small, rim)
        marks, strength = _marks(small, rim)
        row = int(strength.argmax())
        if strength[row] < max(0.95, np.percentile(strength, 15) + 0.65):
            continue
        ticks = ray(_ANGLES[marks[row] >= np.percentile(marks[row], 80)])
        strokes = rim.project(ticks[:, None] * _RADII[row] * [0.97, 1.03]) / zoom
        radius, lean = rim.radius * _RADII[row] / zoom, rim.lean * _RADII[row]
        yield Ring(rim.pivot / zoom, radius, rim.squash, lean, strokes, rim_squash=rim.squash)


def _rims(grey: Array) -> list[Ring]:
    zoom = _SIDE / max(grey.shape)
    small = cv2.GaussianBlur(resized(grey, zoom), (3, 3), 0)
    contrast = float(np.clip(small.std(), 15, 50))
    edges = cv2.Canny(small, 0.8 * contrast, 2 * contrast)
    near = cv2.dilate(edges, np.ones((3, 3), np.uint8))
    found = []
    for contour in cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        if len(contour) < 80 or len(hull := cv2.convexHull(contour)) < 14:
            continue
        (x, y), (short, long), angle = cv2.fitEllipse(hull)
        if 36 < long < 1.2 * _SIDE and short > long / 2:
            squash = (long - short) / (long + short) * complex(ray(2 * angle))
            rim = Ring(complex(x, y), short * long / (short + long), squash, 0j, np.empty((0, 2)))
            if sample(near, rim.project(_AROUND)).mean() > 0.6 * 255:
                found.append(rim.moved(1 / zoom, (0.5 + 0.5j) / zoom))
    rims: list[Ring] = []
    for rim in sorted(found, key=lambda rim: -rim.radius):
        if all(
            abs(rim.pivot - r.pivot) > r.radius / 3 or rim.radius < r.radius * 0.6 for r in rims
        ):
            rims.append(rim)
    return rims


def _marks(grey: Array, rim: Ring) -> tuple[Array, Array]:
    """Fine strokes that point at the pivot, by radius and angle, and their strength by radius."""
    polar = cv2.blur(sample(grey, rim.project(_POLAR)).astype(np.float32), (1, 4))
    # An edge that runs round the pivot is a little jagged too.
    edges = cv2.dilate(np.abs(np.gradient(polar, axis=0)), np.ones((3, 3), np.uint8))
    marks = np.maximum(np.abs(polar - cv2.blur(polar, (5, 1))) - 0.15 * edges, 0)
    # Of twelve sectors the best two do not count: ticks go a long way round.
    sectors = np.sort(np.sqrt(marks).reshape(len(_RADII), 12, -1).mean(2), axis=1)
    return marks, sectors[:, 4:-2].mean(1)


def _centred(grey: Array, rim: Ring) -> Ring:
    """Perspective moves the pivot off the middle of the rim: to where the marks are sharpest."""
    outline = rim.project(_AROUND)
    for step in (0.08, 0.04, 0.02):
        pivots = rim.pivot + step * rim.radius * ray(np.arange(0, 360, 60))
        moved = [replace(rim, pivot=pivot).through(outline).through(outline) for pivot in pivots]
        rim = max([rim, *moved], key=lambda ring: _marks(grey, ring)[1].max())
    return rim
