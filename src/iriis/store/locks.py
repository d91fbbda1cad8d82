"""Locks that one process holds for as long as it lives, for the jobs that only one may do."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from uuid import UUID

from iriis.store.database import CONNECTION_ERRORS, Connection, Db, Pool

TOOL_SERVERS = "iriis tool servers"

# Names the connection that holds that lock. Null while none does.
TOOL_HOLDER = f"""(
    SELECT md5(pid::text)::uuid FROM pg_locks
    WHERE locktype = 'advisory' AND granted AND objid = hashtext('{TOOL_SERVERS}')::oid
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) LIMIT 1)"""


@asynccontextmanager
async def try_lock(pool: Pool, name: str) -> AsyncIterator["Connection | None"]:
    """The connection that holds it, which must not idle for 30 s. None if another has it."""
    async with pool.acquire() as db:
        is_ours = True  # If the query is cut off, it may have taken the lock.
        try:
            is_ours = await db.fetchval("SELECT pg_try_advisory_lock(hashtext($1))", name)
            if is_ours:
                # A worker that hangs, or whose machine is gone, would otherwise keep the lock.
                await db.execute(
                    "SELECT set_config(name, '30s', false) FROM pg_settings "
                    "WHERE name = 'idle_session_timeout'"
                )
            yield db if is_ours else None
        finally:
            if is_ours:
                with suppress(*CONNECTION_ERRORS):
                    db.terminate()  # The lock must not go back into the pool.


async def tool_holder(db: Db) -> UUID | None:
    session: UUID | None = await db.fetchval(f"SELECT {TOOL_HOLDER}")
    return session
