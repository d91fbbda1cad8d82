"""Whether the home's disk has room to work in."""

import shutil
from pathlib import Path

# Postgres stops once it cannot make its next log file, of 16 MiB.
LEAST_FREE_MB = 20


def lack_of_room(home: Path) -> str | None:
    """What to tell the owner, if the disk is full."""
    try:
        free = shutil.disk_usage(home).free
    except OSError:
        return None
    if free >= LEAST_FREE_MB * 10**6:
        return None
    return f"The disk that holds IRIIS_HOME is full (under {LEAST_FREE_MB} MB). Free some space."
