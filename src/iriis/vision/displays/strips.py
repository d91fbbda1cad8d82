"""Cuts a row of digits out of a photo, and stands it level and upright at a fixed height."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

# In a strip's pixels: the digits fill the rows from TOP to BOTTOM.
HEIGHT = 36
TOP = 14
BOTTOM = TOP + HEIGHT
ROWS = BOTTOM + TOP

Array = NDArray[Any]
# How segments differ from their ground. A red one may be vivid and yet no lighter than grey.
Tone = Literal["dark", "light", "vivid"]


class Photo:
    """A picture in BGR and its halvings, so that a large part can be shrunk without aliasing."""

    def __init__(self, picture: Image.Image) -> None:
        self.size = picture.size
        self.levels = [cv2.cvtColor(np.asarray(picture.convert("RGB")), cv2.COLOR_RGB2BGR)]
        while min(self.levels[-1].shape[:2]) > 2 * HEIGHT:
            self.levels.append(cv2.pyrDown(self.levels[-1]))


@dataclass(frozen=True, eq=False)
class Strip:
    """`place` takes the strip's pixels to the photo's."""

    photo: Photo
    place: Array
    width: int
    tone: Tone

    @cached_property
    def scale(self) -> float:
        top, bottom = self.locate([(self.width / 2, TOP), (self.width / 2, BOTTOM)])
        return float(np.linalg.norm(bottom - top)) / HEIGHT

    @cached_property
    def pixels(self) -> Array:
        level = min(int(np.log2(max(self.scale * 1.2, 1))), len(self.photo.levels) - 1)
        return cv2.warpPerspective(
            self.photo.levels[level],
            np.diag([0.5**level, 0.5**level, 1]) @ self.place,
            (self.width, ROWS),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )

    @cached_property
    def ink(self) -> Array:
        """1 on a lit segment, and 0 on the ground."""
        return np.asarray(np.clip((self.contrast - 0.12) / 0.78, 0, 1))

    @cached_property
    def contrast(self) -> Array:
        """Against the ground, as a share of the strongest nearby: shade and glare cancel out."""
        shade = cv2.GaussianBlur(brightness(self.pixels, self.tone), (3, 3), 0.6)
        ground = opened(shade, 15, 15)
        ink = (shade - ground).astype(np.float32)
        if self.tone == "dark":
            # A shadow dims the contrast with the ground, but glare does not raise it.
            ink /= np.sqrt((275 - ground.astype(np.float32)) / 160)
        # No segment is as long as the edges of the window are.
        edges = opened(ink, 2 * HEIGHT + 1, 1)
        # Blur can all but join the tops of close digits, so among them only an even line counts.
        edges[TOP:BOTTOM] *= edges[TOP:BOTTOM] > 0.65 * ink[TOP:BOTTOM]
        ink -= np.maximum(edges, opened(ink, 1, HEIGHT + 13))
        peaks = cv2.blur(ink, (2, 3))[TOP + 3 : BOTTOM - 3].max(axis=0)
        edge = min(_LEAD, self.width // 3)
        usual = max(quantile(peaks[edge:-edge], 0.75), 8)
        near = cv2.blur(cv2.dilate(peaks[None], np.ones((1, 21), np.uint8)), (11, 1))
        level = np.clip(near, 0.72 * usual, 1.6 * usual)
        return np.asarray(ink / level, np.float32)

    def locate(self, points: Any) -> Array:
        return np.asarray(cv2.perspectiveTransform(np.array([points], float), self.place)[0])

    def moved(self, change: Any, width: float | None = None) -> "Strip":
        """`change` takes the new strip's pixels to this one's, as two rows or three."""
        place = self.place @ np.vstack([change, [0, 0, 1]])[:3]
        return replace(self, place=place, width=max(round(width or self.width), HEIGHT))

    def turned(self) -> "Strip":
        return self.moved([[-1, 0, self.width - 1], [0, -1, ROWS - 1]])

    def between(self, top: float, bottom: float) -> "Strip":
        """The strip whose digits are what lies between two rows of this one."""
        zoom = (bottom - top) / HEIGHT
        return self.moved([[zoom, 0, 0], [0, zoom, top - TOP * zoom]], self.width / zoom)


_LEAD = 50  # Room at either end for digits that were missed.


def cut(photo: Photo, start: complex, end: complex, height: float, tone: Tone) -> Strip:
    """Round the row whose middle runs from `start` to `end`."""
    step = (end - start) / abs(end - start) * height / HEIGHT
    origin = start - step * complex(_LEAD, ROWS / 2)
    place = [[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag], [0, 0, 1]]
    return Strip(photo, np.array(place), round(abs((end - start) / step)) + 2 * _LEAD, tone)


def straighten(strip: Strip) -> Strip:
    """Levelled, fitted to the height of its ink, and with the slant of its digits taken out."""
    ink = strip.ink[:, _LEAD - 4 : 4 - _LEAD]
    slope, profile = _sharpest(ink.T, np.linspace(-0.12, 0.12, 13))
    top, bottom = _onset(profile), ROWS - _onset(profile[::-1])
    slant, _ = _sharpest(ink[top:bottom], np.linspace(-0.44, 0.32, 20))
    level = strip.moved([[1, slant, -slant * ROWS / 2], [slope, 1, -slope * strip.width / 2]])
    return level.between(top, bottom)


def _onset(profile: Array) -> int:
    """The row near TOP where ink begins and then goes on, as that of a label above does not."""
    ink = np.minimum(profile, 1.3 * quantile(profile[TOP + 7 : BOTTOM - 7], 0.5)).tolist()

    def rise(row: int) -> float:
        after = min(ink[row + 1 : row + 12]) + ink[row] + ink[row + 1]
        return float(after - ink[row - 1] - 1.5 * ink[row - 2])

    return max(range(TOP - 8, TOP + 10), key=rise)


def _sharpest(ink: Array, shears: Array) -> tuple[float, Array]:
    """The shear under which the columns have the steepest edges, and their means under it."""
    rows, columns = ink.shape
    ink = cv2.GaussianBlur(np.ascontiguousarray(ink), (3, 1), 0)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    changes = (np.array([[1, shear, -shear * rows / 2], [0, 1, 0]]) for shear in shears)
    sheared = [cv2.warpAffine(ink, change, (columns, rows), flags=flags) for change in changes]
    means = np.mean(sheared, axis=1)
    best = ((means[:, 2:] - means[:, :-2]) ** 2).sum(axis=1).argmax()
    return float(shears[best]), means[best]


def brightness(pixels: Array, tone: Tone) -> Array:
    """One channel, in which segments are brighter than their ground."""
    if tone == "vivid":
        blue, green, red = cv2.split(pixels)
        return cv2.max(cv2.max(blue, green), red)
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    return cv2.bitwise_not(grey) if tone == "dark" else grey


def quantile(values: Any, share: float) -> float:
    """Numpy's own takes ten times as long over so few values."""
    return float(np.sort(values)[int(share * len(values))])


def opened(values: Array, across: int, down: int) -> Array:
    """Without the bright parts that a box of this size does not fit in."""
    return cv2.morphologyEx(values, cv2.MORPH_OPEN, np.ones((down, across), np.uint8))
