"""Writes a reply's file into a folder: never over another, and never outside it."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO

from iriis.core.errors import IriisError
from iriis.core.files import plain_name


def save(folder: Path, name: str, content: Iterable[bytes]) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path, file = _create(folder, name)
        try:
            with file:
                file.writelines(content)
        except BaseException:  # Half a file would pass for the whole.
            path.unlink()
            raise
    except OSError as error:
        raise IriisError(f"{folder}: {error.strerror}. Choose another folder.") from None
    return path


def _create(folder: Path, name: str) -> tuple[Path, IO[bytes]]:
    plain = Path(plain_name(name))
    number = 1
    while True:
        path = folder / (f"{plain.stem} ({number}){plain.suffix}" if number > 1 else plain)
        try:
            return path, path.open("xb")  # This follows no link, even one that dangles.
        except FileExistsError:
            number += 1
