"""Finds objects with a YOLO model in ONNX form. It blocks."""

import ast
import json
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray
from PIL import Image

from iriis.core.errors import IriisError
from iriis.core.sight import Detection

SIDE = 320
LEAST_CONFIDENCE = 0.35
MOST_OVERLAP = 0.6
MOST_DETECTIONS = 30

_STRIDE = 32
_PADDING = 114  # The grey that these models are trained with.

_Floats = NDArray[np.float32]


class Yolo:
    """A model with a fixed input size is run at that size, and any other at `SIDE`."""

    def __init__(self, graph: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._input, *others = self._session.get_inputs()
        if others or len(self._input.shape) != 4:
            raise IriisError("it does not take one picture, as a YOLO detector does")
        metadata = self._session.get_modelmeta().custom_metadata_map
        if (task := metadata.get("task", "detect")) != "detect":
            raise IriisError(f"it is a model for the task “{task}”, not for detection")
        self._names = _names(metadata.get("names"), graph.with_name("config.json"))
        self.detect(Image.new("RGB", (SIDE, SIDE)))  # Some faults only show in use.

    def detect(self, picture: Image.Image) -> tuple[Detection, ...]:
        """The surest first."""
        canvas, origin, size = self._letterbox(picture)
        kind = np.float16 if "float16" in self._input.type else np.float32
        batch = (canvas.transpose(2, 0, 1)[None] / np.float32(255)).astype(kind)
        output = self._session.run(None, {self._input.name: batch})[0]
        rows = _rows(np.asarray(output, np.float32), len(self._names))
        boxes = np.clip((rows[:, :4].reshape(-1, 2, 2) - origin) / size, 0, 1).reshape(-1, 4)
        return tuple(
            Detection(self._names.get(int(label), f"class {label:.0f}"), score, (x, y, right, low))
            for (x, y, right, low), (score, label) in zip(
                boxes.tolist(), rows[:, 4:].tolist(), strict=True
            )
            if right > x and low > y
        )

    def _letterbox(
        self, picture: Image.Image
    ) -> tuple[NDArray[np.uint8], tuple[int, int], tuple[int, int]]:
        """The model's input, with the place and size of the picture in it."""
        fixed = [side if isinstance(side, int) else 0 for side in self._input.shape[2:]]
        scale = min((fixed[0] or SIDE) / picture.height, (fixed[1] or SIDE) / picture.width)
        width, height = (max(1, round(side * scale)) for side in picture.size)
        down, across = fixed[0] or height + -height % _STRIDE, fixed[1] or width + -width % _STRIDE
        left, top = (across - width) // 2, (down - height) // 2
        canvas = np.full((down, across, 3), _PADDING, np.uint8)
        small = cv2.resize(np.asarray(picture), (width, height))
        canvas[top : top + height, left : left + width] = small
        return canvas, (left, top), (width, height)


def _names(metadata: str | None, config: Path) -> dict[int, str]:
    with suppress(OSError, ValueError, SyntaxError, KeyError, TypeError):
        names = (
            ast.literal_eval(metadata) if metadata else json.loads(config.read_bytes())["id2label"]
        )
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return {int(number): str(name) for number, name in pairs}
    return {}


def _rows(output: _Floats, classes: int) -> _Floats:
    """Left, top, right, bottom, confidence and class, from any of the three layouts."""
    if output.ndim != 3 or min(output.shape[1:]) < 5:
        raise IriisError(f"its output has the shape {output.shape}, which is no YOLO detector's")
    table = np.nan_to_num(output[0], posinf=0, neginf=0)
    height, width = table.shape
    if width == 6 and np.all(table[:, 5] % 1 == 0) and height <= 1000:
        # YOLOv10 and 26 choose their own boxes. A one-class YOLOv5 has more rows, and fractions.
        rows: _Floats = table[table[:, 4] >= LEAST_CONFIDENCE]
        return rows[np.argsort(-rows[:, 4], kind="stable")[:MOST_DETECTIONS]]
    if height == classes + 4 if classes else height < width:  # YOLOv8 and 11: a column for a box.
        return _best(table[:4].T, table[4:].T)
    if width == classes + 5 or (not classes and width > 5):  # YOLOv5: a row, with objectness.
        return _best(table[:, :4], table[:, 5:] * table[:, 4:5])
    raise IriisError(f"its output has the shape {output.shape}, which does not fit its class names")


def _best(boxes: _Floats, scores: _Floats) -> _Floats:
    """Of boxes, given by centre and size, that overlap and share a class, only the surest."""
    likely = scores.max(axis=1) >= LEAST_CONFIDENCE
    boxes, labels, scores = boxes[likely], scores[likely].argmax(axis=1), scores[likely].max(axis=1)
    corners, sizes = boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, 2:]
    kept = cv2.dnn.NMSBoxesBatched(
        np.hstack([corners, sizes]).tolist(), scores.tolist(), labels.tolist(), 0, MOST_OVERLAP
    )
    rows = np.column_stack([corners, corners + sizes, scores, labels]).astype(np.float32)
    return rows[list(kept[:MOST_DETECTIONS])]
