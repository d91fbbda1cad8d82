"""A reader for each kind of file. They run only in the child process."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from iriis.core.errors import FileError
from iriis.files.kinds import media_type_of, reader_of
from iriis.files.pieces import Picture, Sound, Source, Text

_KNOWN = "PDF, Word, Excel, PowerPoint, HTML, CSV, text, pictures, sound and video"


def read(path: str, name: str, scratch: str, cache: str) -> Iterator[tuple[str, str]]:
    """Each piece as its kind, and its text or path."""
    media_type = media_type_of(Path(path), name)  # A tool may have given its file any type.
    if not (reader := reader_of(media_type)):
        raise FileError(f"Its kind, {media_type}, is not one that Iriis reads: {_KNOWN}.")
    source = Source(Path(path), name, media_type, Path(scratch), Path(cache))
    for piece in import_module(f"{__name__}.{reader}").read(source):
        match piece:
            case Text():
                yield "text", piece.text
            case Picture():
                yield "picture", str(piece.path)
            case Sound():
                yield "sound", str(piece.path)
