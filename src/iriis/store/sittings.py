"""Sittings: the runs of a conversation between long pauses, each with its digest."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from iriis.core.mind import Digest
from iriis.store.database import Connection, Db
from iriis.store.messages import Located


@dataclass(frozen=True)
class Sitting:
    id: UUID
    conversation: UUID
    started: datetime
    ended: datetime | None
    digest: str | None
    fence: int


@dataclass(frozen=True)
class Run:
    """When a run of messages ends, and when the next begins, if there is one."""

    last: datetime
    following: datetime | None


async def begin(db: Db, conversation: UUID, at: datetime, pause: timedelta) -> None:
    """Open one, with the study that will close it, unless one is open."""
    await db.execute(
        """
        WITH opened AS (
            INSERT INTO sittings (conversation, started) SELECT $1, $2
            WHERE $2 > ALL(
                SELECT coalesce(ended, 'infinity') FROM sittings WHERE conversation = $1
                ORDER BY started DESC LIMIT 1)
            ON CONFLICT DO NOTHING RETURNING id
        )
        INSERT INTO studies (kind, subject, due)
        SELECT 'digest', id, $2::timestamptz + $3::interval FROM opened
        """,
        conversation,
        at,
        pause,
    )


async def lock(db: Connection, id: UUID) -> Sitting | None:
    """No message can join its conversation, or leave it, until the transaction ends."""
    await db.execute(
        """
        SELECT FROM conversations WHERE id = (SELECT conversation FROM sittings WHERE id = $1)
        FOR NO KEY UPDATE
        """,
        id,
    )
    row = await db.fetchrow("SELECT * FROM sittings WHERE id = $1", id)
    return Sitting(*row) if row else None


async def run_of(db: Db, sitting: Sitting, pause: timedelta) -> Run | None:
    """None if its messages have all been deleted."""
    row = await db.fetchrow(
        """
        SELECT placed, following FROM (
            SELECT placed, lead(placed) OVER (ORDER BY placed, id) AS following FROM messages
            WHERE conversation = $1 AND placed >= $2 AND placed <= coalesce($3::timestamptz, now())
        ) m WHERE following IS NULL OR following > placed + $4 LIMIT 1
        """,
        sitting.conversation,
        sitting.started,
        sitting.ended,
        pause,
    )
    return Run(*row) if row else None


async def close(db: Connection, id: UUID, ended: datetime) -> None:
    await db.execute("UPDATE sittings SET ended = $2 WHERE id = $1", id, ended)


async def drop(db: Connection, id: UUID) -> None:
    await db.execute("DELETE FROM sittings WHERE id = $1", id)


async def save_digest(db: Connection, id: UUID, digest: str) -> None:
    await db.execute("UPDATE sittings SET digest = $2 WHERE id = $1", id, digest)


async def void_digest(db: Connection, deleted: Located) -> bool:
    """Take back the digest that covered a message. True if another is now due."""
    voided = await db.fetchval(
        """
        WITH voided AS (
            UPDATE sittings SET digest = NULL, fence = fence + 1
            WHERE conversation = $1 AND $2 BETWEEN started AND ended RETURNING id
        ), quoted AS (
            DELETE FROM grounds WHERE digest = (SELECT id FROM voided)
        ), due AS (
            INSERT INTO studies (kind, subject) SELECT 'digest', id FROM voided
            ON CONFLICT DO NOTHING
        )
        SELECT true FROM voided
        """,
        deleted.conversation,
        deleted.placed,
    )
    return bool(voided)


async def digests(
    db: Db, conversation: UUID | None, start: datetime, end: datetime, limit: int
) -> list[Digest]:
    """Of the last few sittings that ended in this time, oldest first."""
    rows = await db.fetch(
        f"""
        SELECT id, ended, digest FROM sittings
        WHERE {"conversation = $1" if conversation else "$1::uuid IS NULL"}
        AND ended >= $2 AND ended < $3 AND digest IS NOT NULL ORDER BY ended DESC LIMIT $4
        """,
        conversation,
        start,
        end,
        limit,
    )
    return [Digest(*row) for row in reversed(rows)]
