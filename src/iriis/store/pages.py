"""Keyset paging, shared by every list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from uuid import UUID

import asyncpg

from iriis.store.database import Db

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next: str | None = None


def at_most(count: str | int) -> str:
    """A LIMIT clause that makes the planner walk an index in order.

    It goes by the average conversation. If that is shorter than a limit that it can see, it reads
    and sorts all the rows, however many this one has. A subquery hides the number.
    """
    return f"LIMIT (SELECT {count})"


def cursor_of(time: str, row: str) -> str:
    """SQL for a cursor: a time in microseconds, and an id to break ties."""
    return f"(extract(epoch FROM {time}) * 1000000)::bigint || '_' || {row}"


def time_at(microseconds: str) -> str:
    """SQL for a cursor's time. With no cursor, it is later than any."""
    return f"coalesce(to_timestamp(0) + {microseconds}::bigint * interval '1 us', 'infinity')"


def page(
    rows: Sequence[asyncpg.Record], limit: int, item: Callable[[asyncpg.Record], T]
) -> Page[T]:
    """`rows` were fetched with `LIMIT limit + 1`, and each has a `cursor` column."""
    following = str(rows[limit - 1]["cursor"]) if len(rows) > limit else None
    return Page([item(row) for row in rows[:limit]], following)


async def latest(
    db: Db,
    select: str,
    time: str,
    before: tuple[int, UUID] | None,
    limit: int,
    item: Callable[[asyncpg.Record], T],
    *arguments: object,
) -> Page[T]:
    """A page of what `select` gives, which has a uuid `id` and the column `time`.

    It knows its own `arguments` as $4 and up.
    """
    rows = await db.fetch(
        f"""
        SELECT *, {cursor_of(time, "id")} AS cursor FROM ({select}) listed
        WHERE ({time}, id) < ({time_at("$1")}, $2) ORDER BY {time} DESC, id DESC LIMIT $3 + 1
        """,
        *(before or (None, UUID(int=0))),
        limit,
        *arguments,
    )
    return page(rows, limit, item)
