"""The VAPID key, and the browsers that have subscribed to Web Push."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from iriis.store.database import Db


@dataclass(frozen=True)
class Subscription:
    id: UUID
    key: UUID | None
    name: str
    origin: str | None
    created: datetime
    endpoint: str = field(repr=False)
    p256dh: bytes = field(repr=False)
    auth: bytes = field(repr=False)


_SELECT = "SELECT id, key, name, origin, created, endpoint, p256dh, auth FROM push_subscriptions"


async def vapid_key(db: Db, make: Callable[[], str]) -> str:
    """Of those who ask first at the same time, all get the one that was stored."""
    while not (key := await db.fetchval("SELECT private_key FROM vapid")):
        await db.execute(
            "INSERT INTO vapid (private_key) VALUES ($1) ON CONFLICT DO NOTHING", make()
        )
    return str(key)


async def subscribe(
    db: Db,
    endpoint: str,
    p256dh: bytes,
    auth: bytes,
    *,
    key: UUID | None,
    name: str,
    origin: str | None,
) -> Subscription | None:
    """A device has one, so its new one replaces the old. None if `key` has just been revoked."""
    # The lock makes a revocation either come first, or see the new row.
    id = await db.fetchval(
        """
        WITH valid AS (SELECT kind FROM keys WHERE id = $1 AND revoked IS NULL FOR SHARE),
        replaced AS (
            DELETE FROM push_subscriptions
            WHERE key = $1 AND endpoint <> $4 AND (SELECT kind FROM valid) = 'device'
        )
        INSERT INTO push_subscriptions (key, name, origin, endpoint, p256dh, auth)
        SELECT $1, $2, $3, $4, $5, $6 WHERE $1 IS NULL OR EXISTS (SELECT FROM valid)
        ON CONFLICT (endpoint)
        DO UPDATE SET key = $1, name = $2, origin = $3, p256dh = $5, auth = $6
        RETURNING id
        """,
        *(key, name, origin, endpoint, p256dh, auth),
    )
    return await subscription(db, id) if id else None


async def subscriptions(db: Db) -> list[Subscription]:
    """Oldest first."""
    return [Subscription(*row) for row in await db.fetch(f"{_SELECT} ORDER BY created")]


async def subscription(db: Db, id: UUID) -> Subscription | None:
    row = await db.fetchrow(f"{_SELECT} WHERE id = $1", id)
    return Subscription(*row) if row else None


async def unsubscribe(db: Db, id: UUID) -> bool:
    query = "DELETE FROM push_subscriptions WHERE id = $1 RETURNING true"
    return bool(await db.fetchval(query, id))
