"""Finds a ring of ticks: short strokes that all point at one pivot, however the face is tilted.

Points are complex numbers, so angles run clockwise from the right.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_SIDE = 640
_HINT, _ENOUGH = 6, 11  # Scores: worth a closer look, and a ring.
_BAND = 0.03  # How far a tick's middle may be from its ring, in radii.


@dataclass(frozen=True)
class Ring:
    """A circle seen in perspective. `strokes` holds the two ends of each of its ticks."""

    pivot: complex
    radius: float
    squash: complex
    lean: complex
    strokes: Array
    score: float = 0

    def flatten(self, points: Array) -> Array:
        """From the picture to the face seen head on, where the ring is the unit circle."""
        z = (points - self.pivot) / self.radius
        return np.asarray((z + self.squash * z.conj()) / (1 - (z * self.lean.conjugate()).real))

    def project(self, points: Array) -> Array:
        z = (points - self.squash * points.conj()) / (1 - abs(self.squash) ** 2)
        return np.asarray(self.pivot + self.radius * z / (1 + (z * self.lean.conjugate()).real))


def find_ring(grey: Array) -> Ring | None:
    height, width = grey.shape
    size = max(height, width)
    best = _search(grey, complex(width, height) / 2, size / 2, _SIDE)
    if best is None or best.score < 2 * _ENOUGH:
        # The ticks of a small gauge are too fine to be seen from afar, but its rim is not.
        for centre, radius in _rims(grey):
            best = _better(best, _search(grey, centre, radius * 1.1, 320))
    if best is None or best.score < _HINT:
        return None
    reach = np.abs(best.strokes - best.pivot).max()
    for side in (480, 760):
        best = _better(best, _search(grey, best.pivot, reach * 1.3, side)) or best
    return best if best.score >= _ENOUGH else None


def _better(one: Ring | None, other: Ring | None) -> Ring | None:
    return max(filter(None, (one, other)), key=lambda ring: ring.score, default=None)


def resized(pixels: Array, zoom: float) -> Array:
    while zoom < 0.5:  # Halving is much the fastest way to average.
        pixels, zoom = cv2.resize(pixels, None, fx=0.5, fy=0.5), zoom * 2
    method = cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_LINEAR
    return cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=method)


def _rims(grey: Array) -> list[tuple[complex, float]]:
    """The centres and radii of the two largest ellipses."""
    zoom = 400 / max(grey.shape)
    edges = cv2.Canny(cv2.GaussianBlur(resized(grey, zoom), (3, 3), 0), 40, 100)
    near = cv2.dilate(edges, np.ones((3, 3), np.uint8))
    turn = np.exp(2j * np.pi * np.arange(48) / 48)
    found = []
    for contour in cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        if len(contour) < 70 or len(hull := cv2.convexHull(contour)) < 14:
            continue
        (x, y), (across, down), angle = cv2.fitEllipse(hull)
        if 24 < down < 400 and across > down / 2:
            rim = (turn.real * across + 1j * turn.imag * down) / 2 * np.exp(1j * np.radians(angle))
            if sample(near, rim + complex(x, y)).mean() > 0.65 * 255:
                found.append((complex(x, y) / zoom, down / 2 / zoom))
    rims: list[tuple[complex, float]] = []
    for centre, radius in sorted(found, key=lambda rim: -rim[1]):
        if all(abs(centre - other) > size / 2 or radius < size / 2 for other, size in rims):
            rims.append((centre, radius))
    return rims[:2]


def sample(pixels: Array, points: Array) -> Array:
    points = np.atleast_2d(points)
    x, y = points.real.astype(np.float32), points.imag.astype(np.float32)
    return cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _search(grey: Array, centre: complex, reach: float, side: int) -> Ring | None:
    """The best ring in a square around `centre`, looked at `side` pixels wide."""
    left, top = max(0, int(centre.real - reach)), max(0, int(centre.imag - reach))
    window = grey[top : max(0, int(centre.imag + reach)), left : max(0, int(centre.real + reach))]
    zoom = side / 2 / reach
    if min(window.shape) * min(zoom, 1) < 24:
        return None
    window = cv2.normalize(resized(window, zoom), window.copy(), 0, 255, cv2.NORM_MINMAX)
    lines = cv2.createLineSegmentDetector(cv2.LSD_REFINE_NONE).detect(window)[0]
    if lines is None:
        return None
    strokes = lines.reshape(-1, 4).astype(float).view(complex)
    length = np.abs(strokes[:, 1] - strokes[:, 0])
    strokes = strokes[(length > 3.5) & (length < side / 9)]
    best = None
    for pivot in _pivots(strokes, side):
        best = _better(best, _ring(strokes, pivot))
    if best is None:
        return None
    corner = complex(left, top) + (0.5 / zoom - 0.5) * (1 + 1j)
    return replace(
        best,
        pivot=best.pivot / zoom + corner,
        radius=best.radius / zoom,
        strokes=best.strokes / zoom + corner,
    )


def _pivots(strokes: Array, side: int) -> Iterator[complex]:
    """Where strokes of many directions meet. Stripes and print have few directions."""
    cells, directions = 100, 16
    cell = side * 1.25 / cells  # The pivot of a panel meter may be outside the picture.
    corner = side / 8 * (1 + 1j)
    along = (strokes[:, 1] - strokes[:, 0])[:, None]
    steps = np.arange(-side * 0.6, side * 0.6, cell)
    votes = (strokes.mean(1)[:, None] + corner + along / abs(along) * steps) / cell
    x, y = votes.real.astype(int), votes.imag.astype(int)
    valid = (abs(steps) > 3 * abs(along)) & (abs(steps) < 35 * abs(along))
    valid &= (x >= 0) & (x < cells) & (y >= 0) & (y < cells)
    direction = (np.angle(along) / np.pi * directions + 0.5) // 1 % directions
    index = ((y * cells + x) * directions + direction.astype(int))[valid]
    counts = np.bincount(index, minlength=cells * cells * directions).astype(np.float32)
    spread = cv2.GaussianBlur(counts.reshape(cells, cells, directions), (3, 3), 0)
    heat = np.sqrt(spread).sum(2)
    heat -= 0.8 * cv2.blur(heat, (15, 15))
    for _ in range(3):
        _, peak, _, (column, row) = cv2.minMaxLoc(heat)
        if peak < 2:
            return
        yield complex(column + 0.5, row + 0.5) * cell - corner
        cv2.circle(heat, (column, row), 5, 0, -1)


def _ring(strokes: Array, pivot: complex) -> Ring | None:
    middle, along = strokes.mean(1), strokes[:, 1] - strokes[:, 0]
    length = np.abs(along)

    def aimed(pivot: complex, slack: float) -> Array:
        ray = middle - pivot
        off = np.abs((ray * along.conj()).imag) / length
        return np.asarray((off < abs(ray) * (slack + 0.6 / length)) & (abs(ray) > 2.5 * length))

    chosen = aimed(pivot, 0.06)
    if chosen.sum() < 12:
        return None
    ring = _likeliest(strokes[chosen], pivot)
    for slack in (0.1, 0.08, 0.06, 0.05, 0.05):
        near = np.abs(np.abs(ring.flatten(middle)) - 1) < _BAND + slack / 6
        chosen = near & aimed(ring.pivot, slack)
        if chosen.sum() < 10:
            return None
        ring = _refined(ring, strokes[chosen])
        if abs(ring.squash) > 0.4 or abs(ring.lean) > 0.4 or ring.radius < 20:
            return None
    angles = np.angle(ring.flatten(middle[chosen]), deg=True)
    if len(np.unique(angles // 10)) < 6:
        return None
    return replace(ring, score=len(np.unique(angles // 2)) * float(chosen.sum() / near.sum()))


def _likeliest(strokes: Array, pivot: complex) -> Ring:
    """Of many circles and ellipses around the pivot, the one through the most strokes."""
    rays = strokes.mean(1) - pivot
    random = np.random.default_rng(0)
    terms = np.stack([np.ones(len(rays)), (rays / rays.conj()).real, (rays / rays.conj()).imag], 1)
    picks = random.integers(len(rays), size=(300, 3))
    rows, wanted = terms[picks], np.abs(rays)[picks, None] ** -2.0
    damping = np.diag([0, 1, 1]) * 10 ** random.uniform(-4, 0, (300, 1, 1))
    forms = np.linalg.solve(rows.mT @ rows + damping, rows.mT @ wanted)[..., 0]
    oval = (forms[:, 1] + 1j * forms[:, 2]) / forms[:, 0]
    misses = np.abs(forms @ terms.T * np.abs(rays) ** 2 - 1) / 2
    support = np.clip(1 - (misses / (1.3 * _BAND)) ** 2, 0, 1).sum(1) * (1 - 0.4 * abs(oval))
    best = np.argmax(support * (abs(oval) < 0.65) * (forms[:, 0] > 0))
    squash = oval[best] / (1 + np.sqrt(max(0, 1 - abs(oval[best]) ** 2)))
    return Ring(pivot, np.sqrt((1 + abs(squash) ** 2) / abs(forms[best, 0])), squash, 0j, strokes)


def _refined(ring: Ring, strokes: Array) -> Ring:
    """Moves the pivot to where the strokes meet, then the ring onto their middles."""
    middle, along = strokes.mean(1), strokes[:, 1] - strokes[:, 0]
    normal = 1j * along / np.abs(along)
    off = ((middle - ring.pivot) * normal.conj()).real
    weight = np.minimum(np.abs(along) / np.median(np.abs(along)), 2)
    weight /= np.hypot(1, off / (0.04 * ring.radius))
    shift = _solve(np.stack([normal.real, normal.imag], 1), off, weight, [0.01, 0.01])
    pivot = ring.pivot + complex(*shift)

    z = (middle - pivot) / ring.radius
    u = z / np.abs(z)
    terms = np.stack([np.ones(len(z)), (u * u).real, (u * u).imag, u.real, u.imag], 1)
    # To first order 1/r is linear in these terms; the second order comes from the last fit.
    wanted = 1 / np.abs(z) - np.abs(u + ring.squash * u.conj()) + 1
    wanted += (u * u * ring.squash.conjugate()).real
    weight = 1 / np.hypot(1, (np.abs(ring.flatten(middle)) - 1) / 0.02)
    # A short arc says little of the tilt, so it is drawn towards none.
    size, *rest = _solve(terms, wanted, weight, [0, 0.03, 0.03, 0.15, 0.15])
    squash, lean = complex(*rest[:2]) / size, complex(*rest[2:]) / size
    return Ring(pivot, ring.radius / size, squash, lean, strokes)


def _solve(terms: Array, wanted: Array, weight: Array, damping: list[float]) -> Array:
    weighted = terms.T * weight**2
    return np.linalg.solve(weighted @ terms + np.diag(damping), weighted @ wanted)
