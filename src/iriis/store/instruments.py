"""The owner's instruments. Open cameras are told of each change."""

from uuid import UUID

import asyncpg

from iriis.core.camera import Instrument
from iriis.core.errors import IriisError, NotFoundError
from iriis.core.workshop import NewInstrument
from iriis.store import cameras
from iriis.store.database import Db, Pool, transaction
from iriis.store.pages import Page, latest

_SELECT = "SELECT id, name, unit, minimum, maximum, low, high, created FROM instruments"


async def add(db: Db, id: UUID, new: NewInstrument) -> Instrument:
    await db.execute(
        """
        INSERT INTO instruments (id, name, unit, minimum, maximum, low, high)
        VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING
        """,
        *(id, *_values(new)),
    )
    return await find(db, id)


async def replace(pool: Pool, id: UUID, new: NewInstrument) -> Instrument:
    await pool.execute(
        """
        UPDATE instruments SET (name, unit, minimum, maximum, low, high) = ($2, $3, $4, $5, $6, $7)
        WHERE id = $1
        """,
        *(id, *_values(new)),
    )
    changed = await find(pool, id)
    await refresh_cameras(pool)
    return changed


async def find(db: Db, id: UUID) -> Instrument:
    if not (row := await db.fetchrow(f"{_SELECT} WHERE id = $1", id)):
        raise NotFoundError("There is no such instrument. It may have been deleted.")
    return _instrument(row)


async def named(db: Db, name: str) -> Instrument | None:
    query = f"{_SELECT} WHERE lower(name) = lower($1) ORDER BY created DESC LIMIT 1"
    row = await db.fetchrow(query, " ".join(name.split()))
    return _instrument(row) if row else None


async def listed(db: Db, before: tuple[int, UUID] | None, limit: int) -> Page[Instrument]:
    return await latest(db, _SELECT, "created", before, limit, _instrument)


async def delete(pool: Pool, id: UUID) -> None:
    """Its readings stay, under its name. Steps that used it then use none."""
    await find(pool, id)
    async with transaction(pool) as db:
        await db.execute("DELETE FROM instruments WHERE id = $1", id)
        await db.execute(
            """
            UPDATE procedures SET steps = (
                SELECT jsonb_agg(
                    CASE WHEN step @> $1 THEN step - 'instrument' ELSE step END ORDER BY place)
                FROM jsonb_array_elements(steps) WITH ORDINALITY AS each (step, place))
            WHERE steps @> jsonb_build_array($1::jsonb)
            """,
            {"instrument": str(id)},
        )
    await refresh_cameras(pool)


async def refresh_cameras(pool: Pool) -> None:
    for camera in await cameras.all_open(pool):
        async with transaction(pool) as db:
            await cameras.lock(db, camera.id)  # Or an older state could be told last.
            await cameras.tell_state(db, camera.id)


def _values(new: NewInstrument) -> tuple[str | float | None, ...]:
    if new.fault:
        raise IriisError(new.fault)
    return new.name, new.unit, new.minimum, new.maximum, new.low, new.high


def _instrument(row: asyncpg.Record) -> Instrument:
    return Instrument(*row[:7])
