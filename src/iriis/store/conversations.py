"""A conversation as the model reads it: the rolling summary, and the messages since."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

import asyncpg
from pydantic import TypeAdapter

from iriis.core.actions import Action
from iriis.core.turns import Exchange, History
from iriis.store.database import Connection, Db
from iriis.store.messages import Located
from iriis.store.pages import at_most

_ACTIONS = TypeAdapter(tuple[Action, ...])

# More than any history budget can hold, and small enough to read on every step.
_MOST_MESSAGES = 200
_MOST_CHARACTERS = 20_000

# Older ones are left to search. Folding years of imported talk would take a model days.
_MOST_FOLDED = 600

_MESSAGES = f"""
    SELECT m.id, m.role, m.placed, left(m.text, {_MOST_CHARACTERS}) AS text,
        coalesce(m.work <> '{{}}', false) AS relayed,
        CASE WHEN m.role = 'user' THEN (
            SELECT (json_agg(a ORDER BY a.number) FILTER (WHERE NOT erased))::text
            FROM action_states a WHERE a.turn = m.turn)
        END AS actions
    FROM messages m WHERE m.text <> '' AND NOT m.superseded
"""
_UNSUMMARISED = f"""
    {_MESSAGES} AND m.conversation = c.id
    AND (m.placed, m.id) > (c.summary_placed, c.summary_message)
"""


@dataclass(frozen=True)
class Fold:
    """The summary so far with the oldest exchanges due to join it, and the fence to save under."""

    due: History
    fence: int


async def history(db: Db, conversation: UUID, before: UUID | None = None) -> History:
    """The summary, and the exchanges from there up to a turn: by default, the first open one."""
    rows = await db.fetch(
        f"""
        SELECT c.summary, recent.* FROM conversations c LEFT JOIN LATERAL (
            {_UNSUMMARISED} AND m.placed < coalesce(
                (SELECT created FROM turns WHERE id = $2),
                (SELECT min(created) FROM turns WHERE conversation = c.id AND status <> 'closed'),
                'infinity')
            ORDER BY m.placed DESC, m.id DESC {at_most(_MOST_MESSAGES)}
        ) recent ON true WHERE c.id = $1
        """,
        conversation,
        before,
    )
    return History(rows[0]["summary"] if rows else "", _exchanges(reversed(rows)))


async def between(
    db: Db, conversation: UUID, first: datetime, last: datetime
) -> tuple[Exchange, ...]:
    """The exchanges placed in this time, summarised or not. Of very many, those at either end."""
    span = f"{_MESSAGES} AND m.conversation = $1 AND m.placed BETWEEN $2 AND $3"
    rows = await db.fetch(
        f"""
        ({span} ORDER BY m.placed, m.id {at_most(_MOST_MESSAGES)})
        UNION ({span} ORDER BY m.placed DESC, m.id DESC {at_most(_MOST_MESSAGES)})
        ORDER BY placed, id
        """,
        conversation,
        first,
        last,
    )
    return _exchanges(rows)


async def sources_of(db: Db, message: Located, word: str) -> tuple[list[str], list[Action]]:
    """Of the owner's recent texts and the calls up to a message, those that hold `word`."""
    rows = await db.fetch(
        f"""
        SELECT CASE WHEN strpos(lower(text), lower($4)) > 0 THEN text END AS text, (
            SELECT json_agg(a ORDER BY number)::text FROM action_states a WHERE a.turn = m.turn
            AND strpos(lower(arguments::text || result), lower($4)) > 0) AS actions
        FROM (
            SELECT * FROM messages WHERE conversation = $1 AND (placed, id) <= ($2, $3)
            ORDER BY placed DESC, id DESC {at_most(_MOST_MESSAGES)}
        ) m WHERE role = 'user' ORDER BY placed, id
        """,
        message.conversation,
        message.placed,
        message.id,
        word,
    )
    calls = [each for row in rows for each in _ACTIONS.validate_json(row["actions"] or "[]")]
    return [row["text"] for row in rows if row["text"]], calls


async def next_fold(db: Db, conversation: UUID) -> Fold | None:
    """None if no summary is due."""
    rows = await db.fetch(
        f"""
        SELECT c.summary, c.summary_fence, due.* FROM conversations c LEFT JOIN LATERAL (
            SELECT * FROM (
                {_UNSUMMARISED} AND (m.placed, m.id) <= (
                    (SELECT placed FROM messages WHERE id = c.fold_through), c.fold_through)
                ORDER BY m.placed DESC, m.id DESC {at_most(_MOST_FOLDED)}
            ) latest ORDER BY placed, id LIMIT {_MOST_MESSAGES}
        ) due ON true WHERE c.id = $1 AND c.fold_through IS NOT NULL
        """,
        conversation,
    )
    if not rows:
        return None
    return Fold(History(rows[0]["summary"], _exchanges(rows)), rows[0]["summary_fence"])


