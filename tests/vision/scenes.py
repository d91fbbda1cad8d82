"""Camera frames and tiny detectors, made in code."""

import io
import math
from functools import cache

import cv2
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from PIL import Image, ImageDraw, ImageFont

SIZE = (640, 480)
PIVOT, NEEDLE = (480, 230), 90


@cache
def _wall():
    blotches = np.random.default_rng(1).integers(170, 230, (12, 16, 3), np.uint8)
    return Image.fromarray(blotches).resize(SIZE, Image.Resampling.BICUBIC)


def scene(level="Level 13", *, needle=40, print_size=30, ink="black"):
    """Two lines of text, and a dial with no numbers."""
    picture = _wall().copy()
    draw = ImageDraw.Draw(picture)
    draw.text((60, 50), "Boiler room", "black", ImageFont.load_default(30))
    draw.text((60, 390), level, ink, ImageFont.load_default(print_size))
    draw.circle(PIVOT, 105, "white", "black", 4)
    for degrees in range(0, 360, 30):
        draw.line([at(degrees, 92), at(degrees, 103)], "black", 2)
    draw.line([PIVOT, at(needle, NEEDLE)], "red", 3)
    return picture


def at(degrees, radius):
    angle = math.radians(degrees)
    return PIVOT[0] + radius * math.sin(angle), PIVOT[1] - radius * math.cos(angle)


def filmed(picture, *, shift=(0, 0), turn=0, zoom=1, gain=1, blur=0, seed=0):
    """As a hand-held camera sends it, with its noise."""
    motion = cv2.getRotationMatrix2D((picture.width / 2, picture.height / 2), turn, zoom)
    motion[:, 2] += shift
    pixels = cv2.warpAffine(
        np.asarray(picture),
        motion,
        picture.size,
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    pixels = cv2.GaussianBlur(pixels, (0, 0), math.hypot(0.6, blur))
    noise = np.random.default_rng(seed).standard_normal((*pixels.shape[:2], 1), np.float32) * 3
    noisy = Image.fromarray(np.clip(pixels * np.float32(gain) + noise, 0, 255).astype(np.uint8))
    noisy.save(jpeg := io.BytesIO(), "JPEG", quality=70)
    return jpeg.getvalue()


def detector(path, table, *, shape=("height", "width"), **metadata):
    """A graph that answers every picture with `table`."""
    graph = helper.make_graph(
        [helper.make_node("Identity", ["table"], ["output0"])],
        "detector",
        [helper.make_tensor_value_info("images", TensorProto.FLOAT, [1, 3, *shape])],
        [helper.make_tensor_value_info("output0", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.array([table], np.float32), "table")],
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
    onnx.save(model, path)
    return path


def cup_detector(path):
    """It sees a cup in the middle of the top half of a 4:3 picture."""
    return detector(path, [[80, 8, 240, 128, 0.9, 0]] + [[0] * 6] * 9, names={0: "cup"})
