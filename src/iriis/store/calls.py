"""Calls and reminders."""

from collections.abc import Sequence
from dataclasses import astuple, fields
from datetime import datetime, timedelta
from uuid import UUID

import asyncpg

from iriis.core.calls import Call, CallKind, CallStatus
from iriis.core.errors import NotFoundError
from iriis.store.database import Connection, Db, placeholders
from iriis.store.listener import notify
from iriis.store.pages import Page, cursor_of, page, time_at

# Announced whenever a call begins or stops ringing.
TOPIC = "ringing"

_NAMES = [field.name for field in fields(Call)]
_COLUMNS = ", ".join(_NAMES)
_OPEN = "status IN ('scheduled', 'ringing')"


def _call(row: asyncpg.Record) -> Call:
    return Call(*row[: len(_NAMES)])


async def add(db: Db, call: Call) -> None:
    """Nothing happens if its id is taken."""
    query = f"INSERT INTO calls ({_COLUMNS}) VALUES ({placeholders(_NAMES)}) ON CONFLICT DO NOTHING"
    await db.execute(query, *astuple(call))


async def get(db: Db, id: UUID) -> Call | None:
    row = await db.fetchrow(f"SELECT {_COLUMNS} FROM calls WHERE id = $1", id)
    return _call(row) if row else None


async def find(db: Db, id: UUID, kind: CallKind) -> Call:
    call = await get(db, id)
    if call is None or call.kind != kind:
        raise NotFoundError(f"There is no such {kind}. It may have been deleted.")
    return call


async def lock(db: Connection, id: UUID) -> Call | None:
    """The lock is on its whole series, so that a cancellation cannot miss the next of it."""
    await db.execute(
        "SELECT pg_advisory_xact_lock(hashtextextended(series::text, 0)) FROM calls WHERE id = $1",
        id,
    )
    return await get(db, id)


async def update(db: Connection, call: Call) -> None:
    await db.execute(
        """
        UPDATE calls SET status = $2, late = $3, rang = $4, answered = $5, at = $6, zone = $7
        WHERE id = $1
        """,
        *(call.id, call.status, call.late, call.rang, call.answered, call.at, call.zone),
    )
    if call.rang:
        await notify(db, TOPIC)


async def delete_series(db: Connection, series: UUID) -> None:
    """A ring that is still to be taken back loses only its words, or a phone would ring on."""
    ours = "call IN (SELECT id FROM calls WHERE series = $1)"
    await db.execute(
        f"""
        DELETE FROM deliveries d WHERE {ours}
        AND NOT EXISTS (SELECT FROM sends WHERE delivery = d.id AND status = 'withdrawing')
        """,
        series,
    )
    await db.execute(f"UPDATE deliveries SET text = '' WHERE {ours}", series)
    await db.execute("DELETE FROM calls WHERE series = $1", series)


async def open_in_series(db: Db, series: UUID) -> list[Call]:
    rows = await db.fetch(f"SELECT {_COLUMNS} FROM calls WHERE series = $1 AND {_OPEN}", series)
    return list(map(_call, rows))


async def listed(
    db: Db,
    kind: CallKind,
    statuses: Sequence[CallStatus] | None,
    after: tuple[int, UUID] | None,
    limit: int,
) -> Page[Call]:
    """The latest first; but if only open ones are asked for, the soonest."""
    soonest = bool(statuses) and set(statuses or ()) <= {"scheduled", "ringing"}
    beyond, order = (">", "ASC") if soonest else ("<", "DESC")
    microseconds, last_id = after or (None, UUID(int=0))
    rows = await db.fetch(
        f"""
        SELECT {_COLUMNS}, {cursor_of("at", "id")} AS cursor FROM calls
        WHERE kind = $1 AND ($2::text[] IS NULL OR status = ANY($2))
        AND ($3::bigint IS NULL OR (at, id) {beyond} ({time_at("$3")}, $4))
        ORDER BY at {order}, id {order} LIMIT $5 + 1
        """,
        *(kind, statuses, microseconds, last_id, limit),
    )
    return page(rows, limit, _call)


async def upcoming(db: Db, limit: int | None, within: timedelta | None = None) -> list[Call]:
    """The open ones of both kinds, soonest first."""
    rows = await db.fetch(
        f"""
        SELECT {_COLUMNS} FROM calls WHERE {_OPEN} AND at < coalesce(now() + $2, 'infinity')
        ORDER BY at, id LIMIT $1
        """,
        limit,
        within,
    )
    return list(map(_call, rows))


async def by_prefix(db: Db, prefix: str) -> Call | None:
    """The one whose id begins so; of several, one that is open."""
    row = await db.fetchrow(
        f"SELECT {_COLUMNS} FROM calls WHERE id::text ^@ $1 ORDER BY {_OPEN} DESC LIMIT 1", prefix
    )
    return _call(row) if row else None


async def twin_of(db: Db, call: Call) -> Call | None:
    """One that is still to come, and would say the same at the same time."""
    row = await db.fetchrow(
        f"""
        SELECT {_COLUMNS} FROM calls WHERE status = 'scheduled' AND kind = $1 AND at = $2
        AND lower(reason) = lower($3) AND repeat IS NOT DISTINCT FROM $4
        """,
        *(call.kind, call.at, call.reason, call.repeat),
    )
    return _call(row) if row else None


async def in_other_zones(db: Db, zone: str) -> list[UUID]:
    rows = await db.fetch(
        "SELECT id FROM calls WHERE status = 'scheduled' AND repeat IS NOT NULL AND zone <> $1",
        zone,
    )
    return [row["id"] for row in rows]


async def missed_since(db: Db, since: datetime, limit: int) -> list[Call]:
    rows = await db.fetch(
        f"""
        SELECT {_COLUMNS} FROM calls WHERE kind = 'call' AND status = 'missed' AND at > $1
        ORDER BY at DESC LIMIT $2
        """,
        since,
        limit,
    )
    return list(map(_call, rows))
