"""Finds a ring of ticks: short strokes that all point at one pivot, however the face is tilted."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np

from iriis.vision.dials.geometry import Array, Ring, resized, solve
from iriis.vision.dials.rims import rings_in_rims

_SIDE = 864
# Scores: worth a closer look, a ring, better than a guess from the rim, and beyond doubt.
_HINT, _ENOUGH, _CLEAR, _PLAIN = 4.5, 8.5, 14, 40
_BAND = 0.03  # How far a tick's middle may be from its ring, in radii.


def find_ring(grey: Array) -> Ring | None:
    height, width = grey.shape
    size = max(height, width)
    best = _search(grey, complex(width, height) / 2, size / 2, _SIDE)
    rough = None
    if best is None or best.score < _PLAIN:
        # Fine ticks cannot be seen from afar, but the rim around them can.
        for guess in islice(rings_in_rims(grey), 2):
            rough = rough or guess
            best = _better(best, _search(grey, guess.pivot, guess.radius * 1.3, 560, guess))
    if best and best.score >= _HINT:
        for side in (520, 800):
            reach = np.abs(best.strokes - best.pivot).max()
            best = _better(best, _search(grey, best.pivot, reach * 1.3, side, best)) or best
    return best if best and best.score >= (_CLEAR if rough else _ENOUGH) else rough


def _better(*rings: Ring | None) -> Ring | None:
    return max(filter(None, rings), key=lambda ring: ring.score, default=None)


def _search(
    grey: Array, centre: complex, reach: float, side: int, guess: Ring | None = None
) -> Ring | None:
    """The best ring in a square around `centre`, looked at `side` pixels wide."""
    left, top = max(0, int(centre.real - reach)), max(0, int(centre.imag - reach))
    window = grey[top : max(0, int(centre.imag + reach)), left : max(0, int(centre.real + reach))]
    zoom = side / 2 / reach
    if min(window.shape) * min(zoom, 1) < 24:
        return None
    window = resized(window, zoom)
    cv2.normalize(window, window, 0, 255, cv2.NORM_MINMAX)
    lines = cv2.createLineSegmentDetector(cv2.LSD_REFINE_NONE, quant=1.5, ang_th=27).detect(window)[
        0
    ]
    if lines is None:
        return None
    strokes = lines.reshape(-1, 4).astype(float).view(complex)
    length = np.abs(strokes[:, 1] - strokes[:, 0])
    strokes = strokes[(length > 3.5) & (length < side / 9)]
    corner = complex(left, top) + (0.5 / zoom - 0.5) * (1 + 1j)
    starts = [_likeliest(strokes, pivot) for pivot in _pivots(strokes, side)]
    if guess:
        starts += [
            replace(s, rim_squash=guess.rim_squash) for s in starts[:1] if s and guess.rim_squash
        ]
        starts.append(guess.moved(zoom, -corner * zoom))
    best = _better(*(_fitted(start, strokes) for start in starts if start))
    return best and best.moved(1 / zoom, corner)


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


def _aimed(strokes: Array, pivot: complex, slack: float) -> Array:
    """Which strokes point at the pivot. A short one may be further off."""
    ray, along = strokes.mean(1) - pivot, strokes[:, 1] - strokes[:, 0]
    length = np.abs(along)
    off = np.abs((ray * along.conj()).imag) / length
    return np.asarray((off < abs(ray) * (slack + 0.6 / length)) & (abs(ray) > 2.5 * length))


def _fitted(ring: Ring, strokes: Array) -> Ring | None:
    middle = strokes.mean(1)
    for slack in (0.1, 0.08, 0.06, 0.05, 0.05):
        near = np.abs(np.abs(ring.flatten(middle)) - 1) < _BAND + slack / 6
        chosen = near & _aimed(strokes, ring.pivot, slack)
        if chosen.sum() < 10:
            return None
        ring = _refined(ring, strokes[chosen])
        if abs(ring.squash) > 0.4 or abs(ring.lean) > 0.4 or ring.radius < 20:
            return None
    angles = np.angle(ring.flatten(middle[chosen]), deg=True)
    if len(np.unique(angles // 10)) < 6:
        return None
    score = len(np.unique(angles // 2)) * float(chosen.sum() / near.sum())
    return replace(ring, score=score * (1 if ring.rim_squash is None else 1.25))


def _likeliest(strokes: Array, pivot: complex) -> Ring | None:
    """Of many circles and ellipses around the pivot, the one through the most strokes."""
    rays = strokes[_aimed(strokes, pivot, 0.06)].mean(1) - pivot
    if len(rays) < 12:
        return None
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
    shift = solve(np.stack([normal.real, normal.imag], 1), off, weight, [0.01, 0.01])
    return replace(ring, pivot=ring.pivot + complex(*shift), strokes=strokes).through(middle)
