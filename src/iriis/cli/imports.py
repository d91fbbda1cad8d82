"""`iriis import`."""

from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Annotated, Any
from zipfile import ZipFile

import typer

from iriis.cli.client import Api
from iriis.cli.terminal import counted, err, inert, out
from iriis.core.errors import IriisError
from iriis.core.files import IMPORTED_SUFFIXES, is_hidden
from iriis.core.settings import load_settings
from iriis.core.text import clean

_SMALL_FILE = 1_000_000
_NOUNS = {"conversations": "conversation", "messages": "message", "items": "memory item"}


def import_files(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
) -> None:
    """Import ChatGPT's data export, or Markdown and text notes."""
    api = Api(load_settings())
    with ExitStack() as stack:
        try:
            files = [(clean(path.resolve().name), _opened(path, stack)) for path in paths]
        except OSError as error:
            raise IriisError(f"{error.filename}: {error.strerror}. Nothing was imported.") from None
        with err.status("Importing"):
            report = api.upload("/api/import", files)
    _print(report)


def _opened(path: Path, stack: ExitStack) -> IO[bytes]:
    if path.is_dir():
        return _zipped(path, stack.enter_context(TemporaryFile()))
    # Hundreds of notes, all open at once, would be more than a process may hold.
    if path.stat().st_size < _SMALL_FILE:
        return BytesIO(path.read_bytes())
    return stack.enter_context(path.open("rb"))


def _zipped(folder: Path, target: IO[bytes]) -> IO[bytes]:
    with ZipFile(target, "w", strict_timestamps=False) as archive:
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(folder)
            if is_hidden(name) or not path.is_file():
                continue
            if path.suffix.lower() in IMPORTED_SUFFIXES:
                archive.write(path, clean(name.as_posix()))
            else:  # Its name is enough for it to be counted as left out.
                archive.writestr(clean(name.as_posix()), b"")
    target.seek(0)
    return target


def _print(report: dict[str, Any]) -> None:
    for key, words in (("added", "Added"), ("already_there", "Already there")):
        counts = [counted(n, noun) for name, noun in _NOUNS.items() if (n := report[name][key])]
        if counts or key == "added":
            out.print(f"{words}: {', '.join(counts) or 'nothing'}.")
    if report["corrected"]:
        out.print(f"Corrected: {counted(report['corrected'], 'earlier item')}.")
    for each in report["left_out"]:
        what, files = counted(each["count"], each["unit"]), ", ".join(each["files"])
        out.print(inert(f"Left out: {what} ({files}). {each['reason']}"))
