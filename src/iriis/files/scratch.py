"""Folders for the owner's files while they are worked on."""

import errno
import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from iriis.core.errors import UnavailableError
from iriis.core.settings import Settings

# A folder is locked just after it is made.
_GRACE_SECONDS = 10


@contextmanager
def scratch_folder(settings: Settings) -> Iterator[Path]:
    """In the home, since the system's temporary folder may be small, or held in memory."""
    try:
        parent = settings.home / "scratch"
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent) as folder, _locked(Path(folder)):
            yield Path(folder)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise UnavailableError("The disk that holds IRIIS_HOME is full. Free some space.") from None


def clear_scratch(settings: Settings) -> None:
    """Remove what a killed process left, or a deleted file would live on there."""
    for folder in settings.home.glob("scratch/*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _GRACE_SECONDS:
                with _locked(folder):
                    shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
