"""`iriis export`."""

import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO, Annotated

import typer

from iriis.cli.client import Api
from iriis.cli.terminal import counted, err
from iriis.core.errors import IriisError
from iriis.core.files import replacing
from iriis.core.settings import load_settings


def export(
    file: Annotated[Path | None, typer.Argument(help="By default, standard output.")] = None,
) -> None:
    """Write every exchange as JSON Lines, with whether you corrected it."""
    chunks = Api(load_settings()).download("/api/export")
    count = 0
    try:
        with _opened(file) as target:
            for chunk in chunks:
                target.write(chunk)
                count += chunk.count(b"\n")
    except OSError as error:
        if not file:
            raise
        raise IriisError(f"{file}: {error.strerror}. Choose a file you can write to.") from None
    if not count:
        err.print("There are no exchanges yet.")
    elif file:
        err.print(f"Wrote {counted(count, 'exchange')} to {file}.")


def _opened(file: Path | None) -> AbstractContextManager[IO[bytes]]:
    """An earlier export stays as it is until the new one is whole."""
    if file is None:
        return nullcontext(sys.stdout.buffer)
    if file.exists() and not file.is_file():  # A pipe or a device, which must stay one.
        return file.open("wb")
    return replacing(file.resolve())
