"""The owner's view of what Iriis does on its own, and their bounds on it."""

from dataclasses import dataclass
from datetime import datetime, time
from typing import Annotated

from fastapi import APIRouter
from pydantic import AfterValidator, BaseModel, Field

from iriis.activities import tasks as task_life
from iriis.api.backend import BackendDep
from iriis.api.fields import Limit, Name, NumberCursor, NumberId, number_of
from iriis.away.bounds import SESSIONS_A_DAY, standing_of
from iriis.core.wakes import REACH_OUTS, SESSIONS, Bounds, Project, ProjectKind, Wake
from iriis.store import projects, wakes
from iriis.store.pages import Page

router = APIRouter(prefix="/api", tags=["autonomy"])


def _local(value: time) -> time:
    if value.tzinfo:
        raise ValueError("Give a time of day with no offset, such as 22:00")
    return value


ClockTime = Annotated[time, AfterValidator(_local)]
ProjectId = NumberId


@dataclass(frozen=True)
class Autonomy(Bounds):
    """`locked` means that IRIIS_AUTONOMY decides `on`. The counts and the plan are today's."""

    locked: bool
    resting: bool
    next_wake: datetime | None
    tokens: int
    reach_outs: int
    sessions: int
    daily_sessions: int
    plan: str | None


class BoundsChange(BaseModel):
    on: bool | None = None
    rest_from: ClockTime | None = None
    rest_until: ClockTime | None = None
    daily_tokens: int | None = Field(None, ge=0, le=100_000_000)
    daily_reach_outs: int | None = Field(None, ge=0, le=20)


class NewProject(BaseModel):
    title: Name
    kind: ProjectKind = "project"


class ProjectChange(BaseModel):
    active: bool


@router.get("/autonomy")
async def read_autonomy(backend: BackendDep) -> Autonomy:
    now = await standing_of(backend.db, backend.settings)
    return Autonomy(
        **vars(now.bounds),
        locked=backend.settings.autonomy is not None,
        resting=now.rests_at(now.now),
        next_wake=now.next_wake if now.bounds.on and not now.bounds.halted else None,
        tokens=now.tokens,
        reach_outs=now.count(*REACH_OUTS),
        sessions=now.count(*SESSIONS),
        daily_sessions=SESSIONS_A_DAY,
        plan=next((each.detail for each in now.today if each.action == "plan"), None),
    )


@router.patch("/autonomy")
async def change_autonomy(change: BoundsChange, backend: BackendDep) -> Autonomy:
    """Switching it off also cancels the work that it began, even if a variable keeps it on."""
    await wakes.set_bounds(backend.db, **change.model_dump())
    if change.on is False:
        await task_life.cancel_own(backend.db, backend.workflows)
    backend.workflows.wake_soon("wake", backend.installation)
    return await read_autonomy(backend)


@router.get("/wakes")
async def list_wakes(
    backend: BackendDep, cursor: NumberCursor = "", limit: Limit = 50
) -> Page[Wake]:
    """Each one's thought and decision, the latest first."""
    return await wakes.newest(backend.db, number_of(cursor), limit)


@router.get("/projects")
async def list_projects(backend: BackendDep) -> Page[Project]:
    return Page(await projects.listed(backend.db, only_active=False))


@router.post("/projects")
async def add_project(new: NewProject, backend: BackendDep) -> Project:
    return await projects.find(
        backend.db, await projects.add(backend.db, new.kind, new.title, "owner")
    )


@router.patch("/projects/{id}")
async def change_project(id: ProjectId, change: ProjectChange, backend: BackendDep) -> Project:
    await projects.set_active(backend.db, id, change.active)
    return await projects.find(backend.db, id)


@router.delete("/projects/{id}", status_code=204)
async def delete_project(id: ProjectId, backend: BackendDep) -> None:
    await projects.find(backend.db, id)
    await projects.delete(backend.db, id)
