"""What was read of each file, so that none is parsed twice."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

import asyncpg

from iriis.store.database import Db


@dataclass(frozen=True)
class Reading:
    """`picture` is a JPEG. `problem` says why the text is missing, or stops short."""

    text: str = ""
    picture: bytes | None = None
    problem: str = ""


async def find(db: Db, file: int) -> Reading | None:
    row = await db.fetchrow(
        """
        SELECT text, picture, problem FROM readings
        WHERE file = $1 AND (expires IS NULL OR expires > now())
        """,
        file,
    )
    return Reading(*row) if row else None


async def picture(db: Db, file: int) -> bytes | None:
    found: bytes | None = await db.fetchval("SELECT picture FROM readings WHERE file = $1", file)
    return found


async def save(db: Db, file: int, reading: Reading, lifetime: timedelta | None = None) -> None:
    with suppress(asyncpg.ForeignKeyViolationError):  # Deleted while it was read.
        await db.execute(
            """
            INSERT INTO readings VALUES ($1, $2, $3, $4, now() + $5)
            ON CONFLICT (file) DO UPDATE
            SET (text, picture, problem, expires) = ($2, $3, $4, excluded.expires)
            """,
            *(file, reading.text, reading.picture, reading.problem, lifetime),
        )
