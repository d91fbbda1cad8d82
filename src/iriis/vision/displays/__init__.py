"""Reads the digits of a seven-segment display."""

from collections.abc import Sequence

from PIL import Image

from iriis.core.sight import Writing
from iriis.vision.ocr import Line, Ocr


def read_digits(picture: Image.Image, ocr: Ocr, lines: Sequence[Line]) -> Writing | None:
    """None if there is no display, or no telling. `lines` is what `ocr` has read of the picture."""
    raise NotImplementedError
