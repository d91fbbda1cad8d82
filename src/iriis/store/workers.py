"""Which workers are alive, so that an API process of its own can tell whether a turn would run."""

from uuid import UUID

from iriis.store.database import Db

BEAT_SECONDS = 2


async def installation(db: Db) -> UUID:
    found: UUID = await db.fetchval("SELECT id FROM installation")
    return found


async def beat(db: Db, worker: UUID, obstacle: str | None) -> None:
    await db.execute(
        """
        WITH dead AS (DELETE FROM workers WHERE id <> $1 AND seen < now() - interval '1 hour')
        INSERT INTO workers VALUES ($1, now(), $2)
        ON CONFLICT (id) DO UPDATE SET seen = excluded.seen, obstacle = excluded.obstacle
        """,
        worker,
        obstacle,
    )


async def leave(db: Db, worker: UUID) -> None:
    await db.execute("DELETE FROM workers WHERE id = $1", worker)


async def obstacle(db: Db) -> str | None:
    """Why no worker can run a turn, or None if one can."""
    best = await db.fetchrow(
        f"""
        SELECT obstacle FROM workers WHERE seen > now() - interval '{4 * BEAT_SECONDS} seconds'
        ORDER BY obstacle NULLS FIRST LIMIT 1
        """
    )
    return best["obstacle"] if best else "No worker is running. Start one with `iriis worker`."
