"""What cameras have recorded: runs of procedures, and readings."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

import asyncpg

from iriis.core.camera import Measurement, Run
from iriis.core.errors import NotFoundError
from iriis.store.database import Db, Pool
from iriis.store.instruments import refresh_cameras
from iriis.store.pages import Page, latest, page
from iriis.store.procedures import STEPS

_RUNS = "SELECT id, title, steps, step, streak, began, ended FROM runs"


@dataclass(frozen=True)
class StepOutcome:
    """It was `seen` by the model, called `done` by the owner, or `skipped`."""

    step: int
    how: Literal["seen", "done", "skipped"]
    note: str
    at: datetime
    has_photo: bool


@dataclass(frozen=True, kw_only=True)
class KeptReading(Measurement):
    id: int
    instrument: UUID | None
    run: UUID | None


async def run(db: Db, id: UUID) -> Run:
    if not (row := await db.fetchrow(f"{_RUNS} WHERE id = $1", id)):
        raise NotFoundError("There is no such run. It may have been deleted.")
    return _run(row)


async def runs(db: Db, before: tuple[int, UUID] | None, limit: int) -> Page[Run]:
    return await latest(db, _RUNS, "began", before, limit, _run)


async def outcomes(db: Db, run: UUID) -> list[StepOutcome]:
    query = "SELECT step, how, note, at, photo IS NOT NULL FROM run_steps WHERE run = $1 ORDER BY 1"
    return [StepOutcome(*row) for row in await db.fetch(query, run)]


async def photo(db: Db, run: UUID, step: int) -> bytes | None:
    query = "SELECT photo FROM run_steps WHERE run = $1 AND step = $2"
    found: bytes | None = await db.fetchval(query, run, step)
    return found


async def delete_run(pool: Pool, id: UUID) -> None:
    await run(pool, id)
    await pool.execute("DELETE FROM runs WHERE id = $1", id)
    await refresh_cameras(pool)


async def readings(
    db: Db,
    limit: int,
    *,
    before: int | None = None,
    instrument: UUID | None = None,
    run: UUID | None = None,
) -> Page[KeptReading]:
    """The newest first."""
    rows = await db.fetch(
        """
        SELECT name, value, unit, source, in_range, at, step, id AS cursor, instrument, run
        FROM measurements WHERE ($1::bigint IS NULL OR id < $1)
        AND ($2::uuid IS NULL OR instrument = $2) AND ($3::uuid IS NULL OR run = $3)
        ORDER BY id DESC LIMIT $4 + 1
        """,
        *(before, instrument, run, limit),
    )
    return page(rows, limit, lambda r: KeptReading(*r[:7], id=r[7], instrument=r[8], run=r[9]))


def _run(row: asyncpg.Record) -> Run:
    return Run(row["id"], row["title"], STEPS.validate_python(row["steps"]), *row[3:7])
