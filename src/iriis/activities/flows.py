"""What is done to a job from outside: signalling, resuming, cancelling and deleting it."""

from dataclasses import replace
from uuid import UUID, uuid4, uuid5

from pydantic import JsonValue

from iriis.activities import delegation
from iriis.activities.flow_endings import conclude, effect_result
from iriis.core.errors import ConflictError, IriisError
from iriis.core.jobs import Job, JobStep, Verdict, check_value
from iriis.core.workflows import Workflows
from iriis.flows.journal import ANY_CALL
from iriis.store import jobs
from iriis.store.database import Connection, Pool, transaction

_MOST_SIGNALS = 1_000
_SIGNAL_IDS = UUID("b1f3a7e4-52c0-4d0e-8a6b-7c9d2e41f5a3")


async def signal(
    pool: Pool,
    workflows: Workflows,
    *,
    flow: str | None = None,
    job: UUID | None = None,
    name: str,
    payload: JsonValue = None,
    id: str | UUID | None = None,
    outside: bool = False,
) -> list[UUID]:
    """To one job, or to every open job of a flow. Gives the jobs that it reached.

    The same `id` again sends nothing, unless it reached nobody at first. `outside` marks a payload
    that someone other than the owner may have written.
    """
    if flow is None and job is None:
        raise IriisError("Name a flow or a job to signal.")
    check_value(payload, "The payload")
    key = uuid5(_SIGNAL_IDS, ascii((flow, job, name, str(uuid4() if id is None else id))))
    async with transaction(pool) as db:
        reached = await jobs.lock_open(db, flow, job)
        if (earlier := await jobs.sent_to(db, key)) is not None:
            return earlier
        if job and not reached:
            over = await jobs.find(db, job)
            reason = f"is of the flow {over.flow}" if over.is_open else f"is {over.status}"
            raise ConflictError(f"That job {reason}, so the signal was not sent.")
        for each in reached:
            if not await jobs.add_signal(db, each, name, payload, outside, _MOST_SIGNALS):
                raise ConflictError(
                    f"The job {each} has yet to take {_MOST_SIGNALS:,} signals of that name, so "
                    "this one was sent to no job. Resume or cancel that job, and send it again."
                )
        if reached:
            await jobs.note_sent(db, key, reached)
    for each in reached:
        workflows.wake_soon("flow", each)
    return reached


async def resume(pool: Pool, workflows: Workflows, id: UUID, effect: Verdict | None = None) -> Job:
    """`effect` is the owner's verdict on the effect in doubt. Without it, none is sent again."""
    async with transaction(pool) as db:
        job = await jobs.find(db, id, lock=True)
        if job.status != "parked":
            raise ConflictError(f"Only a parked job can be resumed, and that one is {job.status}.")
        steps = await jobs.steps(db, id)
        if effect:
            doubted = next((each for each in steps if each.id == job.doubt), None)
            if doubted is None:
                raise ConflictError("No effect of that job is in doubt. Resume it without one.")
            await _decide(db, doubted, effect)
        await jobs.set_aside(db, id)
        job = replace(job, status="running", problem=None, doubt=None)
        await jobs.update(db, job)
    workflows.wake_soon("flow", id)
    return job


async def _decide(db: Connection, step: JobStep, verdict: Verdict) -> None:
    # With no place, it is in doubt because the flow would now send something else in its stead.
    outdated = step.place is None
    if verdict == "again":
        step = replace(step, waived=True) if outdated else step.void()
    else:
        step = step if step.status == "done" else step.ended_as("done", effect_result("", "owner"))
        step = replace(step, call=ANY_CALL if outdated else step.call)
    await jobs.save_step(db, step)


async def cancel(pool: Pool, workflows: Workflows, id: UUID) -> Job:
    async with transaction(pool) as db:
        job = await jobs.find(db, id, lock=True)
        if job.status == "done":
            raise ConflictError("That job is over: it is done.")
        if job.status == "cancelled":
            return job
        job = replace(job, status="cancelled", problem=None, doubt=None)
        stopped = await conclude(db, job)
    _wake(workflows, id, stopped)
    return job


async def delete(pool: Pool, workflows: Workflows, id: UUID) -> None:
    """What it has told the owner stays where it is."""
    async with transaction(pool) as db:
        await jobs.find(db, id, lock=True)
        stopped = await jobs.work_of(db, id, only_open=True)
        for work in await jobs.work_of(db, id):
            await delegation.erase(db, work)
        await jobs.delete(db, id)
    _wake(workflows, id, stopped)


def _wake(workflows: Workflows, job: UUID, stopped: list[UUID]) -> None:
    workflows.wake_soon("flow", job)
    for turn in stopped:
        workflows.wake_soon("turn", turn)
