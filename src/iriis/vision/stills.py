"""Jobs for a child process, which turn video into the pictures that a review shows a model."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import JsonValue

from iriis.core.errors import FileError
from iriis.core.sampling import spread
from iriis.vision.clips import Frame, contact_sheet, sample, stamps
from iriis.vision.pictures import as_jpeg, open_picture, upright

_MOST_FRAMES = 12
_ON_A_SHEET = 9
_SIDE = 640


def of_clip(path: str) -> Iterator[JsonValue]:
    """None is progress."""
    frames = []
    for frame in sample(Path(path), _MOST_FRAMES, side=_SIDE):
        frames += [frame] if frame else []
        yield None
    yield _stills(frames)


def of_pictures(folder: str, seconds: list[float]) -> Iterator[JsonValue]:
    """`folder` has each picture under its place in `seconds`. Damaged ones are passed over."""
    frames = []
    for number, time in enumerate(seconds):
        with suppress(FileError), open_picture(Path(folder) / str(number)) as image:
            image.draft(None, (_SIDE, _SIDE))
            picture = upright(image)
            picture.thumbnail((_SIDE, _SIDE))
            frames.append(Frame(time, picture))
    yield _stills(spread(frames, _MOST_FRAMES))


def _stills(frames: list[Frame]) -> JsonValue:
    if not frames:
        raise FileError("It has no frame that can be decoded. Record or send it again.")
    return {
        "frames": [
            {"stamp": stamp, "jpeg": _text(as_jpeg(frame.picture, side=_SIDE))}
            for stamp, frame in zip(stamps(frames), frames, strict=True)
        ],
        "sheet": _text(as_jpeg(contact_sheet(few := spread(frames, _ON_A_SHEET)))),
        "on_sheet": [*stamps(few)],
        "seconds": frames[-1].seconds,
    }


def _text(jpeg: bytes) -> str:
    return base64.b64encode(jpeg).decode()
