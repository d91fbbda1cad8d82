"""What to tell the owner when Postgres does not take a query."""

from pathlib import Path

import asyncpg

from iriis.core.disk import lack_of_room


def full_disk(error: BaseException, home: Path) -> str | None:
    """A full disk shows itself in many ways, such as a Postgres that does not answer."""
    is_refused = isinstance(error, asyncpg.DiskFullError)
    return lack_of_room(home) or (
        "Postgres's disk is full. Free some space." if is_refused else None
    )
