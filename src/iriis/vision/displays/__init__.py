"""Reads the digits of a seven-segment display."""

from collections.abc import Sequence

from PIL import Image

from iriis.core.sight import Writing
from iriis.vision.displays.finding import Place, places
from iriis.vision.displays.fitting import Row, fit_row, refit
from iriis.vision.displays.reading import read_row
from iriis.vision.displays.strips import Photo, cut, straighten
from iriis.vision.displays.turning import ways_up
from iriis.vision.ocr import Line, Ocr

_PLACES = 8
_READINGS = 3


def read_digits(picture: Image.Image, ocr: Ocr, lines: Sequence[Line]) -> Writing | None:
    """None if there is no display, or no telling. `lines` is what `ocr` has read of the picture."""
    if min(picture.size) < 12:
        return None
    photo = Photo(picture)
    rows = [row for place in places(photo, lines)[:_PLACES] if (row := _row_at(photo, place))]
    rows = sorted(filter(_is_display, rows), key=_prominence, reverse=True)
    for row in rows[:_READINGS]:
        # A lesser row of the same panel is no answer for the main one.
        if row.strip.scale > 0.75 * rows[0].strip.scale:
            for way in ways_up(row, ocr, lines):
                if _is_display(way) and (writing := read_row(way, ocr, lines)):
                    return writing
    return None


def _row_at(photo: Photo, place: Place) -> Row | None:
    row = fit_row(straighten(cut(photo, place.start, place.end, place.height, place.tone)))
    for least in (0.48, 0.66, 0.72):
        if not row or row.fit < least or _is_print(row) or not (better := refit(row)):
            break
        settled, row = better.text == row.text, better
        if settled:
            break
    return row


def _is_print(row: Row) -> bool:
    return row.unlike_print < (0 if row.jointed < 0.2 else -0.1)


def _is_display(row: Row) -> bool:
    """The fewer the characters that could tell segments from print, the better they must do it."""
    telling = len(row.text.replace("1", "").replace("L", ""))
    if not telling:
        return len(row.cells) > 1 and row.fit > 0.9 and row.jointed > 0.2
    # A box passes for a lone 0, and a word in square capitals for a row.
    doubtful = row.text not in "25" if len(row.cells) == 1 else set(row.text) & set("HPU")
    if doubtful and row.jointed < 0.25:
        return False
    # Small print blurs into a good fit.
    fit = min(row.fit, 0.95 if row.strip.scale > 1.2 else 0.9)
    evidence = fit - 0.85 + min(row.unlike_print, 0.15) + 0.24 * min(max(row.jointed, 0), 0.6)
    return row.fit > 0.72 and evidence > 0.08 + 0.14 / telling


def _prominence(row: Row) -> float:
    return float(row.strip.scale * row.fit**2 * (len(row.cells) - 0.5 * row.text.count("1")) ** 0.6)
