"""`iriis backup` and `iriis restore`."""

import asyncio
import signal
from pathlib import Path
from typing import Annotated

import typer

from iriis.cli.terminal import inert, out, progress_bars
from iriis.core.settings import load_settings


def backup(file: Annotated[Path, typer.Argument(help="The archive to write.")]) -> None:
    """Write the database and the home to one file, whether Iriis is running or not."""
    from iriis.cli.backups.making import back_up

    _tidy_up_when_ended()
    with progress_bars() as report:
        asyncio.run(back_up(load_settings(), file, report))
    out.print(inert(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB)."))
    out.print("It holds your keys and is not encrypted, so keep it somewhere private.")


def restore(
    file: Annotated[Path, typer.Argument(help="An archive that `iriis backup` wrote.")],
) -> None:
    """Bring a backup back, into an empty home."""
    from iriis.cli.backups.restoring import restore_home

    _tidy_up_when_ended()
    settings = load_settings()
    with progress_bars() as report:
        notes = asyncio.run(restore_home(settings, file, report))
    out.print(inert(f"Restored {file} into {settings.home}."))
    for note in notes:
        out.print(inert(note))
    out.print("Stop the Iriis that it came from now, if that still runs. Then run `iriis up`.")


def _tidy_up_when_ended() -> None:
    """Left to asyncio, an interrupt would wait for the end of a copy that may take minutes."""

    def end(*_: object) -> None:
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, end)
