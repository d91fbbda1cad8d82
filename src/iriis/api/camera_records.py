"""What cameras leave behind, and the work that they hand off."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated
from uuid import UUID, uuid4

from fastapi import APIRouter, Path
from fastapi.responses import Response
from pydantic import BaseModel, Field

from iriis.activities.camera_jobs import report
from iriis.api.backend import BackendDep
from iriis.api.fields import (
    ActivityCursor,
    Limit,
    Name,
    NumberCursor,
    RowId,
    activity_of,
    number_of,
)
from iriis.core.camera import Run
from iriis.core.errors import NotFoundError
from iriis.core.workshop import LONGEST_QUESTION, MOST_STEPS
from iriis.store import camera_jobs, cameras, records
from iriis.store.camera_jobs import HandedJob
from iriis.store.pages import Page
from iriis.store.records import KeptReading, StepOutcome

router = APIRouter(prefix="/api", tags=["camera"])


@dataclass(frozen=True)
class OpenCamera:
    id: UUID
    conversation: str
    began: datetime


@dataclass(frozen=True)
class RunRecord(Run):
    """A step with no outcome was not completed."""

    outcomes: list[StepOutcome]


class NewReview(BaseModel):
    """The result goes to `conversation`, or else to the camera's, or else to the main one."""

    file: int = Field(ge=0, lt=2**63)
    question: str = Field(default="", max_length=LONGEST_QUESTION)
    camera: UUID | None = None
    conversation: Name | None = None


@router.get("/cameras")
async def list_cameras(backend: BackendDep) -> Page[OpenCamera]:
    """Those that are open, the latest first."""
    found = await cameras.all_open(backend.db)
    return Page([OpenCamera(each.id, each.conversation, each.began) for each in found])


@router.get("/readings")
async def list_readings(
    backend: BackendDep,
    instrument: UUID | None = None,
    run: UUID | None = None,
    cursor: NumberCursor = "",
    limit: Limit = 50,
) -> Page[KeptReading]:
    """The newest first."""
    before = number_of(cursor)
    return await records.readings(backend.db, limit, before=before, instrument=instrument, run=run)


@router.get("/runs")
async def list_runs(
    backend: BackendDep, cursor: ActivityCursor = "", limit: Limit = 50
) -> Page[Run]:
    return await records.runs(backend.db, activity_of(cursor), limit)


@router.get("/runs/{id}")
async def read_run(id: RowId, backend: BackendDep) -> RunRecord:
    run = await records.run(backend.db, id)
    return RunRecord(**vars(run), outcomes=await records.outcomes(backend.db, id))


@router.get("/runs/{id}/steps/{step}/photo", response_class=Response)
async def read_step_photo(
    id: RowId, step: Annotated[int, Path(ge=0, lt=MOST_STEPS)], backend: BackendDep
) -> Response:
    if not (photo := await records.photo(backend.db, id, step)):
        raise NotFoundError("That step has no photo. Steps are counted from 0.")
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(photo, headers=headers, media_type="image/jpeg")


@router.delete("/runs/{id}", status_code=204)
async def delete_run(id: RowId, backend: BackendDep) -> None:
    """For good, with its photos and readings. Reports of it stay, with their messages."""
    await records.delete_run(backend.db, id)


@router.post("/runs/{id}/report")
async def report_run(id: RowId, backend: BackendDep) -> HandedJob:
    job = await report(backend.db, backend.workflows, id, None)
    return await camera_jobs.find(backend.db, job)


@router.post("/reviews")
async def add_review(new: NewReview, backend: BackendDep) -> HandedJob:
    """Of an uploaded video."""
    await camera_jobs.add(
        backend.db,
        id := uuid4(),
        "review",
        camera=new.camera,
        conversation=new.conversation,
        clip=new.file,
        question=new.question.strip(),
    )
    await backend.workflows.start_or_retry("review", id)
    return await camera_jobs.find(backend.db, id)


@router.get("/camera-jobs")
async def list_camera_jobs(
    backend: BackendDep, cursor: ActivityCursor = "", limit: Limit = 50
) -> Page[HandedJob]:
    return await camera_jobs.listed(backend.db, activity_of(cursor), limit)


@router.get("/camera-jobs/{id}")
async def read_camera_job(id: RowId, backend: BackendDep) -> HandedJob:
    return await camera_jobs.find(backend.db, id)
