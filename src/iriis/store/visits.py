"""Visits: other programs' requests that stand alone, each in a hidden conversation of its own."""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from iriis.store.database import Connection, Db

_PREFIX = "visit:"


@dataclass(frozen=True)
class Earlier:
    """How long ago it was asked, and answered. The latter is zero while it is under way."""

    turn: UUID
    asked: timedelta
    answered: timedelta


def conversation_of(turn: UUID) -> str:
    return f"{_PREFIX}{turn}"


async def exists(db: Db, turn: UUID) -> bool:
    return bool(await db.fetchval("SELECT true FROM visits WHERE turn = $1", turn))


async def lock(db: Connection, name: str) -> None:
    """Keeps a request and its retry from both being taken for new."""
    await db.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", _PREFIX + name)


async def add_conversation(db: Connection, turn: UUID) -> None:
    query = "INSERT INTO conversations (name, hidden) VALUES ($1, true) ON CONFLICT DO NOTHING"
    await db.execute(query, conversation_of(turn))


async def add(db: Connection, turn: UUID, fingerprint: bytes) -> None:
    await db.execute("INSERT INTO visits VALUES ($1, $2)", turn, fingerprint)


async def fingerprint_of(db: Db, turn: UUID) -> bytes | None:
    found: bytes | None = await db.fetchval("SELECT fingerprint FROM visits WHERE turn = $1", turn)
    return found


async def latest_like(db: Db, fingerprint: bytes, within: timedelta) -> Earlier | None:
    row = await db.fetchrow(
        """
        SELECT v.turn, clock_timestamp() - v.created, coalesce(clock_timestamp() - m.created, '0')
        FROM visits v LEFT JOIN messages m ON m.turn = v.turn AND role = 'assistant'
        WHERE fingerprint = $1 AND v.created > now() - $2::interval
        ORDER BY v.created DESC LIMIT 1
        """,
        fingerprint,
        within,
    )
    return Earlier(*row) if row else None


async def older_than(db: Db, age: timedelta, limit: int) -> list[UUID]:
    """Of those that are over, the oldest first."""
    rows = await db.fetch(
        """
        SELECT turn FROM visits v JOIN turns ON turns.id = v.turn
        WHERE v.created < now() - $1::interval AND status = 'closed' ORDER BY v.created LIMIT $2
        """,
        age,
        limit,
    )
    return [row["turn"] for row in rows]
