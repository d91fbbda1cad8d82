"""Delegated work: beginning it, waiting for it, and how it ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from iriis.core.delegations import AT_ONCE, Delegation, DelegationStatus
from iriis.core.errors import NotFoundError
from iriis.core.turns import Caller, TurnStatus
from iriis.store import turns
from iriis.store.database import Connection, Db, Pool, transaction

_PLACES_LEFT = f"""
    {AT_ONCE} - (SELECT count(*) FROM turns WHERE status = 'running' AND mode = 'expert')"""


@dataclass(frozen=True)
class Awaited:
    """What a turn waits for. `seconds` is how long its question to the owner has left."""

    is_expert: bool = False
    interrupted: bool = False
    callees: tuple[UUID, ...] = ()
    seconds: float | None = None


async def add(
    db: Connection, id: UUID, caller: Caller, expert: str | None, brief: str | None
) -> bool:
    """False, with nothing changed, if its id is taken."""
    name = f"delegation:{id}"
    if not await db.fetchval(
        """
        INSERT INTO conversations (id, name, hidden) VALUES ($1, $2, true)
        ON CONFLICT DO NOTHING RETURNING true
        """,
        id,
        name,
    ):
        return False
    await turns.enqueue(db, id, name, brief, caller.first_try, mode="expert" if expert else "flow")
    await db.execute(
        """
        WITH turn AS (UPDATE turns SET experts = $7, behalf = $8 WHERE id = $1)
        INSERT INTO delegations (id, expert, home, callers, action, job, vouched)
        VALUES ($1, $2, $3, $4, $5, $6, $9)
        """,
        *(id, expert, caller.conversation, caller.turns, caller.action, caller.job),
        *(caller.line_to(expert), caller.behalf, caller.vouched),
    )
    return True


async def get(db: Db, id: UUID) -> Delegation | None:
    query = "SELECT id, expert, home, callers, job, status, vouched FROM delegations WHERE id = $1"
    row = await db.fetchrow(query, id)
    return Delegation(row[0], row[1], row[2], tuple(row[3]), *row[4:]) if row else None


async def find(db: Db, id: UUID) -> Delegation:
    if found := await get(db, id):
        return found
    raise NotFoundError("There is no such work of an expert's. It may have been deleted.")


async def unfinished_try(db: Db, job: UUID, expert: str) -> UUID | None:
    """The first of the tries, if this expert's last work for the job came to no result."""
    first: UUID | None = await db.fetchval(
        """
        SELECT (SELECT coalesce(first_try, id) FROM turns WHERE id = d.id AND d.status <> 'done')
        FROM delegations d WHERE job = $1 AND expert = $2 AND callers = '{}'
        ORDER BY created DESC LIMIT 1
        """,
        job,
        expert,
    )
    return first


async def count_below(db: Db, turn: UUID) -> int:
    query = "SELECT count(*) FROM delegations WHERE callers @> ARRAY[$1::uuid]"
    count: int = await db.fetchval(query, turn)
    return count


async def all_open_below(db: Db, callers: Sequence[UUID]) -> list[UUID]:
    query = "SELECT id FROM delegations WHERE callers && $1 AND status = 'open'"
    return [row["id"] for row in await db.fetch(query, callers)]


async def is_asking(db: Db, turn: UUID) -> bool:
    """Whether this work, or any below this turn, waits for the owner."""
    asking: bool = await db.fetchval(
        """
        SELECT EXISTS (
            SELECT FROM delegations d WHERE status = 'open' AND $1 = ANY(id || callers) AND (
                EXISTS (SELECT FROM confirmations WHERE turn = d.id AND status = 'open') OR EXISTS (
                    SELECT FROM expert_questions
                    WHERE turn = d.id AND NOT answered AND expires > now())))
        """,
        turn,
    )
    return asking


async def lock_request(db: Connection, first_try: UUID | None) -> None:
    """Held while one of a request's experts claims a write."""
    await db.execute("SELECT pg_advisory_xact_lock(hashtext($1))", f"iriis writes {first_try}")


async def open_for(db: Db, home: str) -> list[Delegation]:
    """The experts at work for a conversation: those with a question first, then the latest."""
    rows = await db.fetch(
        """
        SELECT id FROM delegations d WHERE status = 'open' AND home = $1 AND expert IS NOT NULL
        ORDER BY (SELECT max(expires) FROM expert_questions WHERE turn = d.id AND NOT answered)
            DESC NULLS LAST, created DESC
        """,
        home,
    )
    return [found for row in rows if (found := await get(db, row["id"]))]


