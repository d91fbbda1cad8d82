"""Webhooks, and which deliveries each has had. Only a secret's digest is stored."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from iriis.core.errors import NotFoundError
from iriis.store.database import Connection, Db
from iriis.store.keys import digest

_COLUMNS = """id, name, goal, conversation, flow, signal, created,
    (SELECT max(received) FROM webhook_deliveries WHERE webhook = webhooks.id AND taken)"""
_GONE = "There is no webhook with that id. `iriis webhooks` lists them."


@dataclass(frozen=True)
class Webhook:
    """It has either a `goal`, or a `flow` and a `signal`."""

    id: UUID
    name: str
    goal: str | None
    conversation: str
    flow: str | None
    signal: str | None
    created: datetime
    last_used: datetime | None


@dataclass(frozen=True)
class Load:
    """A webhook's deliveries of the last minute, and its tasks that are not over."""

    recent: int
    open_tasks: int


async def add(
    db: Db,
    name: str,
    secret: str,
    *,
    goal: str | None,
    conversation: str,
    flow: str | None,
    signal: str | None,
) -> Webhook:
    row = await db.fetchrow(
        f"""
        INSERT INTO webhooks (name, digest, goal, conversation, flow, signal)
        VALUES ($1, $2, $3, $4, $5, $6) RETURNING {_COLUMNS}
        """,
        *(name, digest(secret), goal, conversation, flow, signal),
    )
    assert row
    return Webhook(*row)


async def listed(db: Db) -> list[Webhook]:
    rows = await db.fetch(f"SELECT {_COLUMNS} FROM webhooks ORDER BY created")
    return [Webhook(*row) for row in rows]


async def opened_by(db: Db, id: UUID, secret: str) -> Webhook | None:
    query = f"SELECT {_COLUMNS} FROM webhooks WHERE id = $1 AND digest = $2"
    row = await db.fetchrow(query, id, digest(secret))
    return Webhook(*row) if row else None


async def delete(db: Db, id: UUID) -> None:
    if not await db.fetchval("DELETE FROM webhooks WHERE id = $1 RETURNING true", id):
        raise NotFoundError(_GONE)


async def lock(db: Connection, id: UUID) -> None:
    """Its deliveries are let in one at a time, whichever process has them."""
    if not await db.fetchval("SELECT true FROM webhooks WHERE id = $1 FOR NO KEY UPDATE", id):
        raise NotFoundError(_GONE)


async def load(db: Db, id: UUID) -> Load:
    row = await db.fetchrow(
        """
        SELECT (SELECT count(*) FROM webhook_deliveries
                WHERE webhook = $1 AND received > now() - interval '1 minute'),
               (SELECT count(*) FROM tasks JOIN webhook_deliveries USING (id)
                WHERE webhook = $1 AND (status = 'scheduled' OR turn IS NOT NULL))
        """,
        id,
    )
    assert row
    return Load(*row)


async def was_taken(db: Db, delivery: UUID) -> bool:
    return bool(await db.fetchval("SELECT taken FROM webhook_deliveries WHERE id = $1", delivery))


async def note_delivery(db: Db, id: UUID, delivery: UUID) -> None:
    await db.execute(
        "INSERT INTO webhook_deliveries (id, webhook) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        delivery,
        id,
    )


async def note_taken(db: Db, delivery: UUID) -> None:
    await db.execute("UPDATE webhook_deliveries SET taken = true WHERE id = $1", delivery)
