"""Conversations at a glance: for their list, and for a client that polls one."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from iriis.core.errors import NotFoundError
from iriis.store.database import Db
from iriis.store.messages import SHOWN_TEXT
from iriis.store.pages import Page, at_most, cursor_of, page, time_at


def _start_of_message(order: str, characters: int) -> str:
    return f"""coalesce((
        SELECT left({SHOWN_TEXT}, {characters}) FROM messages WHERE conversation = c.id
        ORDER BY placed {order}, id {order} {at_most(1)}), '')"""


_FIRST = _start_of_message("ASC", 500)
_OVERVIEW = f"""
    name, title, {_FIRST}, {_start_of_message("DESC", 1500)}, updated, (
        SELECT count(*) > 0 FROM turns t WHERE conversation = c.id AND status <> 'closed' AND (
            SELECT bool_or(status = 'open' AND expires > now()) FROM confirmations
            WHERE turn = t.id)
    ) OR (
        SELECT count(*) > 0 FROM delegations d WHERE home = c.name AND status = 'open' AND (
            (SELECT bool_or(status = 'open' AND expires > now()) FROM confirmations
             WHERE turn = d.id)
            OR (SELECT bool_or(NOT answered AND expires > now()) FROM expert_questions
                WHERE turn = d.id)))
"""


@dataclass(frozen=True)
class Overview:
    """`first` and `last` are how those messages begin, in Markdown."""

    name: str
    title: str | None
    first: str
    last: str
    updated: datetime
    waiting: bool


@dataclass(frozen=True)
class Pulse:
    """`turn` is the one that is running, or else the one that is next."""

    exists: bool
    title: str | None
    first: str
    turn: UUID | None
    turns: list[UUID]
    version: int
    erasures: int
    expert: str | None = None
    # Work is being done for it, which may have questions.
    has_delegated: bool = False


async def latest(db: Db, before: tuple[int, UUID] | None, limit: int) -> Page[Overview]:
    microseconds, last_id = before or (None, UUID(int=0))
    rows = await db.fetch(
        f"""
        SELECT {_OVERVIEW}, {cursor_of("updated", "id")} AS cursor FROM conversations c
        WHERE NOT hidden AND (updated, id) < ({time_at("$1")}, $2)
        ORDER BY updated DESC, id DESC {at_most("$3 + 1")}
        """,
        microseconds,
        last_id,
        limit,
    )
    return page(rows, limit, lambda row: Overview(*row[:-1]))


async def bring_forward(db: Db, name: str) -> None:
    """To the top of the list, for a question that comes with no message."""
    await db.execute(
        """
        INSERT INTO conversations (name, updated) VALUES ($1, now())
        ON CONFLICT (name) DO UPDATE SET updated = now()
        """,
        name,
    )


async def rename(db: Db, name: str, title: str | None) -> Overview:
    row = await db.fetchrow(
        f"UPDATE conversations c SET title = $2 WHERE name = $1 RETURNING {_OVERVIEW}", name, title
    )
    if row is None:
        raise NotFoundError("There is no such conversation. Send it a message first.")
    return Overview(*row)


async def pulse(db: Db, name: str) -> Pulse:
    """One snapshot, so that a turn never looks over while its reply's version is yet to come."""
    open_turns = "SELECT id FROM turns WHERE conversation = c.id AND status <> 'closed'"
    [row] = await db.fetch(
        f"""
        SELECT c.id IS NOT NULL, title, {_FIRST},
            (array({open_turns} ORDER BY status <> 'running', number))[1],
            array({open_turns} ORDER BY number), coalesce(version, 0),
            coalesce((SELECT count FROM erasures WHERE digest = md5($1)), 0), expert,
            (SELECT count(*) > 0 FROM delegations WHERE status = 'open' AND home = $1)
        FROM (SELECT) one LEFT JOIN conversations c ON name = $1
        """,
        name,
    )
    return Pulse(*row)
