"""Tells how the camera moved between two frames, and what changed apart from that."""

import io
import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from iriis.core.errors import FileError
from iriis.vision.pictures import open_picture, upright

MOST_FRAME_PIXELS = 9_000_000

_SIDE = 960
_NOISE = 12  # In grey levels.
_SLIP = 0.25  # The share of an edge's contrast that imperfect alignment may account for.
_NEW_VIEW = 0.06  # After a shift by this share of the frame, its margin is worth reading.
_MOST_BLUR = 1.0  # In pixels. More could hide a change to small print.
_ONE = np.ones(1)
_NEIGHBOURS = np.ones((3, 3), np.uint8)

_Array = NDArray[Any]


@lru_cache(maxsize=1)
def decode(jpeg: bytes) -> Image.Image:
    with open_picture(io.BytesIO(jpeg)) as image:
        if image.width * image.height > MOST_FRAME_PIXELS:
            raise FileError("It is larger than 4K. Send smaller frames.")
        return upright(image)


class _Scene:
    def __init__(self, picture: Image.Image) -> None:
        self.size = picture.size
        grey: _Array = np.asarray(picture.convert("L"))
        if (scale := _SIDE / max(self.size)) < 1:
            size = [max(1, round(side * scale)) for side in self.size]
            grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
        self.grey = cv2.GaussianBlur(grey, (0, 0), 0.9)

    @cached_property
    def landmarks(self) -> _Array:
        half = cv2.pyrDown(self.grey)
        found = cv2.goodFeaturesToTrack(half, 80, 0.02, max(half.shape) / 40)
        return np.empty((0, 2), np.float32) if found is None else found.reshape(-1, 2) * 2


@lru_cache(maxsize=16)
def _scene(jpeg: bytes) -> _Scene:
    return _Scene(decode(jpeg))


@dataclass(frozen=True)
class Change:
    """`changed` marks pixels of the later frame. `motion` maps those of the earlier one to them."""

    motion: _Array
    changed: _Array

    @cached_property
    def anywhere(self) -> bool:
        return bool(cv2.countNonZero(self.changed))

    def follow(self, points: ArrayLike) -> _Array:
        """Where these places, as shares of the frame, are now."""
        size = np.array(self.changed.shape[::-1])
        pixels = np.array(points, float).reshape(-1, 1, 2) * size
        return np.asarray(cv2.perspectiveTransform(pixels, self.motion).reshape(-1, 2) / size)

    def within(self, points: _Array, margin: tuple[float, float] = (0, 0)) -> bool:
        """Whether anything changed around these places, or they have left the frame."""
        if points.min() < -0.02 or points.max() > 1.02:
            return True
        size = np.array(self.changed.shape[::-1])
        left, top = np.maximum((points.min(axis=0) - margin) * size, 0).astype(int)
        right, bottom = np.maximum((points.max(axis=0) + margin) * size + 1, 0).astype(int)
        return bool(self.changed[top:bottom, left:right].any())

    @property
    def rows(self) -> tuple[float, float]:
        """The top and bottom of all that changed."""
        _, top, _, height = cv2.boundingRect(self.changed)
        return top / len(self.changed), (top + height) / len(self.changed)


def compare(earlier: bytes, later: bytes) -> Change:
    before, after = _scene(earlier), _scene(later)
    still = np.eye(3)
    if before.size != after.size:
        return Change(still, np.ones_like(after.grey))
    unmoved = Change(still, _differences(before.grey, after.grey))
    if not unmoved.anywhere or (motion := _motion(before, after)) is None:
        return unmoved
    height, width = after.grey.shape
    # What has come into view is compared with itself.
    aligned = cv2.warpPerspective(
        before.grey, motion, (width, height), after.grey.copy(), borderMode=cv2.BORDER_TRANSPARENT
    )
    changed = _differences(aligned, after.grey)
    corners = np.array([[(0, 0), (width, 0), (width, height), (0, height)]], float)
    outline = cv2.perspectiveTransform(corners, motion)
    shift = float(np.abs(outline - corners).max())
    if shift > max(width, height):
        return unmoved
    known = np.zeros_like(changed)
    cv2.fillConvexPoly(known, outline.round().astype(np.int32), (255,))
    if shift > _NEW_VIEW * max(width, height):
        changed |= ~known
    else:
        changed &= cv2.erode(known, _NEIGHBOURS, iterations=3, borderValue=(0,))
    is_better = np.count_nonzero(changed & known) < np.count_nonzero(unmoved.changed)
    return Change(motion, changed) if is_better else unmoved


def _motion(before: _Scene, after: _Scene) -> _Array | None:
    if len(start := before.landmarks) < 8:
        return None
    end, found, _ = cv2.calcOpticalFlowPyrLK(
        before.grey, after.grey, start, start.copy(), winSize=(21, 21), maxLevel=4
    )
    if (tracked := found.ravel() == 1).sum() < 8:
        return None
    motion, agreed = cv2.findHomography(start[tracked], end[tracked], cv2.RANSAC, 1, maxIters=200)
    return motion if motion is not None and agreed.sum() >= len(start) / 3 else None


def _edges(grey: _Array) -> _Array:
    return cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _NEIGHBOURS)


def _differences(before: _Array, after: _Array) -> _Array:
    # The exposure wanders, but a covered lens is not the same scene in less light.
    gain = min(max(cv2.mean(after)[0] / (cv2.mean(before)[0] or 1), 0.75), 1.33)
    greys: list[_Array] = [cv2.convertScaleAbs(before, alpha=gain), after]
    edges = [_edges(grey) for grey in greys]
    # A shaking hand blurs. An edge's energy falls as its width grows.
    energies = [cv2.norm(cv2.subtract(each, _ONE * _NOISE), cv2.NORM_L2SQR) + 1 for each in edges]
    if (ratio := max(energies) / min(energies)) > 1.1:
        sharper = int(np.argmax(energies))
        blur = min(_MOST_BLUR, math.sqrt(ratio - 1))
        greys[sharper] = cv2.GaussianBlur(greys[sharper], (0, 0), blur)
        edges[sharper] = _edges(greys[sharper])
    allowed = cv2.convertScaleAbs(cv2.min(edges[0], edges[1]), alpha=_SLIP, beta=_NOISE)
    over = cv2.compare(cv2.absdiff(greys[0], greys[1]), allowed, cv2.CMP_GT)
    # A lone pixel or two is noise.
    return cv2.bitwise_and(over, cv2.compare(cv2.blur(over, (3, 3)), _ONE * 70, cv2.CMP_GT))
