"""Background tasks, and the log of their rounds."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from datetime import datetime, timedelta
from uuid import UUID

import asyncpg
from pydantic import TypeAdapter

from iriis.core.actions import Action, Receipt
from iriis.core.background import Outcome, Task, TaskStatus
from iriis.core.errors import NotFoundError
from iriis.store.database import Connection, Db, placeholders
from iriis.store.ledger import read_receipts
from iriis.store.messages import RECEIPTS, SHOWN_TEXT
from iriis.store.pages import Page, latest, page

_NAMES = [field.name for field in fields(Task)]
_COLUMNS = ", ".join(_NAMES)
_PLACES = placeholders(_NAMES)
_ACTIONS = TypeAdapter(list[Action])


@dataclass(frozen=True)
class Round:
    number: int
    turn: UUID
    started: datetime
    ended: datetime | None
    outcome: Outcome | None
    report: str
    receipts: list[Receipt]


def workspace(task: UUID) -> str:
    """The name of its hidden conversation."""
    return f"task:{task}"


def _task(row: asyncpg.Record) -> Task:
    return Task(*row[: len(_NAMES)])


async def add(db: Db, task: Task) -> None:
    """Nothing happens if its id is taken."""
    await db.execute(
        f"""
        WITH made AS (
            INSERT INTO conversations (id, name, title, hidden)
            VALUES ($1, ${len(_NAMES) + 1}, $2, true) ON CONFLICT DO NOTHING
        )
        INSERT INTO tasks ({_COLUMNS}) VALUES ({_PLACES}) ON CONFLICT DO NOTHING
        """,
        *astuple(task),
        workspace(task.id),
    )


async def get(db: Db, id: UUID) -> Task | None:
    row = await db.fetchrow(f"SELECT {_COLUMNS} FROM tasks WHERE id = $1", id)
    return _task(row) if row else None


async def find(db: Db, id: UUID) -> Task:
    if task := await get(db, id):
        return task
    raise NotFoundError("There is no such task. It may have been deleted.")


async def by_prefix(db: Db, prefix: str) -> UUID | None:
    id: UUID | None = await db.fetchval("SELECT id FROM tasks WHERE id::text ^@ $1", prefix)
    return id


async def lock(db: Connection) -> None:
    """One lock for all of them, since they share their places. It comes before any other."""
    await db.execute("SELECT pg_advisory_xact_lock(hashtext('iriis tasks'))")


async def update(db: Connection, task: Task) -> None:
    await db.execute(f"UPDATE tasks SET ({_COLUMNS}) = ({_PLACES}) WHERE id = $1", *astuple(task))


async def next_to_run(db: Db, at_once: int) -> list[UUID]:
    """The due ones for which there is a place, those that have waited longest first."""
    rows = await db.fetch(
        """
        SELECT id FROM tasks WHERE status = 'scheduled' AND due <= clock_timestamp()
        ORDER BY source = 'autonomy', due, created
        LIMIT greatest(0, $1 - (SELECT count(*) FROM tasks WHERE turn IS NOT NULL))
        """,
        at_once,
    )
    return [row["id"] for row in rows]


async def needing_a_look(db: Db, within: timedelta) -> dict[UUID, bool]:
    """Those that run or are soon to, and whether each may have missed a signal."""
    rows = await db.fetch(
        """
        SELECT id, turn IS NOT NULL OR due <= now() FROM tasks
        WHERE turn IS NOT NULL OR status = 'scheduled' AND due < now() + $1 ORDER BY due
        """,
        within,
    )
    return {row[0]: row[1] for row in rows}


async def listed(
    db: Db, statuses: Sequence[TaskStatus] | None, before: tuple[int, UUID] | None, limit: int
) -> Page[Task]:
    """The newest first."""
    select = f"SELECT {_COLUMNS}, created FROM tasks WHERE $4::text[] IS NULL OR status = ANY($4)"
    return await latest(db, select, "created", before, limit, _task, statuses)


async def finished_since(db: Db, since: datetime, limit: int) -> list[Task]:
    # A finished task's `due` is still the end of the time that its last round had.
    rows = await db.fetch(
        f"""
        SELECT {_COLUMNS} FROM tasks WHERE status IN ('done', 'failed') AND due > $1
        ORDER BY due DESC LIMIT $2
        """,
        since,
        limit,
    )
    return list(map(_task, rows))


async def self_started(db: Db) -> list[UUID]:
    rows = await db.fetch(
        "SELECT id FROM tasks WHERE source = 'autonomy' AND status IN ('scheduled', 'running')"
    )
    return [row["id"] for row in rows]


async def in_other_zones(db: Db, zone: str) -> list[UUID]:
    rows = await db.fetch(
        "SELECT id FROM tasks WHERE status = 'scheduled' AND repeat IS NOT NULL AND zone <> $1",
        zone,
    )
    return [row["id"] for row in rows]


async def begin_round(db: Connection, task: Task) -> None:
    await db.execute("INSERT INTO rounds VALUES ($1, $2, $3)", task.id, task.runs, task.turn)


async def end_round(db: Connection, turn: UUID, outcome: Outcome) -> None:
    await db.execute("UPDATE rounds SET outcome = $2, ended = now() WHERE turn = $1", turn, outcome)


async def rounds(db: Db, task: UUID, before: int | None, limit: int) -> Page[Round]:
    """The latest first."""
    rows = await db.fetch(
        f"""
        SELECT r.number, r.turn, t.created, ended, outcome, coalesce({SHOWN_TEXT}, ''),
            {RECEIPTS} AS receipts, r.number AS cursor
        FROM rounds r JOIN turns t ON t.id = r.turn
        LEFT JOIN messages m ON m.turn = r.turn AND role = 'assistant'
        WHERE task = $1 AND ($2::bigint IS NULL OR r.number < $2)
        ORDER BY r.number DESC LIMIT $3 + 1
        """,
        task,
        before,
        limit,
    )
    return page(rows, limit, _round)


def _round(row: asyncpg.Record) -> Round:
    number, turn, started, ended, outcome, report, receipts, _ = row
    return Round(number, turn, started, ended, outcome, report, read_receipts(receipts))


async def calls_of_run(db: Db, task: Task) -> list[Action]:
    """Of all the rounds of the run that is under way, oldest first."""
    found = await db.fetchval(
        """
        SELECT json_agg(a ORDER BY number)::text FROM action_states a
        WHERE turn = ANY($1::uuid || array(SELECT id FROM turns WHERE first_try = $1))
        """,
        task.first_turn,
    )
    return _ACTIONS.validate_json(found or "[]")


async def notes_of_run(db: Db, task: Task) -> list[str]:
    rows = await db.fetch(
        """
        SELECT text FROM messages WHERE role = 'assistant' AND text <> '' AND conversation = $2
        AND turn = ANY($1::uuid || array(SELECT id FROM turns WHERE first_try = $1)) ORDER BY id
        """,
        task.first_turn,
        task.id,
    )
    return [row["text"] for row in rows]
