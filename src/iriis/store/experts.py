"""What experts have done and learned: their work, its verdicts, and their notes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

import asyncpg

from iriis.core.actions import Receipt
from iriis.core.delegations import KEEP_NOTE, Verdict
from iriis.core.errors import NotFoundError
from iriis.core.experts import Expert, Scope
from iriis.store.database import Connection, Db
from iriis.store.ledger import read_receipts, receipts_of
from iriis.store.messages import SHOWN_TEXT
from iriis.store.pages import Page, cursor_of, page, time_at

WorkState = Literal["queued", "working", "waiting", "asking", "done", "failed", "stopped"]

_SCORED = 1_000  # A scorecard counts this much of the latest work, so that it follows a change.
_MOST_NOTES = 200

_WORK = f"""
    SELECT d.id, d.expert, t.experts, d.home, d.callers[cardinality(d.callers)], d.job,
        coalesce((SELECT text FROM messages WHERE turn = d.id AND role = 'user'), ''),
        CASE WHEN d.status <> 'open' THEN d.status
            WHEN t.status = 'running' THEN 'working'
            WHEN question IS NOT NULL OR confirmation IS NOT NULL THEN 'asking'
            WHEN EXISTS (SELECT FROM turns_in_line WHERE id = d.id) THEN 'queued'
            ELSE 'waiting' END,
        question, confirmation,
        (SELECT {SHOWN_TEXT} FROM messages WHERE turn = d.id AND role = 'assistant'),
        array(SELECT text FROM interjections WHERE turn = d.id ORDER BY created),
        d.verdict, d.judge, d.created, d.ended,
        {receipts_of("d.id")} AS receipts,
        {cursor_of("d.created", "d.id")} AS cursor
    FROM delegations d JOIN turns t ON t.id = d.id, LATERAL (SELECT (
        SELECT (SELECT arguments->>'question' FROM action_details WHERE action = q.action)
        FROM expert_questions q WHERE turn = d.id AND NOT answered AND expires > now()
        ORDER BY expires LIMIT 1) AS question, (
        SELECT id FROM confirmations WHERE turn = d.id AND status = 'open'
        ORDER BY created LIMIT 1) AS confirmation) asked
    WHERE d.expert IS NOT NULL
