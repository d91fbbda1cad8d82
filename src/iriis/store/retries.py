"""Lines of tries: a turn, and the later turns that say its message again."""

from dataclasses import dataclass
from uuid import UUID

from iriis.store.database import Connection


@dataclass(frozen=True)
class Line:
    """`text` is the message of the turn that was asked about, or None if that was deleted."""

    first: UUID
    conversation: str
    text: str | None
    is_answer: bool
    retries: list[UUID]
    is_open: bool


async def lock_line(db: Connection, turn: UUID) -> Line | None:
    """The line that a turn belongs to. No other retry can join it until the transaction ends."""
    await db.execute(
        """
        SELECT FROM turns
        WHERE (SELECT coalesce(first_try, id) FROM turns WHERE id = $1) IN (id, first_try)
        ORDER BY number FOR NO KEY UPDATE
        """,
        turn,
    )
    row = await db.fetchrow(
        """
        SELECT first, c.name, (SELECT text FROM messages WHERE turn = t.id AND role = 'user'),
            t.answers IS NOT NULL,
            array(SELECT id FROM turns WHERE first_try = first AND mode <> 'expert'),
            EXISTS (SELECT FROM turns WHERE first IN (id, first_try) AND status <> 'closed')
        FROM turns t JOIN conversations c ON c.id = t.conversation,
            coalesce(t.first_try, t.id) AS first
        WHERE t.id = $1
        """,
        turn,
    )
    return Line(*row) if row else None


async def supersede(db: Connection, first: UUID) -> None:
    """Hide from the model each try that began no write, with the owner's typed answers to it."""
    await db.execute(
        """
        WITH idle AS (
            SELECT array(
                SELECT id FROM turns try WHERE $1 IN (id, first_try) AND mode <> 'expert'
                AND NOT EXISTS (
                    SELECT FROM action_states WHERE effect <> 'read' AND started AND turn = ANY(
                        try.id || array(SELECT id FROM delegations WHERE callers @> ARRAY[try.id])))
            ) AS tries
        )
        UPDATE messages SET superseded = true FROM idle WHERE NOT superseded
        AND turn = ANY(tries || array(SELECT id FROM turns WHERE answers = ANY(tries)))
        """,
        first,
    )
