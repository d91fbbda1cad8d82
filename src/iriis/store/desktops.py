"""The desktops: which are online, and what they offer."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID, uuid4

from pydantic import TypeAdapter

from iriis.core.desktop import DesktopStart, OfferedServer
from iriis.store.database import Db
from iriis.store.listener import notify

# Announced when a desktop comes, goes or changes its offer.
TOPIC = "desktops"
BEAT_SECONDS = 1
# Of a row `d`. A holder that was killed cannot say so, and just stops beating.
ONLINE = f"(d.session IS NOT NULL AND d.seen > now() - interval '{4 * BEAT_SECONDS} seconds')"

_SERVERS = TypeAdapter(list[OfferedServer])


@dataclass(frozen=True)
class Desktop:
    """`id` is its key's. `version` grows with each offer, and is 0 before the first."""

    id: UUID
    name: str
    online: bool
    seen: datetime | None
    system: str | None
    version: int


async def listed(db: Db) -> list[Desktop]:
    """One for each key that stands, and is a desktop's or has been used as one. Oldest first."""
    rows = await db.fetch(
        f"""
        SELECT k.id, k.name, {ONLINE}, d.seen, d.system, coalesce(d.version, 0)
        FROM keys k LEFT JOIN desktops d ON d.key = k.id
        WHERE (k.kind = 'desktop' OR d.key IS NOT NULL) AND k.revoked IS NULL ORDER BY k.created
        """
    )
    return [Desktop(*row) for row in rows]


async def offered(db: Db, desktop: UUID) -> list[OfferedServer]:
    servers = await db.fetchval("SELECT servers::text FROM desktops WHERE key = $1", desktop)
    return _SERVERS.validate_json(servers or "[]")


async def arrive(db: Db, desktop: UUID, start: DesktopStart) -> tuple[UUID, str]:
    """A new session, which takes the place of any other, and the desktop's name.

    Its last offer stands until the next.
    """
    session = uuid4()
    name: str = await db.fetchval(
        """
        INSERT INTO desktops (key, session, system) VALUES ($1, $2, $3)
        ON CONFLICT (key) DO UPDATE SET session = $2, seen = now(), system = $3
        RETURNING (SELECT name FROM keys WHERE id = $1)
        """,
        *(desktop, session, start.system),
    )
    await notify(db, TOPIC)
    return session, name


async def offer(db: Db, session: UUID, servers: Sequence[OfferedServer]) -> None:
    await db.execute(
        "UPDATE desktops SET servers = $2, version = version + 1 WHERE session = $1",
        session,
        _SERVERS.dump_python(list(servers), mode="json"),
    )
    await notify(db, TOPIC)


async def beat(db: Db, session: UUID) -> bool:
    """False once another session has taken its place."""
    query = "UPDATE desktops SET seen = now() WHERE session = $1 RETURNING true"
    return bool(await db.fetchval(query, session))


async def leave(db: Db, session: UUID) -> None:
    await db.execute("UPDATE desktops SET session = NULL WHERE session = $1", session)
    await notify(db, TOPIC)
