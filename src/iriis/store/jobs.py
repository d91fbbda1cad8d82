"""Jobs, their journals and their signals. A job's lock comes before those of its delegations."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime, timedelta
from uuid import UUID

import asyncpg
from pydantic import JsonValue, TypeAdapter

from iriis.core.actions import Action
from iriis.core.errors import NotFoundError
from iriis.core.jobs import Job, JobStatus, JobStep
from iriis.store.database import Connection, Db, placeholders
from iriis.store.pages import Page, latest

_JOB = [each.name for each in fields(Job)]
_STEP = [each.name for each in fields(JobStep)]
_JOB_COLUMNS, _STEP_COLUMNS = ", ".join(_JOB), ", ".join(_STEP)
_ACTIONS = TypeAdapter(list[Action])
_IS_OPEN = "status IN ('running', 'waiting', 'parked')"


def _job(row: asyncpg.Record) -> Job:
    return Job(*row[: len(_JOB)])


async def add(db: Db, job: Job) -> None:
    """Nothing happens if its id is taken."""
    await db.execute(
        f"INSERT INTO jobs ({_JOB_COLUMNS}) VALUES ({placeholders(_JOB)}) ON CONFLICT DO NOTHING",
        *vars(job).values(),
    )


async def get(db: Db, id: UUID, *, lock: bool = False) -> Job | None:
    locking = "FOR NO KEY UPDATE" if lock else ""
    row = await db.fetchrow(f"SELECT {_JOB_COLUMNS} FROM jobs WHERE id = $1 {locking}", id)
    return _job(row) if row else None


async def find(db: Db, id: UUID, *, lock: bool = False) -> Job:
    if job := await get(db, id, lock=lock):
        return job
    raise NotFoundError("There is no such job. It may have been deleted.")


async def update(db: Connection, job: Job) -> None:
    """This also fences off any attempt that is under way."""
    await db.execute(
        """
        UPDATE jobs SET status = $2, due = $3, result = $4, problem = $5, doubt = $6,
            fence = fence + 1, updated = clock_timestamp()
        WHERE id = $1
        """,
        *(job.id, job.status, job.due, job.result, job.problem, job.doubt),
    )


async def take(db: Db, id: UUID) -> Job | None:
    """For a new attempt, with its fence number. None if there is nothing to attempt."""
    row = await db.fetchrow(
        f"""
        UPDATE jobs SET status = 'running', fence = fence + 1
        WHERE id = $1 AND status IN ('running', 'waiting') RETURNING {_JOB_COLUMNS}
        """,
        id,
    )
    return _job(row) if row else None


async def holds(db: Db, job: Job, *, lock: bool = False) -> bool:
    """Whether the attempt that took `job` is still the latest."""
    locking = "FOR NO KEY UPDATE" if lock else ""
    fence = await db.fetchval(f"SELECT fence FROM jobs WHERE id = $1 {locking}", job.id)
    return bool(fence == job.fence)


async def mark_outside(db: Connection, id: UUID) -> None:
    await db.execute("UPDATE jobs SET outside = true WHERE id = $1", id)


async def delete(db: Db, id: UUID) -> None:
    await db.execute("DELETE FROM jobs WHERE id = $1", id)


async def listed(
    db: Db,
    flow: str | None,
    statuses: Sequence[JobStatus] | None,
    before: tuple[int, UUID] | None,
    limit: int,
) -> Page[Job]:
    """The newest first."""
    select = f"""
        SELECT {_JOB_COLUMNS} FROM jobs
        WHERE ($4::text IS NULL OR $4 IN (flow, split_part(flow, '/', 2)))
        AND ($5::text[] IS NULL OR status = ANY($5))
    """
    return await latest(db, select, "created", before, limit, _job, flow, statuses)


async def count_open(db: Db) -> dict[str, int]:
    rows = await db.fetch(f"SELECT flow, count(*) FROM jobs WHERE {_IS_OPEN} GROUP BY flow")
    return {row[0]: row[1] for row in rows}


async def lock_open(db: Connection, flow: str | None, job: UUID | None) -> list[UUID]:
    """The open jobs that fit whichever is given. A flow may be named without its expert."""
    rows = await db.fetch(
        f"""
        SELECT id FROM jobs WHERE {_IS_OPEN} AND ($2::uuid IS NULL OR id = $2)
        AND ($1::text IS NULL OR $1 IN (flow, split_part(flow, '/', 2)))
        ORDER BY id FOR NO KEY UPDATE
        """,
        flow,
        job,
    )
    return [row["id"] for row in rows]


async def needing_a_look(db: Db, within: timedelta) -> dict[UUID, bool]:
    """Those that run or are soon to, and whether each may have missed its wake."""
    rows = await db.fetch(
        """
        SELECT id, bool_or(missed) FROM (
            SELECT id, false AS missed FROM jobs WHERE status = 'running'
            UNION ALL SELECT id, due <= now() FROM jobs WHERE due < now() + $1
            UNION ALL SELECT job, true FROM job_steps s JOIN jobs ON jobs.id = job
            WHERE s.status = 'waiting' AND jobs.status = 'waiting' AND place IS NOT NULL
            AND CASE kind
                WHEN 'sleep' THEN false
                WHEN 'signal' THEN EXISTS (
                    SELECT FROM job_signals WHERE job = s.job AND name = s.name)
                ELSE NOT EXISTS (SELECT FROM delegations WHERE id = s.id AND status = 'open') END
        ) found GROUP BY id
        """,
        within,
    )
    return {row[0]: row[1] for row in rows}


async def work_of(db: Db, job: UUID, *, only_open: bool = False) -> list[UUID]:
    """The delegations that the flow itself began."""
    rows = await db.fetch(
        """
        SELECT id FROM delegations
        WHERE job = $1 AND callers = '{}' AND (status = 'open' OR NOT $2) ORDER BY created
        """,
        job,
        only_open,
    )
    return [row["id"] for row in rows]


async def calls_of(db: Db, job: UUID) -> list[Action]:
    """Its own and its experts', oldest first."""
    found = await db.fetchval(
        """
        SELECT json_agg(a ORDER BY number)::text FROM action_states a
        WHERE turn = ANY(array(SELECT id FROM delegations WHERE job = $1))
        """,
        job,
    )
    return _ACTIONS.validate_json(found or "[]")


