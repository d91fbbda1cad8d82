"""The process that sees every frame: it detects objects, and checks what else still holds."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path

from iriis.core.errors import FileError, IriisError, describe
from iriis.core.text import shorten
from iriis.embedded.resident_child import Packet, serve
from iriis.vision.change import compare, decode
from iriis.vision.findings import FINDINGS, Findings
from iriis.vision.pictures import as_jpeg
from iriis.vision.priority import give_way
from iriis.vision.requests import Part, Request
from iriis.vision.yolo import Yolo

SNAPSHOT_SIDE = 640
_NICENESS = 5  # Chat comes first.

_detector = lru_cache(maxsize=1)(Yolo)


def answer(packet: Packet) -> Iterator[Packet]:
    request = Request.unpack(packet)
    if request.job == "load":
        _load(Path(request.file or ""))
        return
    try:
        picture = decode(request.jpeg)
    except FileError as error:
        raise FileError(f"the frame was left out. {error}") from None
    earlier = {note.jpeg for note in request.notes.values()}
    changes = {jpeg: compare(jpeg, request.jpeg) for jpeg in earlier}
    found = Findings()
    current: set[Part] = set()
    for part, note in request.notes.items():
        change = changes[note.jpeg]
        held = getattr(FINDINGS.validate_python(note.findings).carried(change, picture.size), part)
        found = replace(found, **{part: held})
        if not change.anywhere or (part == "dial" and held):
            current.add(part)
    detected = problem = None
    if request.file and "detections" not in current:
        try:
            detected = Findings(_detector(Path(request.file)).detect(picture))
            found = replace(found, detections=detected.detections)
        except Exception as error:
            problem = f"The detector failed ({type(error).__name__}). `iriis doctor` checks it."
    yield Packet(
        {
            "percept": asdict(found.percept(picture.size)),
            "current": sorted(current),
            "detected": detected and asdict(detected),
            "problem": problem,
        },
        as_jpeg(picture, side=SNAPSHOT_SIDE) if request.job == "snapshot" else b"",
    )


def _load(graph: Path) -> None:
    try:
        _detector(graph)
    except Exception as error:
        raise IriisError(shorten(" ".join(describe(error).split()), 300)) from None


if __name__ == "__main__":
    give_way(_NICENESS)
    serve(lambda: answer)
