"""Reading the owner's text files, and writing private ones."""

import codecs
import os
import tempfile
from pathlib import Path, PurePath

from iriis.core.errors import SettingsError

# What an import reads of a folder or a zip.
IMPORTED_SUFFIXES = ("", ".md", ".markdown", ".mdown", ".txt", ".text", ".json")


def is_hidden(path: PurePath) -> bool:
    """Whether it is a program's own file, such as a note app's settings or its bin."""
    return any(part.startswith(".") or part == "__MACOSX" for part in path.parts)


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
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)