async def awaited(db: Db, turn: UUID) -> Awaited:
    row = await db.fetchrow(
        """
        SELECT mode = 'expert', interrupted, array(
            SELECT id FROM delegations WHERE callers @> ARRAY[$1::uuid] AND status = 'open'
            AND callers[cardinality(callers)] = $1 ORDER BY created), (
            SELECT extract(epoch FROM min(expires) - now())::float FROM expert_questions
            WHERE turn = $1 AND NOT answered AND expires > now())
        FROM turns WHERE id = $1 AND status <> 'closed'
        """,
        turn,
    )
    return Awaited(row[0], row[1], tuple(row[2]), row[3]) if row else Awaited()


async def begin(pool: Pool, turn: UUID) -> TurnStatus:
    """An expert that waits holds no place, so those that it waits for can always have one."""
    async with transaction(pool) as db:
        await db.execute("SELECT pg_advisory_xact_lock(hashtext('iriis experts'))")
        must_wait = await db.fetchval(
            f"""
            SELECT status = 'queued' AND NOT interrupted AND {_PLACES_LEFT} <= 0
            FROM turns WHERE id = $1
            """,
            turn,
        )
        return "queued" if must_wait else await turns.begin(db, turn)


async def next_to_run(db: Db) -> list[UUID]:
    """All that wait for a place, if there is one. Any of them may have been woken already."""
    rows = await db.fetch(
        f"""
        SELECT id FROM delegations d WHERE status = 'open' AND expert IS NOT NULL
        AND (SELECT status = 'queued' FROM turns_in_line WHERE id = d.id) AND {_PLACES_LEFT} > 0
        ORDER BY created
        """
    )
    return [row["id"] for row in rows]


async def end(db: Connection, turn: UUID, status: DelegationStatus) -> None:
    await db.execute(
        """
        WITH unasked AS (DELETE FROM expert_questions WHERE turn = $1)
        UPDATE delegations SET status = $2, ended = clock_timestamp()
        WHERE id = $1 AND status = 'open'
        """,
        turn,
        status,
    )


async def delete(db: Db, id: UUID) -> None:
    """With its words, and all the work below it."""
    await db.execute("DELETE FROM delegations WHERE id = $1", id)


async def ask(db: Connection, action: str, turn: UUID, lifetime: timedelta) -> bool:
    """False if this call has asked already."""
    query = "INSERT INTO expert_questions VALUES ($1, $2, now() + $3) ON CONFLICT DO NOTHING"
    return bool(await db.fetchval(f"{query} RETURNING true", action, turn, lifetime))


async def answered(db: Db, action: str) -> bool | None:
    """None while there is time yet."""
    was: bool | None = await db.fetchval(
        """
        SELECT answered FROM expert_questions WHERE action = $1 AND (answered OR expires <= now())
        """,
        action,
    )
    return was


async def has_interjection(db: Db, id: UUID) -> bool:
    return bool(await db.fetchval("SELECT true FROM interjections WHERE id = $1", id))


async def interject(
    db: Connection, id: UUID, turn: UUID, step: int, text: str, message: int | None
) -> None:
    """It answers an open question. The new fence has a step that is under way asked for again."""
    await db.execute(
        """
        WITH fenced AS (UPDATE turns SET fence = fence + 1 WHERE id = $2),
        unsaid AS (DELETE FROM events WHERE turn = $2 AND step = $3 AND name = 'sentence'),
        answered AS (
            UPDATE expert_questions SET answered = true WHERE turn = $2 AND expires > now())
        INSERT INTO interjections VALUES ($1, $2, $3, $4, $5)
        """,
        *(id, turn, step, text, message),
    )


async def save_briefing(db: Db, turn: UUID, sources: str) -> None:
    await db.execute(
        """
        INSERT INTO briefings SELECT id, $2 FROM turns
        WHERE id = $1 AND status <> 'closed' FOR NO KEY UPDATE ON CONFLICT DO NOTHING
        """,
        turn,
        sources,
    )


async def drop_briefing(db: Db, turn: UUID) -> None:
    await db.execute("DELETE FROM briefings WHERE turn = $1", turn)


async def stick(db: Db, conversation: str, expert: str | None) -> None:
    await db.execute(
        """
        INSERT INTO conversations (name, expert) VALUES ($1, $2)
        ON CONFLICT (name) DO UPDATE SET expert = $2
        """,
        conversation,
        expert,
    )
