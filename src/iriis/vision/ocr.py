"""Reads the text in a picture with PaddleOCR's mobile models, which come with `rapidocr`.

It is slow to load and it blocks.
"""

import math
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from statistics import fmean, median
from typing import Any, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from iriis.vision.layout import arrange
from iriis.vision.rows import Span

CAMERA_SIDE = 640
PAGE_SIDE = 960

_LEGIBLE = 0.6
_SURE = 0.9
_SMALL_PRINT = 16  # The height of a line, in the detector's pixels, below which it misses some.
_LONGEST_LINE = 120  # In heights. The recogniser's memory grows with the square of it.

_Pixels = NDArray[np.uint8]
_Box = NDArray[np.float32]


@dataclass(frozen=True)
class Line:
    """`corners` are in the picture's pixels, clockwise from the top left of the text as read."""

    text: str
    corners: tuple[tuple[float, float], ...]
    confidence: float


class Engine(Protocol):
    """Runs the two models."""

    def find(self, pixels: _Pixels) -> Iterable[_Box]: ...

    def read(self, crop: _Pixels) -> tuple[str, float]: ...


class _Rapid:
    def __init__(self, threads: int) -> None:
        from rapidocr import RapidOCR

        models = files("rapidocr") / "models"
        self._engine = RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.use_cls": False,
                "Global.use_rec": False,
                "Global.use_preprocess_img": False,
                "Global.use_vertical_padding": False,
                "EngineConfig.onnxruntime.intra_op_num_threads": threads,
                # Given a path, it never downloads.
                "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
                "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
                # Lower than the defaults, which lose a lone digit in a table.
                "Det.thresh": 0.2,
                "Det.box_thresh": 0.35,
                "Det.limit_type": "max",
                "Det.limit_side_len": 1 << 16,  # `Ocr.find` scales, with a better filter.
            }
        )

    def find(self, pixels: _Pixels) -> Iterable[_Box]:
        boxes = getattr(self._engine(pixels), "boxes", None)
        return () if boxes is None else boxes

    def read(self, crop: _Pixels) -> tuple[str, float]:
        # One at a time is faster on a CPU than a batch, which is padded to its longest line.
        found = self._engine.recognize_txt([crop])
        return (found.txts[0], float(found.scores[0])) if found.txts else ("", 0)


