"""Reads an analogue dial by the geometry of its needle."""

from PIL import Image

from iriis.core.sight import Dial, Scale
from iriis.vision.ocr import Ocr


def read_dial(picture: Image.Image, ocr: Ocr, scale: Scale | None = None) -> Dial | None:
    """None if there is no dial, or no telling. Without `scale`, the face's numbers give it."""
    raise NotImplementedError