"""


@dataclass(frozen=True)
class Work:
    """One delegation to an expert. Its `id` is also its turn's.

    While `asking` it has a `question`, which a steer answers, or a `confirmation`. While `waiting`
    it waits for other experts. `caller` is the turn that called on it.
    """

    id: UUID
    expert: str
    line: list[str]
    conversation: str
    caller: UUID | None
    job: UUID | None
    brief: str
    state: WorkState
    question: str | None
    confirmation: UUID | None
    result: str | None
    steering: list[str]
    verdict: Verdict | None
    judge: Literal["model", "owner"] | None
    created: datetime
    ended: datetime | None
    receipts: list[Receipt]


@dataclass(frozen=True)
class Score:
    """How often work was `routed` to an expert, and how that went. `seconds` is the median."""

    routed: int = 0
    good: int = 0
    poor: int = 0
    failed: int = 0
    seconds: float | None = None


@dataclass(frozen=True)
class Note:
    id: int
    expert: str
    text: str
    created: datetime


def _work(row: asyncpg.Record) -> Work:
    return Work(*row[:-2], receipts=read_receipts(row["receipts"]))  # type: ignore[misc]


async def work(
    db: Db, expert: str | None, only_open: bool, before: tuple[int, UUID] | None, limit: int
) -> Page[Work]:
    """The newest first."""
    microseconds, last_id = before or (None, UUID(int=0))
    rows = await db.fetch(
        f"""
        {_WORK} AND ($1::text IS NULL OR d.expert = $1) AND (NOT $2 OR d.status = 'open')
        AND (d.created, d.id) < ({time_at("$3")}, $4)
        ORDER BY d.created DESC, d.id DESC LIMIT $5 + 1
        """,
        *(expert, only_open, microseconds, last_id, limit),
    )
    return page(rows, limit, _work)


async def find_work(db: Db, id: UUID) -> Work:
    if row := await db.fetchrow(f"{_WORK} AND d.id = $1", id):
        return _work(row)
    raise NotFoundError("There is no such work of an expert's. It may have been deleted.")


async def unjudged(db: Db) -> list[UUID]:
    rows = await db.fetch(
        "SELECT id FROM delegations WHERE status = 'done' AND expert IS NOT NULL AND judge IS NULL"
    )
    return [row["id"] for row in rows]


async def judge(
    db: Db, id: UUID, verdict: Verdict | None, judge: Literal["model", "owner"]
) -> None:
    """The owner has the last word."""
    await db.execute(
        """
        UPDATE delegations SET verdict = $2, judge = $3
        WHERE id = $1 AND (judge IS NULL OR $3 = 'owner')
        """,
        *(id, verdict, judge),
    )


async def scorecard(db: Db) -> dict[str, Score]:
    rows = await db.fetch(
        f"""
        SELECT expert, count(*), count(*) FILTER (WHERE verdict = 'good'),
            count(*) FILTER (WHERE verdict = 'poor'),
            count(*) FILTER (WHERE status = 'failed' AND verdict IS NULL),
            percentile_cont(0.5) WITHIN GROUP (ORDER BY extract(epoch FROM ended - created))
        FROM (SELECT * FROM delegations WHERE expert IS NOT NULL
              ORDER BY created DESC LIMIT {_SCORED}) latest
        GROUP BY expert
        """
    )
    return {row[0]: Score(*row[1:]) for row in rows}


async def keep_note(db: Db, expert: Expert, text: str, action: str) -> None:
    """A note that it has already moves to the front, and its oldest make way."""
    await db.execute(
        f"""
        WITH replaced AS (
            DELETE FROM expert_notes WHERE expert = $1 AND action <> $4 AND (
                lower(text) = lower($3) OR id <= (
                    SELECT id FROM expert_notes WHERE expert = $1
                    ORDER BY id DESC OFFSET {_MOST_NOTES - 1} LIMIT 1))
        )
        INSERT INTO expert_notes (expert, team, text, action) VALUES ($1, $2, $3, $4)
        ON CONFLICT DO NOTHING
        """,
        *(expert.name, expert.team, text, action),
    )


async def notes_in_scope(db: Db, expert: Expert, scope: Scope) -> Sequence[Note]:
    """The newest first."""
    rows = await db.fetch(
        f"""
        SELECT id, expert, text, created FROM expert_notes
        WHERE CASE $3::text WHEN 'none' THEN false WHEN 'system' THEN true
            ELSE expert = $1 OR $3 = 'team' AND team = $2 END
        ORDER BY id DESC LIMIT {5 * _MOST_NOTES}
        """,
        *(expert.name, expert.team, scope),
    )
    return [Note(*row) for row in rows]


async def notes(db: Db, expert: str | None, before: int | None, limit: int) -> Page[Note]:
    rows = await db.fetch(
        """
        SELECT id, expert, text, created, id AS cursor FROM expert_notes
        WHERE ($1::text IS NULL OR expert = $1) AND ($2::bigint IS NULL OR id < $2)
        ORDER BY id DESC LIMIT $3 + 1
        """,
        *(expert, before, limit),
    )
    return page(rows, limit, lambda row: Note(*row[:-1]))


async def delete_note(db: Connection, id: int) -> None:
    """With the words of each call that kept it."""
    text = await db.fetchval("DELETE FROM expert_notes WHERE id = $1 RETURNING text", id)
    if text is None:
        raise NotFoundError("There is no such note. It may have been deleted already.")
    calls = await db.fetch(
        r"""
        UPDATE action_details SET arguments = '{}' FROM actions a
        WHERE a.id = action AND tool = $2
        AND lower(trim(regexp_replace(arguments->>'text', '\s+', ' ', 'g'))) = lower($1)
        RETURNING a.turn, step, position::text
        """,
        text,
        KEEP_NOTE,
    )
    await db.executemany(
        """
        UPDATE steps SET message = jsonb_set(
            message::jsonb - 'replay', ARRAY['calls', $3, 'arguments'], '{}')::json
        WHERE turn = $1 AND number = $2
        """,
        map(tuple, calls),
    )
