"""Reading the owner's text files, and writing private ones."""

import codecs
import os
import re
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO

from iriis.core.errors import SettingsError

# What an import reads of a folder or a zip.
IMPORTED_SUFFIXES = ("", ".md", ".markdown", ".mdown", ".txt", ".text", ".json")

_LONGEST_NAME = 200  # Bytes. Most disks allow 255.


def is_hidden(path: PurePath) -> bool:
    """Whether it is a program's own file, such as a note app's settings or its bin."""
    return any(part.startswith(".") or part == "__MACOSX" for part in path.parts)


def plain_name(name: str) -> str:
    """A file's name without its folders, and safe in a header, a line of text or a folder."""
    name = unicodedata.normalize("NFC", re.split(r"[/\\]", name)[-1])
    kept = (c if unicodedata.category(c)[0] != "C" and c not in '<>:"|?*`' else "_" for c in name)
    name = " ".join("".join(kept).split()).strip(". ")
    if len(name.encode()) > _LONGEST_NAME:
        name = f"{name.encode()[: _LONGEST_NAME - 40].decode(errors='ignore')}…{name[-8:]}"
    return name or "file"


def read_text(path: Path) -> str:
    """A configuration file's text, however an editor saved it."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}. Make it a readable file.") from None
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_private(path: Path, text: str) -> None:
    """Replace `path` whole or not at all, readable by its owner alone."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(text.encode())


@contextmanager
def replacing(path: Path, prefix: str | None = None) -> Iterator[IO[bytes]]:
    """A private file, which takes the place of `path` only if the block succeeds."""
    descriptor, partial = tempfile.mkstemp(prefix=prefix, dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)


def flush(folder: Path) -> None:
    """A new name in a folder outlasts a power cut only after this."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
