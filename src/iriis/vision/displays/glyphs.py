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
SHAPES = _JOINTS * np.array(
    [[bool(set(cell) & set(entry[1:])) for cell in _CELLS] for entry in _LIT.split()]
)


def row_heights(stroke: int) -> list[int]:
    upper = (HEIGHT - 3 * stroke) // 2
    return [stroke, upper, stroke, HEIGHT - 3 * stroke - upper, stroke]


def drawn(shape: int, width: int, stroke: int) -> Array:
    cells = SHAPES[shape].reshape(5, 3).repeat(row_heights(stroke), axis=0)
    return np.asarray(cells.repeat([stroke, width - 2 * stroke, stroke], axis=1))


def likeness(shapes: Array, ink: Array) -> float:
    """The best correlation of some shapes with ink of the same size."""
    a, b = shapes.reshape(-1, ink.size), ink.ravel()
    a, b = a - a.mean(axis=1, keepdims=True), b - b.mean()
    return float((a @ b / (np.linalg.norm(a, axis=1) * np.linalg.norm(b) + 1e-6)).max())


def softened(shape: Array) -> Array:
    return cv2.GaussianBlur(shape, (5, 5), 0.9, borderType=cv2.BORDER_CONSTANT)


@cache
def printed(width: int) -> Array:
    """Digits and capitals in three weights of a plain typeface, stretched to one size."""
    size = (width, HEIGHT)
    return np.array([softened(cv2.resize(s, size, interpolation=cv2.INTER_AREA)) for s in _type()])


@cache
def _type() -> list[Array]:
    font, shapes = ImageFont.load_default(64), []
    for character in string.digits + "BCDGOQRSZaegos":
        for weight in (0, 1, 3):
            page = Image.new("L", (96, 96))
            ImageDraw.Draw(page).text((8, 8), character, 255, font, stroke_width=weight)
            shapes.append(np.asarray(page.crop(page.getbbox()), np.float32) / 255)
    return shapes
