"""What moves a run of a procedure on, and what is said when it does."""

from datetime import datetime
from typing import Literal
from uuid import UUID, uuid4

from iriis.core.camera import Run, Verdict
from iriis.core.errors import ConflictError
from iriis.core.workflows import Workflows
from iriis.store import camera_jobs, cameras, messages, progress
from iriis.store.cameras import Camera
from iriis.store.database import Connection, Pool, transaction

# One verdict may be a fluke of the angle, or of the model.
VERDICTS_NEEDED = 2


async def begin(pool: Pool, camera: Camera, procedure: UUID) -> None:
    async with transaction(pool) as db:
        await cameras.lock(db, camera.id)
        await progress.begin(db, camera.id, procedure)
        await _announce(db, camera)


async def move(
    pool: Pool,
    workflows: Workflows,
    camera: Camera,
    to: Literal["done", "skip", "back", "end"],
    step: int,
    photo: bytes | None,
) -> None:
    async with transaction(pool) as db:
        await cameras.lock(db, camera.id)
        run = (await cameras.state(db, camera.id)).run
        if not (run and run.current and run.step == step):
            raise ConflictError("The procedure has moved on meanwhile. Look at its step again.")
        if to == "back":
            await progress.go_back(db, run)
        elif to == "end":
            await progress.end(db, run.id)
        elif to == "skip":
            await progress.complete(db, run, "skipped", "", None)
        else:
            await progress.complete(db, run, "done", "", photo)
        report = await report_if_finished(db, await _announce(db, camera), camera.id)
    if report:
        await workflows.start_or_retry("report", report)


async def judge(
    db: Connection, run: Run, verdict: Verdict, photo: bytes | None, seen_at: datetime
) -> bool:
    """Count a verdict on the step that `run` was at. True if that completes the step."""
    is_complete = verdict.step_complete and verdict.status in ("ok", "warning")
    if await progress.count(db, run.id, run.step, seen_at, complete=is_complete) < VERDICTS_NEEDED:
        return False
    await progress.complete(db, run, "seen", verdict.say, photo)
    return True


def whats_next(run: Run) -> str:
    if step := run.current:
        return f"Step {run.step + 1} of {len(run.steps)}: {step.instruction}"
    return "That was the last step." if run.step == len(run.steps) else "The procedure is stopped."


async def report_if_finished(db: Connection, run: Run, camera: UUID) -> UUID | None:
    """The job is committed with the last step, so the sweep finds it after a crash."""
    if run.step < len(run.steps):
        return None
    conversation = (await cameras.find(db, camera)).conversation
    await camera_jobs.queue(db, id := uuid4(), "report", conversation, camera, run.id)
    return id


async def _announce(db: Connection, camera: Camera) -> Run:
    state = await cameras.state(db, camera.id)
    assert state.run
    await cameras.tell(db, camera.id, state)
    await messages.add_own(db, camera.conversation, whats_next(state.run))
    return state.run
