"""A database that comes back from a backup. What was open in it may have been finished since."""

from dataclasses import dataclass
from datetime import UTC, datetime

from iriis.core.calls import LATE
from iriis.core.errors import ConflictError
from iriis.core.schedules import Repeat
from iriis.core.turns import TurnState
from iriis.core.zones import stored_zone
from iriis.store import ledger, tasks, turns
from iriis.store.database import (
    UNFINISHED_RESTORE,
    Connection,
    Db,
    Pool,
    applied_migrations,
    migrate,
    transaction,
)

_MAY_BE_DONE = "Iriis was restored from a backup, and this may have been done since that was made."
_NOT_SENT = "Iriis was restored from a backup, and this may have been sent since that was made."
_ANALYZE_SECONDS = 3600

# Each table, view, sequence, function and enum that is neither Postgres's nor an extension's.
_OBJECTS = """
    SELECT found.type, found.identity FROM (
        SELECT tableoid, oid FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S')
        UNION ALL SELECT tableoid, oid FROM pg_proc
        UNION ALL SELECT tableoid, oid FROM pg_type WHERE typtype = 'e'
    ) each (catalogue, id), pg_identify_object(catalogue, id, 0) found
    WHERE id >= 16384 AND found.schema !~ '^pg_' AND NOT EXISTS (
        SELECT FROM pg_depend WHERE (classid, objid) = (catalogue, id) AND deptype IN ('e', 'i'))
    ORDER BY 1 DESC, 2
"""


@dataclass(frozen=True)
class Doubts:
    """How many of each there were. `work` is the requests, tasks and flows that are in doubt."""

    writes: int
    questions: int
    repeats: int
    notices: int
    work: int


async def claim(pool: Pool) -> None:
    """Make sure that the database is empty. Only an unfinished restore is cleared away."""
    async with transaction(pool) as db:
        if not (objects := await db.fetch(_OBJECTS)):
            return
        if not await _is_unfinished(db):
            raise ConflictError(
                f"DATABASE_URL's database is not empty: it has the {' '.join(objects[0])}. "
                "Create a new database, and name that."
            )
        for kind, name in objects:
            await db.execute(f"DROP {kind} IF EXISTS {name} CASCADE")


async def _is_unfinished(db: Connection) -> bool:
    """Another program's database may have a table of migrations too."""
    is_ours = await db.fetchval("SELECT to_regclass('summary_checkpoints') IS NOT NULL")
    return is_ours and UNFINISHED_RESTORE in await applied_migrations(db)


async def settle(db: Connection, *, renamed: bool) -> Doubts:
    """Finish a restore. `renamed` parts it from the workflows that a Temporal may still hold."""
    await db.execute("DELETE FROM migrations WHERE number = $1", UNFINISHED_RESTORE)
    await migrate(db)
    if renamed:
        await db.execute("UPDATE installation SET id = gen_random_uuid()")
    await db.execute("ANALYZE", timeout=_ANALYZE_SECONDS)
    return Doubts(
        writes=await _doubt_writes(db) + await _doubt_offers(db),
        questions=await _warn_in_questions(db),
        repeats=await _skip_repeats(db),
        notices=await _drop_notices(db),
        work=await _doubt_work(db),
    )


async def _doubt_writes(db: Connection) -> int:
    """Built-in tools, whose names have no server's before them, went back with the database."""
    count = 0
    for turn in await turns.open_turns(db):
        state = await turns.read(db, turn)
        assert state
        for action in state.actions:
            asked = state.confirmation_of(action)
            if action.settled or not action.writes or "__" not in action.tool:
                continue
            if action.tier == "blocked" or (asked and asked.status == "open"):
                continue
            # As a call that was cut off, so that a model which tries it again is held up.
            await ledger.enter(db, action, "started", reason="approved" if asked else None)
            count += await ledger.enter(db, action, "unknown", _MAY_BE_DONE)
    return count


