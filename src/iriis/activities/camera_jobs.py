"""Work that a camera hands off: reviews of video, and reports of procedures."""

from collections.abc import Sequence
from uuid import UUID, uuid4

from temporalio import activity

from iriis.activities import notices
from iriis.core.camera_events import CameraJob, CameraReport
from iriis.core.errors import IriisError
from iriis.core.handles import markers, without_handles
from iriis.core.tools import StoredFile
from iriis.core.workflows import Workflows
from iriis.store import camera_jobs, cameras, records
from iriis.store.camera_jobs import HandedJob, JobStatus
from iriis.store.database import Pool, transaction

_TITLES = {"review": "Video review", "report": "Procedure report"}


async def review_frames(
    db: Pool,
    workflows: Workflows,
    camera: UUID,
    frames: Sequence[tuple[float, bytes]],
    question: str,
) -> UUID:
    """`frames` are a camera's JPEGs, about one a second, with their seconds since the first."""
    if not frames:
        raise IriisError("The camera has shown nothing yet. Let it run for a moment first.")
    id = uuid4()
    await camera_jobs.add(db, id, "review", camera=camera, frames=frames, question=question)
    await workflows.start_or_retry("review", id)
    return id


async def report(db: Pool, workflows: Workflows, run: UUID, camera: UUID | None) -> UUID:
    """Without a `camera`, the one that has the run is told, if there is one."""
    await records.run(db, run)
    if not (id := await camera_jobs.final_report_under_way(db, run)):
        id, camera = uuid4(), camera or await camera_jobs.camera_of(db, run)
        await camera_jobs.add(db, id, "report", camera=camera, run=run)
    await workflows.start_or_retry("report", id)
    return id


async def finish(
    pool: Pool,
    job: HandedJob,
    text: str,
    *,
    status: JobStatus = "done",
    pdf: tuple[str, bytes] | None = None,
) -> None:
    """Tells the conversation and the camera, unless the job has ended already."""
    async with transaction(pool) as db:
        if job.camera:
            await cameras.lock(db, job.camera)
        if not await camera_jobs.end(db, job.id, status):
            return
        file = None
        if pdf:
            id = await camera_jobs.add_report(db, job.id, *pdf)
            file, text = StoredFile(id, pdf[0], "application/pdf"), f"{text} {markers([id])}"
        message = await notices.tell(db, job.conversation, "report", _TITLES[job.kind], text)
        await camera_jobs.set_message(db, job.id, message)
        if not job.camera:
            return
        ended = CameraJob(id=job.id, kind=job.kind, status=status, detail=without_handles(text))
        await cameras.tell(db, job.camera, ended)
        if file and job.run:
            ready = CameraReport(
                job=job.id, run=job.run, file=file.id, name=file.name, url=file.url
            )
            await cameras.tell(db, job.camera, ready)


async def fail(pool: Pool, job: HandedJob, why: str) -> None:
    what = "review the video" if job.kind == "review" else "make the report"
    await finish(pool, job, f"I could not {what}. {why}", status="failed")


class JobEndings:
    def __init__(self, db: Pool) -> None:
        self._db = db

    @activity.defn
    async def abandon_job(self, id: UUID) -> None:
        if job := await camera_jobs.get(self._db, id):
            await fail(self._db, job, "Something went wrong. `iriis errors` has the details.")
