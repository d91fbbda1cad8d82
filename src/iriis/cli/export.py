"""`iriis export`."""

import os
import sys
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from iriis.cli.client import Api
from iriis.cli.terminal import counted, err
from iriis.core.errors import IriisError
from iriis.core.settings import load_settings


def export(
    file: Annotated[Path | None, typer.Argument(help="By default, standard output.")] = None,
) -> None:
    """Write every exchange as JSON Lines, with whether you corrected it."""
    chunks = Api(load_settings()).download("/api/export")
    first = next(chunks, b"")  # An earlier export stays as it is if Iriis does not answer.
    count = 0
    try:
        with ExitStack() as stack:
            target = sys.stdout.buffer
            if file:
                target = stack.enter_context(open(file, "wb", opener=_private))
            for chunk in chain([first], chunks):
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


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