def _exchanges(rows: Iterable[asyncpg.Record]) -> tuple[Exchange, ...]:
    exchanges: list[Exchange] = []
    for row in rows:
        if row["role"] == "user":
            actions = _ACTIONS.validate_json(row["actions"]) if row["actions"] else ()
            exchanges.append(Exchange(row["id"], row["text"], actions, "", row["placed"]))
        elif row["role"] == "assistant":
            unanswered = exchanges and not exchanges[-1].reply
            asked = exchanges.pop() if unanswered else Exchange(0, "", placed=row["placed"])
            exchanges.append(
                replace(asked, last_message=row["id"], reply=row["text"], relayed=row["relayed"])
            )
    return tuple(exchanges)


async def set_summary_due(db: Db, conversation: UUID, through: int) -> None:
    """It is never moved back."""
    await db.execute(
        """
        UPDATE conversations SET fold_through = (
            SELECT id FROM messages WHERE id IN (fold_through, $2)
            ORDER BY placed DESC, id DESC LIMIT 1)
        WHERE id = $1
        """,
        conversation,
        through,
    )


async def put_off_summary(db: Db, conversation: UUID, fence: int) -> bool:
    """False, with nothing changed, if a deletion has made it due anew."""
    done = await db.fetchval(
        """
        UPDATE conversations SET fold_through = NULL WHERE id = $1 AND summary_fence = $2
        RETURNING true
        """,
        conversation,
        fence,
    )
    return bool(done)


async def save_summary(db: Db, conversation: UUID, summary: str, through: int, fence: int) -> None:
    """Only ever moves forward, so a slow duplicate cannot undo a later summary."""
    await db.execute(
        """
        WITH saved AS (
            UPDATE conversations c
            SET summary = $2, summary_placed = m.placed, summary_message = m.id,
                fold_through = nullif(c.fold_through, m.id)
            FROM messages m WHERE c.id = $1 AND m.id = $3 AND c.summary_fence = $4
            AND (m.placed, m.id) > (c.summary_placed, c.summary_message)
            RETURNING c.id, m.placed
        )
        INSERT INTO summary_checkpoints SELECT id, placed, $3, $2 FROM saved
        """,
        conversation,
        summary,
        through,
        fence,
    )


async def rewind_summary(db: Connection, deleted: Located) -> bool:
    """Go back to the last summary from before a message that is gone. True if a fold is now due."""
    conversation = deleted.conversation
    # This takes the row's lock first, so no fold can be saved behind the statements below.
    await db.execute(
        "UPDATE conversations SET summary_fence = summary_fence + 1 WHERE id = $1", conversation
    )
    await db.execute(
        """
        DELETE FROM summary_checkpoints WHERE conversation = $1 AND (placed, message) >= ($2, $3)
        """,
        conversation,
        deleted.placed,
        deleted.id,
    )
    due = await db.fetchval(
        """
        WITH c AS (SELECT * FROM conversations WHERE id = $1), kept AS (
            (SELECT placed, message, summary FROM summary_checkpoints WHERE conversation = $1
             ORDER BY placed DESC, message DESC LIMIT 1)
            UNION ALL SELECT '-infinity', 0, '' ORDER BY placed DESC LIMIT 1
        ), goal AS (
            -- As far as the summary had come, or was due to.
            SELECT summary_placed AS placed, summary_message AS id FROM c
            UNION ALL SELECT placed, m.id FROM c JOIN messages m ON m.id = fold_through
            UNION ALL SELECT $2, $3 FROM c WHERE fold_through = $3
            ORDER BY placed DESC, id DESC LIMIT 1
        )
        UPDATE conversations
        SET summary = kept.summary, summary_placed = kept.placed, summary_message = kept.message,
            fold_through = (
                SELECT id FROM messages m WHERE conversation = $1
                AND (m.placed, m.id) > (kept.placed, kept.message)
                AND (m.placed, m.id) <= (goal.placed, goal.id)
                ORDER BY m.placed DESC, m.id DESC LIMIT 1)
        FROM kept, goal WHERE conversations.id = $1 RETURNING fold_through IS NOT NULL
        """,
        conversation,
        deleted.placed,
        deleted.id,
    )
    return bool(due)


async def awaiting_summary(db: Db) -> list[UUID]:
    rows = await db.fetch("SELECT id FROM conversations WHERE fold_through IS NOT NULL")
    return [row["id"] for row in rows]
