"""Reads a time as the tools would, without scheduling anything."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime

from fastapi import APIRouter
from pydantic import AwareDatetime

from iriis.api.backend import BackendDep
from iriis.core.schedules import WhenError, local_time, read_schedule
from iriis.core.times.moments import YEARS, read_moment
from iriis.store import owner

router = APIRouter(prefix="/api", tags=["when"])


@dataclass(frozen=True)
class When:
    at: datetime
    local: str
    repeats: str | None = None


@router.get("/when", response_model_exclude_none=True)
async def read_when(
    text: str, backend: BackendDep, now: AwareDatetime | None = None, repeat: str | None = None
) -> When:
    """With `repeat`, even an empty one, it is read as a schedule: the past is then refused."""
    now = now or datetime.now(UTC)
    if now.year not in YEARS:
        raise WhenError(f"`now` is out of range. Use a year from {YEARS[0]} to {YEARS[-1]}.")
    zone = await owner.timezone(backend.db, backend.settings)
    # The first look-up of a place reads the zone database from disk.
    if repeat is not None:
        plan = await asyncio.to_thread(read_schedule, text, repeat, now.astimezone(zone))
        return When(plan.at, local_time(plan.at, zone), str(plan.repeat) if plan.repeat else None)
    moment = await asyncio.to_thread(read_moment, text, now.astimezone(zone))
    return When(moment.at, local_time(moment.at, zone))
