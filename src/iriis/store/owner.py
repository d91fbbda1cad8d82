"""What the owner chose in the app."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from iriis.core.settings import Settings
from iriis.store.database import Db


@dataclass(frozen=True)
class Choices:
    set_up: bool
    timezone: str | None
    learning: bool
    journal: bool


@dataclass(frozen=True)
class InForce:
    timezone: ZoneInfo
    learning: bool
    journal: bool


async def choices(db: Db) -> Choices:
    row = await db.fetchrow("SELECT set_up, timezone, learning, journal FROM owner")
    assert row, "the migration makes the one row"
    return Choices(*row)


async def choose(
    db: Db,
    *,
    set_up: bool | None = None,
    timezone: str | None = None,
    learning: bool | None = None,
    journal: bool | None = None,
) -> None:
    """None leaves a choice as it is."""
    await db.execute(
        """
        UPDATE owner SET set_up = coalesce($1, set_up), timezone = coalesce($2, timezone),
            learning = coalesce($3, learning), journal = coalesce($4, journal)
        """,
        *(set_up, timezone, learning, journal),
    )


async def in_force(db: Db, settings: Settings) -> InForce:
    """A variable that is set, else the owner's choice, else the default. Ask at each use."""
    chosen = await choices(db)
    zone = None if settings.timezone_locked else chosen.timezone
    return InForce(
        ZoneInfo(zone) if zone else settings.timezone,
        chosen.learning if settings.learning is None else settings.learning,
        chosen.journal if settings.journal is None else settings.journal,
    )


async def timezone(db: Db, settings: Settings) -> ZoneInfo:
    return (await in_force(db, settings)).timezone


async def last_night(db: Db) -> datetime:
    """When the nightly work was last begun."""
    at: datetime = await db.fetchval("SELECT last_night FROM owner")
    return at


async def begin_night(db: Db, after: datetime) -> bool:
    """False if another attempt has begun it."""
    query = "UPDATE owner SET last_night = now() WHERE last_night = $1 RETURNING true"
    return bool(await db.fetchval(query, after))
