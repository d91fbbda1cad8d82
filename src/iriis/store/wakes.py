"""Iriis's own wakes: their bounds, their log, and what they have to go by."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from datetime import datetime, time, timedelta

import asyncpg

from iriis.core.settings import Settings
from iriis.core.wakes import REACH_OUTS, Bounds, ReachOut, Wake
from iriis.store.database import Connection, Db
from iriis.store.messages import Role
from iriis.store.pages import Page, at_most, page

_COLUMNS = ", ".join(field.name for field in fields(Wake))
_KEPT = timedelta(days=90)


@dataclass(frozen=True)
class Said:
    id: int
    role: Role
    text: str
    created: datetime


def _wake(row: asyncpg.Record) -> Wake:
    return Wake(*row[: len(fields(Wake))])


async def bounds(db: Db, settings: Settings) -> Bounds:
    row = await db.fetchrow(
        """
        SELECT coalesce($1, autonomy), rest_from, rest_until, daily_tokens, daily_reach_outs, halted
        FROM owner
        """,
        settings.autonomy,
    )
    assert row, "the migration makes the one row"
    return Bounds(*row)


async def set_bounds(
    db: Db,
    on: bool | None,
    rest_from: time | None,
    rest_until: time | None,
    daily_tokens: int | None,
    daily_reach_outs: int | None,
) -> None:
    """None leaves one as it is. Switching it on also ends a halt."""
    await db.execute(
        """
        UPDATE owner SET autonomy = coalesce($1, autonomy),
            rest_from = coalesce($2, rest_from), rest_until = coalesce($3, rest_until),
            daily_tokens = coalesce($4, daily_tokens),
            daily_reach_outs = coalesce($5, daily_reach_outs),
            halted = CASE WHEN $1 IS NULL THEN halted END
        """,
        *(on, rest_from, rest_until, daily_tokens, daily_reach_outs),
    )


async def set_halted(db: Db, why: str | None) -> bool:
    """False if it was halted, or not, already."""
    query = "UPDATE owner SET halted = $1 WHERE (halted IS NULL) <> ($1::text IS NULL) RETURNING 1"
    return bool(await db.fetchval(query, why))


async def add(
    db: Connection, wake: Wake, follows: int, messages: Sequence[int], items: Sequence[int]
) -> bool:
    """False if another has followed that one. `messages` and `items` are what it was shown."""
    added = await db.fetchval(
        """
        WITH wake AS (
            INSERT INTO wakes
                (at, thought, action, detail, withheld, minutes, made, project, follows)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING RETURNING id
        ), shown AS (
            INSERT INTO grounds (wake, message, item)
            SELECT id, unnest($10::bigint[]), NULL FROM wake
            UNION ALL SELECT id, NULL, unnest($11::bigint[]) FROM wake
        ), pruned AS (
            DELETE FROM wakes WHERE at < $1::timestamptz - $12::interval AND project IS NULL
        )
        SELECT true FROM wake
        """,
        *(*astuple(wake)[:-1], follows, messages, items, _KEPT),
    )
    return bool(added)


async def newest(db: Db, before: int | None, limit: int) -> Page[Wake]:
    rows = await db.fetch(
        f"""
        SELECT {_COLUMNS}, id AS cursor FROM wakes WHERE $1::bigint IS NULL OR id < $1
        ORDER BY id DESC LIMIT $2 + 1
        """,
        before,
        limit,
    )
    return page(rows, limit, _wake)


async def since(db: Db, time: datetime) -> list[Wake]:
    rows = await db.fetch(f"SELECT {_COLUMNS} FROM wakes WHERE at >= $1 ORDER BY id", time)
    return list(map(_wake, rows))


async def first_at(db: Db) -> datetime | None:
    at: datetime | None = await db.fetchval("SELECT min(at) FROM wakes")
    return at


async def tokens_since(db: Db, time: datetime) -> int:
    """Of its wakes, and of the work that they began."""
    tokens: int = await db.fetchval(
        """
        SELECT coalesce(sum(input_tokens + output_tokens), 0) FROM model_calls
        WHERE at >= $1 AND purpose IN ('wake', 'autonomy')
        """,
        time,
    )
    return tokens


async def owner_last_active(db: Db) -> datetime | None:
    at: datetime | None = await db.fetchval(
        """
        SELECT greatest(
            (SELECT max(created) FROM turns WHERE mode = 'chat'), (SELECT max(answered) FROM calls))
        """
    )
    return at


async def reach_outs(db: Db, limit: int) -> list[ReachOut]:
    """The latest that went out, oldest first."""
    rows = await db.fetch(
        """
        SELECT at, action, detail, EXISTS (
            SELECT FROM turns WHERE mode = 'chat' AND created BETWEEN at AND at + interval '2 h'
        ) OR EXISTS (
            SELECT FROM calls WHERE id = made AND answered <= wakes.at + interval '2 h')
        FROM wakes WHERE action = ANY($1) AND withheld IS NULL ORDER BY id DESC LIMIT $2
        """,
        REACH_OUTS,
        limit,
    )
    return [ReachOut(*row) for row in reversed(rows)]


async def last_said(db: Db, limit: int, characters: int) -> list[Said]:
    """Across the conversations, oldest first."""
    rows = await db.fetch(
        f"""
        SELECT said.* FROM (
            SELECT id FROM conversations WHERE NOT hidden ORDER BY updated DESC {at_most("$1::int")}
        ) c, LATERAL (
            SELECT id, role, left(text, $2), created FROM messages WHERE conversation = c.id
            ORDER BY placed DESC, id DESC {at_most("$1::int")}
        ) said ORDER BY created DESC, id DESC LIMIT $1
        """,
        limit,
        characters,
    )
    return [Said(*row) for row in reversed(rows)]
