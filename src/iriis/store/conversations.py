"""Conversations: their messages, and the rolling summary of the old ones."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal
from uuid import UUID

import asyncpg
from pydantic import TypeAdapter

from iriis.core.actions import Action, Receipt
from iriis.core.turns import Exchange, History
from iriis.store.database import Db
from iriis.store.pages import Page, page

_ACTIONS = TypeAdapter(tuple[Action, ...])

# More than any history budget can hold, and small enough to read on every step.
_MOST_MESSAGES = 200
_MOST_CHARACTERS = 20_000

_UNSUMMARISED = f"""
    SELECT m.id, m.role, left(m.text, {_MOST_CHARACTERS}) AS text,
        CASE WHEN m.role = 'user' THEN
            (SELECT json_agg(a ORDER BY a.number)::text FROM action_states a WHERE a.turn = m.turn)
        END AS actions
    FROM messages m
    WHERE m.conversation = c.id AND (m.placed, m.id) > (c.summary_placed, c.summary_message)
    AND m.text <> ''
"""


@dataclass(frozen=True)
class StoredMessage:
    id: int
    role: Literal["user", "assistant"]
    text: str
    created: datetime
    turn: UUID | None
    receipts: list[Receipt]
    failed: bool


async def find(db: Db, name: str) -> UUID | None:
    found: UUID | None = await db.fetchval("SELECT id FROM conversations WHERE name = $1", name)
    return found


async def save_reply(db: Db, turn: UUID, text: str, failure: str | None = None) -> None:
    await db.execute(
        """
        INSERT INTO messages (conversation, turn, role, text, created, placed, failure)
        SELECT conversation, id, 'assistant', $2, clock_timestamp(), greatest(created, (
            -- A reply that waited for the owner belongs after their answer.
            SELECT max(answered) FROM confirmations
            WHERE turn = $1 AND status IN ('approved', 'declined'))), $3
        FROM turns WHERE id = $1
        ON CONFLICT (turn, role) DO UPDATE SET text = excluded.text
        """,
        turn,
        text,
        failure,
    )


async def messages(
    db: Db, name: str, before: tuple[int, int] | None, limit: int
) -> Page[StoredMessage]:
    """Newest first. `before` is a cursor: a time in microseconds, and an id to break ties."""
    microseconds, last_id = before or (None, 0)
    rows = await db.fetch(
        """
        SELECT id, role, created, turn, failure IS NOT NULL AS failed,
            concat_ws(E'\\n\\n', nullif(text, ''), failure) AS text,
            (extract(epoch FROM placed) * 1000000)::bigint || '_' || id AS cursor,
            (SELECT json_agg(json_build_object(
                'id', a.id, 'tool', tool, 'status', status, 'reason', reason) ORDER BY number)
             FROM action_states a WHERE a.turn = m.turn AND m.role = 'assistant') AS receipts
        FROM messages m
        WHERE conversation = (SELECT id FROM conversations WHERE name = $1)
        AND (placed, id) < (
            coalesce(to_timestamp(0) + $2::bigint * interval '1 microsecond', 'infinity'), $3)
        ORDER BY placed DESC, id DESC LIMIT $4 + 1
        """,
        name,
        microseconds,
        last_id,
        limit,
    )
    return page(rows, limit, _stored_message)


def _stored_message(row: asyncpg.Record) -> StoredMessage:
    receipts = [Receipt(**each) for each in row["receipts"] or ()]
    return StoredMessage(
        row["id"], row["role"], row["text"], row["created"], row["turn"], receipts, row["failed"]
    )


async def history(db: Db, conversation: UUID, before: UUID | None = None) -> History:
    """The summary, and the exchanges from there up to a turn: by default, the first open one."""
    rows = await db.fetch(
        f"""
        SELECT c.summary, recent.* FROM conversations c LEFT JOIN LATERAL (
            {_UNSUMMARISED} AND m.placed < coalesce(
                (SELECT created FROM turns WHERE id = $2),
                (SELECT min(created) FROM turns WHERE conversation = c.id AND status <> 'closed'),
                'infinity')
            ORDER BY m.placed DESC, m.id DESC LIMIT {_MOST_MESSAGES}
        ) recent ON true WHERE c.id = $1
        """,
        conversation,
        before,
    )
    return History(rows[0]["summary"] if rows else "", _exchanges(reversed(rows)))


async def due_for_summary(db: Db, conversation: UUID) -> History | None:
    """The summary so far, and the oldest exchanges that are due to join it."""
    rows = await db.fetch(
        f"""
        SELECT c.summary, due.* FROM conversations c, LATERAL (
            {_UNSUMMARISED} AND (m.placed, m.id) <= (
                SELECT placed, id FROM messages WHERE id = c.fold_through)
            ORDER BY m.placed, m.id LIMIT {_MOST_MESSAGES}
        ) due WHERE c.id = $1
        """,
        conversation,
    )
    return History(rows[0]["summary"], _exchanges(rows)) if rows else None


def _exchanges(rows: Iterable[asyncpg.Record]) -> tuple[Exchange, ...]:
    exchanges: list[Exchange] = []
    for row in rows:
        if row["role"] == "user":
            actions = _ACTIONS.validate_json(row["actions"]) if row["actions"] else ()
            exchanges.append(Exchange(row["id"], row["text"], actions))
        elif row["role"] == "assistant":
            unanswered = exchanges and not exchanges[-1].reply
            asked = exchanges.pop() if unanswered else Exchange(row["id"], "")
            exchanges.append(replace(asked, last_message=row["id"], reply=row["text"]))
    return tuple(exchanges)


async def set_summary_due(db: Db, conversation: UUID, through: int | None) -> None:
    await db.execute(
        "UPDATE conversations SET fold_through = $2 WHERE id = $1", conversation, through
    )


async def save_summary(db: Db, conversation: UUID, summary: str, through: int) -> None:
    """Only ever moves forward, so a slow duplicate cannot undo a later summary."""
    await db.execute(
        """
        UPDATE conversations c
        SET summary = $2, summary_placed = m.placed, summary_message = m.id,
            fold_through = nullif(c.fold_through, m.id)
        FROM messages m WHERE c.id = $1 AND m.id = $3
        AND (m.placed, m.id) > (c.summary_placed, c.summary_message)
        """,
        conversation,
        summary,
        through,
    )


async def awaiting_summary(db: Db) -> list[UUID]:
    rows = await db.fetch("SELECT id FROM conversations WHERE fold_through IS NOT NULL")
    return [row["id"] for row in rows]