async def _doubt_offers(db: Connection) -> int:
    rows = await db.fetch(
        """
        WITH ended AS (
            UPDATE offers SET status = 'failed', plan = NULL, detail = $1
            WHERE status = 'applying' RETURNING id
        )
        INSERT INTO ledger SELECT actions.id, 'unknown' FROM ended JOIN actions ON turn = ended.id
        RETURNING true
        """,
        f"{_MAY_BE_DONE} Check the repository.",
    )
    return len(rows)


async def _warn_in_questions(db: Connection) -> int:
    rows = await db.fetch(
        """
        WITH warned AS (
            UPDATE confirmations SET question = question || $1
            WHERE status = 'open' AND strpos(question, $1) = 0 RETURNING id, question
        ), shown AS (
            UPDATE events SET data = data || jsonb_build_object('question', question) FROM warned
            WHERE turn IN (SELECT id FROM turns WHERE status <> 'closed')
            AND name = 'confirm' AND data->>'id' = warned.id::text
        )
        SELECT FROM warned
        """,
        f"\n\n{_MAY_BE_DONE} Approving could do it twice.",
    )
    return len(rows)


async def _skip_repeats(db: Connection) -> int:
    """A single call or reminder that has passed stays, and is told of as late without ringing."""
    now, count = datetime.now(UTC), 0
    for table, waiting, change in (
        ("calls", "true", "at = $2"),
        ("tasks", "first_turn IS NULL", "at = $2, due = $2"),
    ):
        rows = await db.fetch(
            f"""
            SELECT id, repeat, at, zone FROM {table}
            WHERE status = 'scheduled' AND repeat IS NOT NULL AND at < $1 AND {waiting}
            """,
            now - LATE,
        )
        for id, repeat, at, zone in rows:
            following = Repeat(repeat).next_after(now, at, stored_zone(zone))
            await db.execute(f"UPDATE {table} SET {change} WHERE id = $1", id, following)
        count += len(rows)
    return count


async def _drop_notices(db: Connection) -> int:
    """What they tell of is in its conversation all the same."""
    rows = await db.fetch(
        """
        WITH unplanned AS (UPDATE deliveries SET planned = true WHERE NOT planned RETURNING id),
        unsent AS (
            UPDATE sends SET status = 'failed', error = $1 WHERE status = 'pending'
            RETURNING delivery
        )
        SELECT id FROM unplanned UNION SELECT delivery FROM unsent
        """,
        _NOT_SENT,
    )
    return len(rows)


async def _doubt_work(db: Connection) -> int:
    """A task that is not yet due cannot have run, nor a flow that is still asleep."""
    due = await db.fetch(
        "SELECT id FROM tasks WHERE status = 'scheduled' AND first_turn IS NULL AND due <= now()"
    )
    count: int = await db.fetchval(
        """
        WITH work (id) AS (
            SELECT unnest($1::uuid[])
            UNION SELECT coalesce(first_try, id) FROM turns
                WHERE status <> 'closed' AND behalf IS NULL
            UNION SELECT first_turn FROM tasks
                WHERE status IN ('scheduled', 'running') AND first_turn IS NOT NULL
            UNION SELECT id FROM jobs WHERE status IN ('running', 'parked') OR status = 'waiting'
                AND NOT EXISTS (
                    SELECT FROM job_steps step WHERE job = jobs.id AND place IS NOT NULL
                    AND kind = 'sleep' AND step.status = 'waiting' AND step.due > now())
        ), noted AS (INSERT INTO restored_work TABLE work ON CONFLICT DO NOTHING)
        SELECT count(*) FROM work
        """,
        [(await tasks.find(db, row["id"])).next_turn for row in due],
    )
    return count


async def is_in_doubt(db: Db, state: TurnState) -> bool:
    """Retries, later rounds and experts all name their first try, and a flow's work its job."""
    first, job = state.turn.first_try or state.turn.id, state.delegation and state.delegation.job
    return bool(
        await db.fetchval("SELECT true FROM restored_work WHERE id IN ($1, $2)", first, job)
    )
