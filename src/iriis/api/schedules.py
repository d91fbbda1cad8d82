"""The times in a request for a call, a reminder or a task."""

import asyncio
from datetime import datetime

from pydantic import BaseModel, Field

from iriis.api.backend import Backend
from iriis.core.schedules import Repeat, WhenError, read_schedule
from iriis.store import owner


class Timed(BaseModel):
    when: str | None = Field(None, max_length=200, description="RFC 3339, or plain words.")
    repeat: str | None = Field(None, max_length=200, description="Plain words, or cron.")


async def schedule_of(
    backend: Backend, given: Timed, *, required: bool
) -> tuple[datetime, str | None, str]:
    """The first time, the rule of its repeats, and the zone that they were read in."""
    zone = await owner.timezone(backend.db, backend.settings)
    schedule = await asyncio.to_thread(read_schedule, given.when, given.repeat, datetime.now(zone))
    if required and not (given.when or "").strip() and not schedule.repeat:
        raise WhenError("Say `when`, as in “tomorrow at 9am”.")
    return schedule.at, schedule.repeat.rule if schedule.repeat else None, str(zone)


def in_words(rule: str | None) -> str | None:
    return str(Repeat(rule)) if rule else None
