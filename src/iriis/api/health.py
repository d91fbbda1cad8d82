"""How Iriis is doing."""

from typing import Annotated

from fastapi import APIRouter, Query

from iriis.api.backend import BackendDep
from iriis.api.fields import Limit, NumberCursor, number_of
from iriis.core.disk import lack_of_room
from iriis.core.errors import UnavailableError
from iriis.store import errors, models, owner, workers
from iriis.store.pages import Page

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def healthz(backend: BackendDep) -> dict[str, str]:
    """200 once a turn can run, and until then 503 with the reason. Needs no key."""
    if obstacle := lack_of_room(backend.settings.home) or await workers.obstacle(backend.db):
        raise UnavailableError(obstacle)
    await backend.workflows.check()
    return {"status": "ready"}


@router.get("/api/errors")
async def recent_errors(
    backend: BackendDep, cursor: NumberCursor = "", limit: Limit = 50
) -> Page[errors.LoggedError]:
    """The latest warnings and errors of every process, newest first."""
    return await errors.recent(backend.db, number_of(cursor), limit)


@router.get("/api/models")
async def model_health(backend: BackendDep) -> Page[models.ModelHealth]:
    return Page(await models.health(backend.db))


@router.get("/api/usage")
async def usage(
    backend: BackendDep, days: Annotated[int, Query(ge=1, le=366)] = 30
) -> Page[models.DayUsage]:
    """Tokens used, by day and model."""
    zone = await owner.timezone(backend.db, backend.settings)
    return Page(await models.usage_by_day(backend.db, zone, days))