async def journal_size(db: Db, job: UUID) -> int:
    query = "SELECT coalesce(sum(length(result::text)), 0) FROM job_steps WHERE job = $1"
    return int(await db.fetchval(query, job))


async def steps(db: Db, job: UUID) -> list[JobStep]:
    """In order. Those that have no place come last."""
    rows = await db.fetch(
        f"SELECT {_STEP_COLUMNS} FROM job_steps WHERE job = $1 ORDER BY place, started", job
    )
    return [JobStep(*row) for row in rows]


async def latest_steps(db: Db, jobs: Sequence[UUID]) -> dict[UUID, JobStep]:
    rows = await db.fetch(
        f"""
        SELECT latest.* FROM unnest($1::uuid[]) asked, LATERAL (
            SELECT {_STEP_COLUMNS} FROM job_steps WHERE job = asked AND place IS NOT NULL
            ORDER BY place DESC LIMIT 1) latest
        """,
        jobs,
    )
    return {row["job"]: JobStep(*row) for row in rows}


async def save_step(db: Connection, step: JobStep) -> None:
    await db.execute(
        f"""
        INSERT INTO job_steps ({_STEP_COLUMNS}) VALUES ({placeholders(_STEP)})
        ON CONFLICT (id) DO UPDATE SET ({_STEP_COLUMNS}) = ({placeholders(_STEP)})
        """,
        *vars(step).values(),
    )


async def set_aside(db: Connection, job: UUID) -> None:
    """Take the steps out of their order, for the flow to find each again as it now stands."""
    await db.execute("UPDATE job_steps SET place = NULL WHERE job = $1", job)


async def sent_to(db: Connection, signal: UUID) -> list[UUID] | None:
    jobs: list[UUID] | None = await db.fetchval(
        "SELECT jobs FROM sent_signals WHERE id = $1", signal
    )
    return jobs


async def note_sent(db: Connection, signal: UUID, jobs: list[UUID]) -> None:
    await db.execute("INSERT INTO sent_signals VALUES ($1, $2)", signal, jobs)


async def add_signal(
    db: Connection, job: UUID, name: str, payload: JsonValue, outside: bool, most: int
) -> bool:
    """False if the job has `most` of that name in store already."""
    added = await db.fetchval(
        """
        INSERT INTO job_signals (job, name, payload, outside) SELECT $1, $2, $3, $4
        WHERE (SELECT count(*) FROM job_signals WHERE job = $1 AND name = $2) < $5 RETURNING true
        """,
        *(job, name, payload, outside, most),
    )
    return bool(added)


async def take_signal(
    db: Connection, job: UUID, name: str, by: datetime | None
) -> tuple[JsonValue, bool] | None:
    """The payload of the earliest that came in time, and whether it is outside text."""
    row = await db.fetchrow(
        """
        DELETE FROM job_signals WHERE number = (
            SELECT min(number) FROM job_signals
            WHERE job = $1 AND name = $2 AND created <= coalesce($3::timestamptz, 'infinity'))
        RETURNING payload, outside
        """,
        *(job, name, by),
    )
    return (row[0], row[1]) if row else None
