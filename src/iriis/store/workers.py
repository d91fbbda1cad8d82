"""Which workers are alive, so that an API process of its own can tell whether a turn would run."""

from dataclasses import dataclass
from uuid import UUID

from pydantic import TypeAdapter

from iriis.store.database import Db

BEAT_SECONDS = 2
NO_WORKER = "No worker is running. Start one with `iriis worker`."


@dataclass(frozen=True)
class LocalProgress:
    label: str
    done: int
    total: int | None


@dataclass(frozen=True)
class LocalState:
    in_use: bool
    ready: bool
    progress: LocalProgress | None
    problem: str | None


@dataclass(frozen=True)
class WorkerState:
    # Why it cannot run a turn yet, if it cannot.
    obstacle: str | None
    # A digest of the settings that chose its models.
    lineup: str
    local: LocalState
    host: str = ""


_STATE = TypeAdapter(WorkerState)


async def installation(db: Db) -> UUID:
    found: UUID = await db.fetchval("SELECT id FROM installation")
    return found


async def beat(db: Db, worker: UUID, state: WorkerState) -> None:
    await db.execute(
        """
        WITH dead AS (DELETE FROM workers WHERE id <> $1 AND seen < now() - interval '1 hour')
        INSERT INTO workers VALUES ($1, now(), $2)
        ON CONFLICT (id) DO UPDATE SET seen = excluded.seen, state = excluded.state
        """,
        worker,
        _STATE.dump_python(state),
    )


async def leave(db: Db, worker: UUID) -> None:
    await db.execute("DELETE FROM workers WHERE id = $1", worker)


async def alive(db: Db) -> list[WorkerState]:
    """Those that can run a turn come first, then those whose local model is on its way."""
    rows = await db.fetch(
        f"SELECT state FROM workers WHERE seen > now() - interval '{4 * BEAT_SECONDS} seconds' "
        "ORDER BY seen DESC"
    )
    states = (_STATE.validate_python(row["state"]) for row in rows)
    return sorted(states, key=lambda each: (bool(each.obstacle), bool(each.local.problem)))


async def obstacle(db: Db) -> str | None:
    """Why no worker can run a turn, or None if one can."""
    states = await alive(db)
    return states[0].obstacle if states else NO_WORKER