class Ocr:
    """For one thread at a time. `threads` is how many cores the built-in engine may use."""

    def __init__(self, *, threads: int = 1, engine: Engine | None = None) -> None:
        self._engine = engine or _Rapid(threads)

    def lines(
        self,
        picture: Image.Image,
        *,
        side: int = CAMERA_SIDE,
        band: tuple[float, float] = (0, 1),
        known: Sequence[Line] = (),
    ) -> list[Line]:
        """The legible lines of an upright picture, looked for with its long side at `side`.

        Only between the two shares of its height in `band`, and not where a line is `known`.
        """
        pixels = _pixels(picture)
        top, bottom = int(band[0] * picture.height), math.ceil(band[1] * picture.height)
        found = self.find(pixels[top:bottom], side / max(picture.size))
        boxes = (box + np.array([0, top], np.float32) for box in found)
        lines = (self._read(pixels, box) for box in boxes if not _is_among(box, known))
        return [line for line in lines if line.confidence >= _LEGIBLE]

    def page(self, picture: Image.Image, *, side: int = PAGE_SIDE, seconds: float = 40) -> str:
        """The text of a page that may lie any way up, with a note of what could not be read."""
        deadline = time.monotonic() + seconds
        pixels = _pixels(picture)
        # By area, so that a till roll or a long screenshot is not shrunk to nothing.
        scale = side / math.sqrt(picture.width * picture.height * 4 / 3)
        boxes = self.find(pixels, scale)
        if len(boxes) > 3 and scale < 1:
            heights = sorted(min(_size(box)) for box in boxes)
            if heights[len(heights) // 4] * scale < _SMALL_PRINT:
                boxes = self.find(pixels, scale * 5 / 3)
        boxes = self._turn_upright(pixels, boxes)
        lines = [self._read(pixels, box) for box in boxes if time.monotonic() < deadline]
        legible = [line for line in lines if line.confidence >= _LEGIBLE]
        # Patterns in a photo pass for a character or two.
        parts = [text_of(legible) if any(map(_is_writing, legible)) else ""]
        if unread := sum(_is_long(line.corners) for line in lines if line.confidence < _LEGIBLE):
            parts.append(f"[Lines that are illegible, or in a script that OCR lacks: {unread}.]")
        if late := len(boxes) - len(lines):
            parts.append(f"[Lines left unread after {seconds:g} seconds: {late}.]")
        return "\n".join(filter(None, parts))

    def read(self, crop: NDArray[Any]) -> tuple[str, float]:
        """The text of one upright line, cut out in BGR, and the confidence in it."""
        text, confidence = self._engine.read(crop)
        return text.strip(), confidence if text.strip() else 0

    def find(self, pixels: _Pixels, scale: float) -> list[_Box]:
        """The corners of each line, looked for at this share of the picture's size."""
        size = np.array(pixels.shape[1::-1])
        scaled = np.clip(np.round(size * min(scale, 1) / 32) * 32, 32, 8192).astype(int)
        small = cv2.resize(pixels, scaled.tolist(), interpolation=cv2.INTER_AREA)
        # It misses text that fills the picture to its edges.
        margin = 32 if min(scaled) < 256 else 0
        small = cv2.copyMakeBorder(small, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
        boxes = self._engine.find(np.asarray(small, np.uint8))
        return [((box - margin) * size / scaled).astype(np.float32) for box in boxes]

    def _turn_upright(self, pixels: _Pixels, boxes: list[_Box]) -> list[_Box]:
        sizes = [_size(box) for box in boxes]
        if sum(h for w, h in sizes if h > 2 * w) > sum(w for w, h in sizes if w > 2 * h):
            boxes = [_turn(box, 1) for box in boxes]
        longest = sorted(boxes, key=lambda box: -_size(box)[0])[:3]

        def confidence(quarters: int) -> float:
            crops = (_crop(pixels, _turn(box, quarters)) for box in longest)
            return fmean(self.read(crop[:, : 8 * len(crop)])[1] for crop in crops)

        if boxes and (as_it_is := confidence(0)) < 0.97 and confidence(2) > as_it_is + 0.02:
            return [_turn(box, 2) for box in boxes]
        return boxes

    def _read(self, pixels: _Pixels, box: _Box) -> Line:
        width, height = _size(box)
        readings = []
        for quarters in (1, 3) if height > 2.5 * width else (0,):
            readings.append(self.read(_crop(pixels, _turn(box, quarters))))
            if readings[-1][1] >= _SURE:
                break
        text, confidence = max(readings, key=lambda reading: reading[1])
        return Line(text, tuple((float(x), float(y)) for x, y in box), confidence)


@cache
def page_reader() -> Ocr:
    """The engine of a process that reads documents."""
    return Ocr(threads=min(4, max(1, (os.cpu_count() or 1) // 2)))


def text_of(lines: list[Line]) -> str:
    """In reading order, however the page is turned or skewed."""
    if not lines:
        return ""
    boxes = np.array([[complex(*corner) for corner in line.corners] for line in lines])
    tops = sorted(boxes[:, 1] - boxes[:, 0], key=abs)[len(lines) // 2 :]
    boxes *= np.exp(-1j * (np.angle(tops[-1]) + median(np.angle(np.array(tops) / tops[-1]))))
    spans = []
    for line, box in zip(lines, boxes, strict=True):
        middle, width, height = box.mean(), abs(box[1] - box[0]), abs(box[3] - box[0])
        # The detector pads what it finds.
        across, down = (width - 0.2 * min(width, height)) / 2, 0.45 * height
        x, y = middle.real, middle.imag
        spans.append(Span(line.text, x - across, y - down, x + across, y + down))
    return arrange(spans)


def _pixels(picture: Image.Image) -> _Pixels:
    return np.ascontiguousarray(np.asarray(picture.convert("RGB"))[:, :, ::-1])


def _size(box: _Box) -> tuple[float, float]:
    return max(math.dist(box[0], box[1]), 1), max(math.dist(box[0], box[3]), 1)


def _is_among(box: _Box, lines: Sequence[Line]) -> bool:
    middle = box.mean(axis=0).tolist()
    outlines = (np.array(line.corners, np.float32) for line in lines)
    return any(cv2.pointPolygonTest(outline, middle, False) >= 0 for outline in outlines)


def _is_writing(line: Line) -> bool:
    return sum(map(str.isalnum, line.text)) >= (1 if line.confidence >= _SURE else 4)


def _is_long(corners: tuple[tuple[float, float], ...]) -> bool:
    width, height = _size(np.array(corners, np.float32))
    return width > 4 * height


def _turn(box: _Box, quarters: int) -> _Box:
    return np.roll(box, -quarters, axis=0)


def _crop(pixels: _Pixels, box: _Box) -> _Pixels:
    width, height = map(round, _size(box))
    width = min(width, _LONGEST_LINE * height)
    upright = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    transform = cv2.getPerspectiveTransform(box, upright)
    crop = cv2.warpPerspective(
        pixels, transform, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(crop, np.uint8)
