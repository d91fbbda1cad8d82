"""Two ways to find print on a face. Each gives boxes, as their four corners."""

import cv2
import numpy as np

from iriis.vision.dials.face import Face
from iriis.vision.dials.geometry import Array, ray, turn
from iriis.vision.ocr import Ocr

_REACH = 1.75
_PIXELS = 170  # To the radius.


def inked_places(face: Face, needle: float) -> list[Array]:
    """Clusters of marks the size of digits. It finds lone ones, which the detector misses."""
    axis = np.arange(-_REACH, _REACH, 1 / _PIXELS)
    grid = axis + 1j * axis[:, None]
    ink = cv2.GaussianBlur(face.ink(grid, (15, 15)), (3, 3), 0)
    # Against the strongest ink nearby, so that glare and shadow do not matter.
    strongest = cv2.dilate(ink, np.ones((11, 11), np.uint8))
    floor = 2.2 * np.median(ink[np.abs(grid) < 1]) + 3
    marked = (ink > 0.5 * strongest) & (ink > floor)
    band = face.tick_length / 2
    along = grid / ray(needle)
    marked &= (np.abs(np.abs(grid) - 1) > band) & ((np.abs(along.imag) > 0.02) | (along.real < 0))

    glyphs = np.zeros(ink.shape, np.uint8)
    clusters = glyphs.copy()
    for contour in cv2.findContours(marked.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        points = grid[contour[:, 0, 1], contour[:, 0, 0]]
        radial = points / points.mean() * abs(points.mean())
        length, width = np.ptp(radial.real), np.ptp(radial.imag)
        is_tick = width < 0.045 and np.abs(np.abs(points) - 1).min() < band + 0.035
        size = max(length, width)
        if 0.055 < size < 0.55 and not is_tick and (length > 0.035 or width < 0.25):
            cv2.drawContours(glyphs, [contour], 0, 1)
            cv2.drawContours(clusters, [contour], 0, 1, round(0.45 * min(size, 0.13) * _PIXELS))
        elif size < 0.035 and not is_tick:  # A decimal point joins its digits.
            cv2.drawContours(clusters, [contour], 0, 1, 3)
    labels = cv2.connectedComponents(clusters)[1][glyphs > 0]
    pixels = np.argwhere(glyphs)[:, ::-1]
    boxes = []
    for label in np.unique(labels):
        middle, size, angle = cv2.minAreaRect(pixels[labels == label].astype(np.float32))
        if max(size) > 0.06 * _PIXELS and 2 < min(size) < 0.3 * _PIXELS:
            margin = 0.45 * min(max(size), 0.12 * _PIXELS)
            corners = cv2.boxPoints((middle, (size[0] + margin, size[1] + margin), angle))
            boxes.append(corners @ [1, 1j] / _PIXELS - _REACH * (1 + 1j))
    return _likeliest_first(face, boxes)


def detected_places(face: Face, ocr: Ocr) -> list[Array]:
    """What the text detector finds. It copes with print that touches other marks."""
    start, sweep = face.arc
    outline = ray(start + np.linspace(-40, sweep + 40, 40)) * np.array([[0.3], [1.65]])
    corner = complex(outline.real.min(), outline.imag.min())
    pixel = max(np.ptp(outline.real), np.ptp(outline.imag)) / 576
    columns, rows = (np.arange(0, np.ptp(part), pixel) for part in (outline.real, outline.imag))
    flat = face.at(corner + columns + 1j * rows[:, None])
    return _likeliest_first(face, [corner + box @ [1, 1j] * pixel for box in ocr.find(flat, 1)])


def _likeliest_first(face: Face, boxes: list[Array]) -> list[Array]:
    start, sweep = face.arc

    def doubt(box: Array) -> float:
        off_arc = abs(turn(np.angle(box.mean(), deg=True) - start - sweep / 2)) > sweep / 2 + 15
        small = max(0, 0.2 - abs(box[2] - box[0]))
        return float(abs(abs(abs(box.mean()) - 0.97) - 0.22) + 0.15 * off_arc + 4 * small)

    near = (box for box in boxes if 0.15 < abs(box.mean()) < 1.7 and abs(box[2] - box[0]) < 0.9)
    return sorted(near, key=doubt)
