"""The shapes of segment characters, and of printed ones to tell them from."""

import string
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from iriis.vision.displays.strips import HEIGHT, Array

# Segments go clockwise from a at the top, with g in the middle. Letters are here so that a unit,
# or a digit upside down, is not taken for the nearest digit.
_LIT = (
    "0abcdef 1bc 2abdeg 3abcdg 4bcfg 5acdfg 6acdefg 6cdefg 7abc 7abcf 8abcdefg 9abcdfg 9abcfg "
    "Cadef Eadefg Faefg Hbcefg Ldef Lcdef Pabefg Aabcefg hcefg Ubcdef"
)
# A character is five rows of three cells, and each cell is lit by any of these segments.
_CELLS = ("af", "a", "ab", "f", "", "b", "feg", "g", "bcg", "e", "", "c", "ed", "d", "cd")
_JOINTS = np.array([0.6, 1, 0.6, 1, 0, 1, 0.75, 1, 0.75, 1, 0, 1, 0.6, 1, 0.6], np.float32)

CHARACTERS = [entry[0] for entry in _LIT.split()]
SEGMENTS = np.array([[name in entry[1:] for name in "abcdefg"] for entry in _LIT.split()])
SHAPES = _JOINTS * np.array(
    [[bool(set(cell) & set(entry[1:])) for cell in _CELLS] for entry in _LIT.split()]
)


def row_heights(stroke: int) -> list[int]:
    upper = (HEIGHT - 3 * stroke) // 2
    return [stroke, upper, stroke, HEIGHT - 3 * stroke - upper, stroke]


def drawn(shape: int, width: int, stroke: int) -> Array:
    cells = SHAPES[shape].reshape(5, 3).repeat(row_heights(stroke), axis=0)
    return np.asarray(cells.repeat([stroke, width - 2 * stroke, stroke], axis=1))


def likeness(shape: Array, ink: Array) -> float:
    """Their correlation."""
    return float(_standard(shape.ravel()) @ _standard(ink.ravel()))


def likeness_to_print(ink: Array) -> float:
    """The same, for the best printed character. `ink` is one character with a margin of 2."""
    return float((_printed(ink.shape[1] - 4) @ _standard(ink.ravel())).max())


def _standard(values: Array) -> Array:
    centred = values - values.mean(axis=-1, keepdims=True)
    return np.asarray(centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-6))


def softened(shape: Array) -> Array:
    return cv2.GaussianBlur(shape, (5, 5), 0.9, borderType=cv2.BORDER_CONSTANT)


@cache
def _printed(width: int) -> Array:
    """Digits and round letters in a plain typeface, of about this width, with a margin of 2."""
    shapes = []
    for across, down in ((0, 0), (1, 1), (2, 1)):
        for glyph in _type():
            size = (width + 2 * across, HEIGHT + 2 * down)
            shape = cv2.resize(glyph, size, interpolation=cv2.INTER_AREA)
            margins = 2 - down, 2 - down, 2 - across, 2 - across
            shapes.append(softened(cv2.copyMakeBorder(shape, *margins, cv2.BORDER_CONSTANT)))
    return _standard(np.array(shapes).reshape(len(shapes), -1))


@cache
def _type() -> list[Array]:
    font, shapes = ImageFont.load_default(64), []
    for character in string.digits + "BDGOS":
        for weight in (0, 1, 2, 4):
            page = Image.new("L", (96, 96))
            ImageDraw.Draw(page).text((8, 8), character, 255, font, stroke_width=weight)
            shapes.append(np.asarray(page.crop(page.getbbox()), np.float32) / 255)
    return shapes
