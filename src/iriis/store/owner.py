"""What the owner chose in the app."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from iriis.core.settings import Settings
from iriis.store.database import Db


@dataclass(frozen=True)
class Choices:
    set_up: bool
    timezone: str | None


async def choices(db: Db) -> Choices:
    row = await db.fetchrow("SELECT set_up, timezone FROM owner")
    assert row, "the migration makes the one row"
    return Choices(*row)


async def choose(db: Db, *, set_up: bool | None, timezone: str | None) -> None:
    """None leaves a choice as it is."""
    query = "UPDATE owner SET set_up = coalesce($1, set_up), timezone = coalesce($2, timezone)"
    await db.execute(query, set_up, timezone)


async def timezone(db: Db, settings: Settings) -> ZoneInfo:
    """IRIIS_TIMEZONE, else the owner's choice, else the machine's. Ask at each use."""
    chosen = None if settings.timezone_locked else (await choices(db)).timezone
    return ZoneInfo(chosen) if chosen else settings.timezone
