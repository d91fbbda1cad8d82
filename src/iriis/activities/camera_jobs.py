"""Work that a camera hands off: reviews of video, and reports of procedures."""

from collections.abc import Sequence
from uuid import UUID, uuid4

from iriis.core.errors import IriisError
from iriis.core.workflows import Workflows
from iriis.store import camera_jobs, records
from iriis.store.database import Pool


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
