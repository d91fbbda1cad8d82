"""Work that a camera hands off: reviews of video, and reports of procedures."""

from collections.abc import Sequence
from uuid import UUID

from iriis.core.workflows import Workflows
from iriis.store.database import Pool


async def review_frames(
    db: Pool,
    workflows: Workflows,
    camera: UUID,
    frames: Sequence[tuple[float, bytes]],
    question: str,
) -> UUID:
    """`frames` are a camera's JPEGs, about one a second, with their seconds since the first."""
    raise NotImplementedError


async def report(db: Pool, workflows: Workflows, run: UUID, camera: UUID | None) -> UUID:
    raise NotImplementedError
