"""Finds the needle: the long, unbroken stroke that comes from the pivot."""

from dataclasses import dataclass

import cv2
import numpy as np

from iriis.vision.dials.face import Face
from iriis.vision.dials.geometry import Array, ray, sample, turn

_PIXELS = 130  # To the radius.
_RADII = np.arange(0.16, 1.0, 0.02)
# A needle stands above the face, so from the side it seems to miss the pivot.
_OFFSETS = np.arange(-0.12, 0.121, 0.015)


@dataclass(frozen=True)
class Needle:
    """`clarity`, from 0 to 1, is how far it stands out from anything else that could be one."""

    angle: float
    miss: float
    clarity: float

    def angle_at(self, radius: float) -> float:
        """`angle` is where it crosses the ring, and it passes the pivot at a distance of `miss`."""
        return self.angle + float(np.degrees(self.miss * (1 / radius - 1)))


def find_needle(face: Face) -> Needle | None:
    axis = np.arange(-1.15, 1.15, 1 / _PIXELS)
    flat = cv2.GaussianBlur(face.at(axis + 1j * axis[:, None]), (3, 3), 0.6)
    flat = cv2.cvtColor(flat, cv2.COLOR_BGR2YCrCb)
    angles = np.arange(0, 360, 1.0)
    # By the angle at which each line crosses 0.8 of the radius, its offset, and the radius.
    lines = (_RADII + 1j * _OFFSETS[:, None] * (1 - _RADII / 0.8)) * ray(angles)[:, None, None]
    traces = np.stack([_ridges(flat, lines[:, offset]) for offset in range(len(_OFFSETS))], 2)
    # The same ink all along: print has gaps, and changes from dark to light.
    unbroken = cv2.erode(traces.reshape(-1, len(_RADII)), np.ones((1, 5), np.uint8))
    unbroken = np.sqrt(np.clip(unbroken - 2, 0, 60) / 60).reshape(traces.shape)
    unbroken = np.maximum(unbroken - np.median(unbroken, axis=1, keepdims=True), 0)
    scores = np.average(unbroken, axis=3, weights=np.where(_RADII < 0.3, 0.5, 1)).max(0)
    scores *= 1 - 1.5 * np.abs(_OFFSETS)
    start, sweep = face.arc
    scores[(angles - start + 25) % 360 > sweep + 50] *= 0.75
    by_angle = scores.max(1)
    best = int(by_angle.argmax())
    if by_angle[best] < 0.15:
        return None
    offset = float(_OFFSETS[scores[best].argmax()])
    apart = np.abs(turn(angles - best))
    rival = by_angle[(apart > 14) & (apart < 160)].max()
    clarity = min(1, 2.5 * (1 - rival / by_angle[best]))

    tail = int(np.argmax(by_angle * (apart >= 160)))
    if by_angle[tail] > 0.6 * by_angle[best]:
        tail_offset = float(_OFFSETS[scores[tail].argmax()])
        ahead = _pointedness(flat, best, offset) - _pointedness(flat, tail, tail_offset)
        ahead += np.log(by_angle[best] / by_angle[tail]) * 2
        if ahead < 0:
            best, offset = tail, tail_offset
        clarity *= min(1, 0.4 + abs(ahead))
    return Needle(*_centred(flat, best, offset), float(clarity))


def _look(flat: Array, points: Array) -> Array:
    return sample(flat, (points + 1.15 + 1.15j) * _PIXELS).astype(np.float32)


def _ridges(flat: Array, lines: Array) -> Array:
    """How much darker, lighter and redder each point of each line is than both its sides."""
    side = 1j * (lines[:, -1:] - lines[:, :1]) / np.abs(lines[:, -1:] - lines[:, :1])
    middle = _look(flat, lines)
    found = np.zeros((3, *lines.shape), np.float32)
    for width in (0.025, 0.065):
        left, right = (middle - _look(flat, lines + sign * width * side) for sign in (-1, 1))
        above, below = np.minimum(left, right), -np.maximum(left, right)
        found = np.maximum(found, [below[..., 0], above[..., 0], 2 * above[..., 1]])
    return found


def _profile(flat: Array, angle: float, offset: float, radii: Array) -> tuple[Array, Array]:
    """Points in rows across a line, and how much of the needle's ink is at each."""
    across = np.linspace(-0.09, 0.09, 37)
    points = (radii[:, None] + 1j * (offset * (1 - radii[:, None] / 0.8) + across)) * ray(angle)
    strip = _look(flat, points)
    strip -= np.median(strip[:, np.abs(across) > 0.06], axis=1, keepdims=True)
    colour = np.median(strip[:, 18], axis=0)
    return points, np.clip(strip @ colour / (colour @ colour + 1), 0, 1)


def _pointedness(flat: Array, angle: float, offset: float) -> float:
    """A counterweight is wider than the pointer."""
    ink = _profile(flat, angle, offset, np.linspace(0.25, 0.55, 16))[1]
    return -0.5 * float(np.log(np.median(ink.sum(1)) + 1))


def _centred(flat: Array, angle: float, offset: float) -> tuple[float, float]:
    """The angle and the miss of a line through the middle of the needle."""
    radii = np.linspace(0.2, 0.85, 40)
    points, ink = _profile(flat, angle, offset, radii)
    ink = np.maximum(ink - 0.4, 0)
    # Only the ink that joins the line: the rest is print.
    ink[:, 20:] *= np.cumprod(ink[:, 20:] > 0, axis=1)
    ink[:, 16::-1] *= np.cumprod(ink[:, 16::-1] > 0, axis=1)
    seen = ink.sum(1) > 0.3
    if seen.sum() < 10:
        return angle, offset
    middles = (points * ink).sum(1)[seen] / ink.sum(1)[seen] / ray(angle)
    weight = np.ones(len(middles))
    for _ in range(4):
        slope, miss = np.polyfit(middles.real, middles.imag, 1, w=weight)
        weight = 1 / np.hypot(1, (middles.imag - slope * middles.real - miss) / 0.003)
    return angle + float(np.degrees(np.arctan(slope + miss))), float(miss)
