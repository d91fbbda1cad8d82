"""The process that reads: text, the digits of a display, and a dial."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from iriis.core.errors import FileError
from iriis.embedded.resident_child import Handler, Packet, serve
from iriis.vision.change import compare, decode
from iriis.vision.dials import read_dial
from iriis.vision.displays import read_digits
from iriis.vision.findings import FINDINGS, Findings
from iriis.vision.ocr import CAMERA_SIDE, PAGE_SIDE, Line, Ocr, text_of
from iriis.vision.paddle import Paddle
from iriis.vision.pictures import as_jpeg, open_picture, upright
from iriis.vision.priority import give_way
from iriis.vision.requests import Part, Request

_NICENESS = 10  # Below chat, and below the detector.
_MARGIN = 0.05


class Reader:
    def __init__(self, ocr: Ocr) -> None:
        self._ocr = ocr

    def answer(self, packet: Packet) -> Iterator[Packet]:
        """For a frame, each part as soon as it is read."""
        request = Request.unpack(packet)
        if request.job == "still":
            yield self._still(request)
            return
        picture = decode(request.jpeg)
        if request.job == "dial":
            yield _note("dial", *_tried("dial", read_dial, picture, self._ocr, request.scale))
            return
        lines, problem = _tried("text", self._lines, request)
        yield _note("lines", lines or (), problem)
        yield _note("digits", *_tried("display", read_digits, picture, self._ocr, lines or ()))

    def _lines(self, request: Request) -> tuple[Line, ...]:
        picture = decode(request.jpeg)
        if not (note := request.notes.get("lines")):
            return tuple(self._ocr.lines(picture))
        change = compare(note.jpeg, request.jpeg)
        kept: list[Line] = []
        rows = list(change.rows)
        for line in FINDINGS.validate_python(note.findings).lines:
            if held := Findings(lines=(line,)).carried(change, picture.size).lines:
                kept += held
            else:  # All of a line is read again, though only a part of it changed.
                places = [(x / picture.width, y / picture.height) for x, y in line.corners]
                rows += change.follow(places)[:, 1].tolist()
        if not change.anywhere:
            return tuple(kept)
        band = max(0, min(rows) - _MARGIN), min(1, max(rows) + _MARGIN)
        return (*kept, *self._ocr.lines(picture, band=band, known=kept))

    def _still(self, request: Request) -> Packet:
        """With a small copy for the detector."""
        try:
            with open_picture(Path(request.file or "")) as image:
                picture = upright(image)
        except FileError as error:
            return Packet({"refused": str(error)})
        lines, no_text = _tried("text", self._ocr.lines, picture)
        digits, no_digits = _tried("display", read_digits, picture, self._ocr, lines or ())
        dial, no_dial = _tried("dial", read_dial, picture, self._ocr, request.scale)
        if not no_text and max(picture.size) > PAGE_SIDE:  # It may hold smaller print.
            lines = self._ocr.lines(picture, side=PAGE_SIDE)
        return Packet(
            {
                "percept": asdict(Findings(digits=digits, dial=dial).percept(picture.size)),
                "text": text_of(lines or []),
                "problems": [no_text, no_digits, no_dial],
            },
            as_jpeg(picture, side=CAMERA_SIDE),
        )


def _tried(name: str, read: Callable[..., Any], *arguments: object) -> tuple[Any, str | None]:
    try:
        return read(*arguments), None
    except Exception as error:  # Its text might quote the picture.
        return None, f"The {name} reader failed on this picture ({type(error).__name__})."


def _note(part: Part, found: Any, problem: str | None) -> Packet:
    return Packet([part, asdict(Findings(**{part: found})), problem])


def _load() -> Handler:
    give_way(_NICENESS)
    return Reader(Ocr(engine=Paddle() if sys.argv[1] == "paddleocr" else None)).answer


if __name__ == "__main__":
    serve(_load)
