"""What was uploaded: a zip, JSON or a note, told apart by content."""

import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from io import TextIOWrapper
from pathlib import PurePosixPath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from iriis.core.encodings import encoding_of, is_text
from iriis.core.files import IMPORTED_SUFFIXES, is_hidden
from iriis.memory.importing.report import UnreadableError

LARGEST_NOTE = 1_000_000
LARGEST_CONVERSATION = 64_000_000
LARGEST_UNPACKED = 2_000_000_000
MOST_UNPACKED_FILES = 20_000

_HEAD = 4096
_CHUNK = 1 << 20
_JSON = re.compile(r'\s*(?:\[\s*(?:\{|null\b|\]\s*\Z|\Z)|\{\s*["}])')
_OTHER_TEXT = re.compile(r"\s*(?:<!doctype|<html|<\?xml|%PDF-|\{\\rtf)", re.I)
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19]")
_NOT_TEXT = "It is not plain text, Markdown or a ChatGPT export. Save it as text."
_DAMAGED = "The zip is damaged or cut short. Download it, or make it, again."
_BAD_JSON = "Its JSON is damaged or cut short. Download the export again."


@dataclass(frozen=True)
class File:
    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]

    @contextmanager
    def _reading(self) -> Iterator[IO[bytes]]:
        try:
            with self.open() as stream:
                stream.seek(0)
                yield stream
        except (BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError):
            raise UnreadableError(_DAMAGED) from None

    def head(self, size: int = _HEAD) -> bytes:
        with self._reading() as stream:
            return stream.read(size)

    def is_json(self) -> bool:
        head = self.head()
        return bool(_JSON.match(head.decode(json.detect_encoding(head), "replace")))

    def text(self) -> str:
        data = self.head(LARGEST_NOTE + 1)
        text = _decoded(data[:LARGEST_NOTE])
        if text is None or _OTHER_TEXT.match(text) or _CONTROLS.search(text):
            raise UnreadableError(_NOT_TEXT)
        if all(key in text for key in ('"mapping":', '"author":', '"content_type":')):
            raise UnreadableError(_BAD_JSON)  # An export with something in front of it.
        if len(data) > LARGEST_NOTE:
            raise UnreadableError(f"A note may be {LARGEST_NOTE // 1_000_000} MB. Split it.")
        return "\n".join(text.lstrip("\ufeff").rstrip("\x1a").splitlines())

    def json_values(self) -> Iterator[Any]:
        """The elements of its array, or its one object. Only one is in memory at a time."""
        encoding = json.detect_encoding(self.head())
        with self._reading() as stream:
            text = TextIOWrapper(stream, encoding, "replace")
            try:
                yield from _values(text)
            finally:
                text.detach()  # Else it would close the upload, which is read again.


def uploaded(name: str, stream: IO[bytes]) -> File:
    return File(name, lambda: nullcontext(stream))


def unpack(stream: IO[bytes]) -> tuple[list[File], list[str]]:
    """The files of a zip that may be notes or conversations, and the names of the others.

    Nothing is written to disk, and no file gives more than the size that it declares.
    """
    try:
        archive = ZipFile(stream)
    except (BadZipFile, NotImplementedError, ValueError):
        raise UnreadableError(_DAMAGED) from None
    wanted: list[ZipInfo] = []
    others = []
    for each in archive.infolist():
        path = PurePosixPath(_name_of(each))
        if each.is_dir() or is_hidden(path):
            continue
        if path.suffix.lower() in IMPORTED_SUFFIXES:
            wanted.append(each)
        else:
            others.append(each.filename)
    if any(each.flag_bits & 1 for each in wanted):
        raise UnreadableError("The zip has a password. Unpack it, and import what it holds.")
    # The other methods expand a block whole, however large it turns out.
    if any(each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in wanted):
        raise UnreadableError("The zip is packed in an unusual way. Unpack it first.")
    if len(wanted) > MOST_UNPACKED_FILES or sum(e.file_size for e in wanted) > LARGEST_UNPACKED:
        raise UnreadableError(
            f"The zip holds over {LARGEST_UNPACKED // 10**9} GB of text, or over "
            f"{MOST_UNPACKED_FILES:,} text files. Unpack it, and import a part at a time."
        )
    return [File(_name_of(each), partial(archive.open, each)) for each in wanted], others


def _name_of(member: ZipInfo) -> str:
    return member.filename.replace("\\", "/")  # As some of Windows's programs write it.


def _decoded(data: bytes) -> str | None:
    return data.decode(encoding_of([data]), "replace") if is_text(data) else None


def _values(text: IO[str]) -> Iterator[Any]:
    decode = json.JSONDecoder(strict=False).raw_decode
    buffer = text.read(_CHUNK).lstrip()
    in_array = buffer.startswith("[")
    place = int(in_array)
    while True:
        if gap := _BETWEEN_VALUES.match(buffer, place):
            place = gap.end()
        if in_array and buffer.startswith("]", place):
            return
        try:
            value, place = decode(buffer, place)
        except (ValueError, RecursionError):
            buffer, place = buffer[place:], 0
            if len(buffer) > LARGEST_CONVERSATION:
                raise UnreadableError(
                    f"Its JSON is damaged, or one conversation is over "
                    f"{LARGEST_CONVERSATION // 1_000_000} MB. Download the export again."
                ) from None
            if more := text.read(max(_CHUNK, len(buffer))):
                buffer += more
            elif in_array or buffer:
                raise UnreadableError(_BAD_JSON) from None
            else:
                return
        else:
            yield value
