"""Flows and their jobs."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, JsonValue

from iriis.activities import flows
from iriis.api.backend import Backend, BackendDep
from iriis.api.fields import ActivityCursor, Limit, Name, RowId, activity_of
from iriis.core.jobs import UNFINISHED, Job, JobStatus, JobStep, StepKind, StepStatus, Verdict
from iriis.core.turns import DEFAULT_CONVERSATION, turn_id
from iriis.flows.catalogue import flows_of, full_name, start
from iriis.store import jobs
from iriis.store.pages import Page

router = APIRouter(prefix="/api", tags=["flows"])


@dataclass(frozen=True)
class ShownFlow:
    """`name` is `expert/file`."""

    name: str
    expert: str
    description: str
    open_jobs: int


@dataclass(frozen=True)
class Wait:
    """`name` is the signal's, the expert's or the effect's, or an approval's question."""

    kind: StepKind
    name: str
    until: datetime | None


@dataclass(frozen=True)
class ShownJob:
    """While it is parked, `problem` says why and `on_resume` what resuming does.

    If `effect_in_doubt`, a resume may also carry a verdict on that effect.
    """

    id: UUID
    flow: str
    expert: str
    status: JobStatus
    waits_for: Wait | None
    problem: str | None
    on_resume: str | None
    effect_in_doubt: bool
    input: JsonValue
    result: JsonValue
    conversation: str
    created: datetime
    updated: datetime


@dataclass(frozen=True)
class ShownJobStep:
    """One that is `set_aside` dates from before a resume, and the flow has not come to it since."""

    id: UUID
    kind: StepKind
    name: str
    status: StepStatus
    result: JsonValue
    started: datetime
    ended: datetime | None
    set_aside: bool


@dataclass(frozen=True)
class JobWithSteps(ShownJob):
    steps: list[ShownJobStep]


@dataclass(frozen=True)
class Signalled:
    jobs: list[UUID]


class NewJob(BaseModel):
    flow: Name
    input: JsonValue = Field(default_factory=dict)
    conversation: Name = DEFAULT_CONVERSATION
    id: Name | None = Field(None, description="The same id again gives the same job.")


class JobSignal(BaseModel):
    name: Name
    payload: JsonValue = None
    id: Name | None = Field(None, description="The same id again sends nothing.")


class FlowSignal(JobSignal):
    flow: Name


class Resumption(BaseModel):
    effect: Verdict | None = Field(
        None, description="Send the effect in doubt `again`, or take it as `done`."
    )


@router.get("/flows")
async def list_flows(backend: BackendDep) -> Page[ShownFlow]:
    found = await asyncio.to_thread(flows_of, await backend.fresh_catalogue())
    counts = await jobs.count_open(backend.db)
    return Page([ShownFlow(e.name, e.expert, e.description, counts.get(e.name, 0)) for e in found])


@router.post("/flows/signal")
async def signal_flow(signal: FlowSignal, backend: BackendDep) -> Signalled:
    """To each of its open jobs."""
    flow = full_name(await backend.fresh_catalogue(), signal.flow)
    return await _signal(backend, signal, flow, None)


@router.get("/jobs")
async def list_jobs(
    backend: BackendDep,
    flow: str | None = None,
    status: Annotated[list[JobStatus] | None, Query()] = None,
    cursor: ActivityCursor = "",
    limit: Limit = 50,
) -> Page[ShownJob]:
    """The newest first."""
    found = await jobs.listed(backend.db, flow, status, activity_of(cursor), limit)
    return Page(await _shown(backend, *found.items), found.next)


@router.post("/jobs")
async def start_job(new: NewJob, backend: BackendDep) -> ShownJob:
    job = Job(turn_id(new.id), new.flow, new.input, new.conversation)
    job = await start(backend.db, backend.workflows, await backend.fresh_catalogue(), job)
    return (await _shown(backend, job))[0]


@router.get("/jobs/{id}")
async def read_job(id: RowId, backend: BackendDep) -> JobWithSteps:
    [shown] = await _shown(backend, await jobs.find(backend.db, id))
    return JobWithSteps(**vars(shown), steps=list(map(_step, await jobs.steps(backend.db, id))))


@router.post("/jobs/{id}/signal")
async def signal_job(id: RowId, signal: JobSignal, backend: BackendDep) -> Signalled:
    """It is kept until the flow waits for it."""
    return await _signal(backend, signal, None, id)


@router.post("/jobs/{id}/resume")
async def resume_job(id: RowId, backend: BackendDep, how: Resumption | None = None) -> ShownJob:
    """Do what its `on_resume` says."""
    job = await flows.resume(backend.db, backend.workflows, id, how.effect if how else None)
    return (await _shown(backend, job))[0]


@router.post("/jobs/{id}/cancel")
async def cancel_job(id: RowId, backend: BackendDep) -> ShownJob:
    """Its questions are closed, and its experts stopped."""
    return (await _shown(backend, await flows.cancel(backend.db, backend.workflows, id)))[0]


@router.delete("/jobs/{id}", status_code=204)
async def delete_job(id: RowId, backend: BackendDep) -> None:
    """For good, with its journal. What it has told the owner stays in the conversation."""
    await flows.delete(backend.db, backend.workflows, id)


async def _signal(
    backend: Backend, signal: JobSignal, flow: str | None, job: UUID | None
) -> Signalled:
    reached = await flows.signal(
        backend.db,
        backend.workflows,
        flow=flow,
        job=job,
        name=signal.name,
        payload=signal.payload,
        id=signal.id,
    )
    return Signalled(reached)


async def _shown(backend: Backend, *found: Job) -> list[ShownJob]:
    latest = await jobs.latest_steps(backend.db, [e.id for e in found if e.status == "waiting"])
    return [_job(job, latest.get(job.id)) for job in found]


def _job(job: Job, latest: JobStep | None) -> ShownJob:
    waits = latest and latest.status in UNFINISHED
    return ShownJob(
        *(job.id, job.flow, job.expert, job.status),
        waits_for=Wait(latest.kind, latest.name, latest.due) if latest and waits else None,
        problem=job.problem,
        on_resume=job.on_resume,
        effect_in_doubt=job.doubt is not None,
        input=job.input,
        result=job.result,
        conversation=job.conversation,
        created=job.created,
        updated=job.updated,
    )


def _step(step: JobStep) -> ShownJobStep:
    return ShownJobStep(
        *(step.id, step.kind, step.name, step.status, step.result, step.started, step.ended),
        set_aside=step.place is None,
    )
