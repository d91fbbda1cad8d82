"""Everything that was said, a few rows at a time, so that no query or connection is held long."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from iriis.core.actions import Receipt
from iriis.store.database import Db
from iriis.store.ledger import read_receipts, receipts_of
from iriis.store.pages import at_most

_ROWS = 200


@dataclass(frozen=True)
class Said:
    """A turn, or one imported message. Either side is None if it is not there."""

    created: datetime
    imported: bool
    message: str | None
    reply: str | None
    receipts: list[Receipt]
    is_retry: bool
    was_retried: bool


async def conversations(db: Db) -> list[tuple[UUID, str]]:
    rows = await db.fetch(
        "SELECT id, name FROM conversations WHERE NOT hidden ORDER BY created, id"
    )
    return [(id, name) for id, name in rows]


async def said_in(db: Db, conversation: UUID) -> AsyncIterator[Said]:
    """In order. A typed answer to a question is part of the turn that asked, and is left out."""
    after: tuple[datetime | None, int] = (None, 0)
    while True:
        rows = await db.fetch(
            f"""
            SELECT m.placed, m.id, m.created, m.turn IS NULL AS imported,
                CASE WHEN m.role = 'user' THEN m.text END AS message,
                CASE WHEN m.role = 'assistant' THEN m.text ELSE (
                    SELECT text FROM messages WHERE turn = m.turn AND role = 'assistant'
                ) END AS reply,
                {receipts_of("m.turn")} AS receipts,
                t.first_try IS NOT NULL AS is_retry,
                (SELECT count(*) > 0 FROM turns WHERE first_try = coalesce(t.first_try, t.id)
                 AND number > t.number) AS was_retried
            FROM messages m LEFT JOIN turns t ON t.id = m.turn
            WHERE m.conversation = $1 AND t.answers IS NULL
            AND (m.placed, m.id) > (coalesce($2::timestamptz, '-infinity'), $3)
            AND (m.role = 'user' OR (
                SELECT id FROM messages WHERE turn = m.turn AND role = 'user') IS NULL)
            ORDER BY m.placed, m.id {at_most(_ROWS)}
            """,
            conversation,
            *after,
        )
        for _, _, created, imported, message, reply, calls, is_retry, was_retried in rows:
            receipts = read_receipts(calls)
            yield Said(created, imported, message, reply, receipts, is_retry, was_retried)
        if len(rows) < _ROWS:
            return
        after = (rows[-1]["placed"], rows[-1]["id"])
