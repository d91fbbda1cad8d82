"""Reviews of video and reports of runs, from when they are asked for to their message."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from iriis.core.camera_events import CameraJob
from iriis.core.errors import FileError, NotFoundError
from iriis.core.turns import DEFAULT_CONVERSATION
from iriis.store import cameras, files
from iriis.store.database import Connection, Db, Pool, transaction
from iriis.store.pages import Page, latest

JobKind = Literal["review", "report"]
JobStatus = Literal["running", "done", "failed"]

_SELECT = """
    SELECT j.id, kind, status, j.conversation, camera, run, file, '/api/files/' || file AS url,
        question, coalesce(text, '') AS detail, j.created
    FROM camera_jobs j LEFT JOIN messages ON messages.id = message
"""


@dataclass(frozen=True)
class HandedJob:
    """`file` is the clip that is reviewed, or the report. `detail` is its message, in Markdown."""

    id: UUID
    kind: JobKind
    status: JobStatus
    conversation: str
    camera: UUID | None
    run: UUID | None
    file: int | None
    url: str | None
    question: str
    detail: str
    created: datetime


async def add(
    pool: Pool,
    id: UUID,
    kind: JobKind,
    *,
    camera: UUID | None = None,
    conversation: str | None = None,
    run: UUID | None = None,
    clip: int | None = None,
    frames: Sequence[tuple[float, bytes]] = (),
    question: str = "",
) -> None:
    """The same `id` again adds nothing. Without a `conversation`, it answers in its camera's."""
    if clip is not None:
        file, _ = await files.find(pool, clip)
        if not file.media_type.startswith(("video/", "image/gif")):
            raise FileError(f"{file.name} is not a video. Send one, such as an MP4 or a WebM.")
    own = (await cameras.find(pool, camera)).conversation if camera else DEFAULT_CONVERSATION
    async with transaction(pool) as db:
        if await queue(db, id, kind, conversation or own, camera, run, clip, question):
            rows = [(id, number, *frame) for number, frame in enumerate(frames)]
            await db.executemany("INSERT INTO review_frames VALUES ($1, $2, $3, $4)", rows)


async def queue(
    db: Connection,
    id: UUID,
    kind: JobKind,
    conversation: str,
    camera: UUID | None,
    run: UUID | None,
    clip: int | None = None,
    question: str = "",
) -> bool:
    """Within the caller's transaction. False if the id is taken."""
    added = await db.fetchval(
        """
        INSERT INTO camera_jobs (id, kind, conversation, camera, run, file, question)
        VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING true
        """,
        *(id, kind, conversation, camera, run, clip, question),
    )
    if added and camera:
        await cameras.tell(db, camera, CameraJob(id=id, kind=kind, status="running"))
    return bool(added)


async def get(db: Db, id: UUID) -> HandedJob | None:
    row = await db.fetchrow(f"{_SELECT} WHERE j.id = $1", id)
    return HandedJob(*row) if row else None


async def find(db: Db, id: UUID) -> HandedJob:
    if not (job := await get(db, id)):
        raise NotFoundError("There is no such job. It may have been deleted with its message.")
    return job


async def listed(db: Db, before: tuple[int, UUID] | None, limit: int) -> Page[HandedJob]:
    return await latest(db, _SELECT, "created", before, limit, lambda row: HandedJob(*row[:11]))


async def running(db: Db) -> list[tuple[JobKind, UUID]]:
    rows = await db.fetch("SELECT kind, id FROM camera_jobs WHERE status = 'running'")
    return [(row[0], row[1]) for row in rows]


async def final_report_under_way(db: Db, run: UUID) -> UUID | None:
    found: UUID | None = await db.fetchval(
        """
        SELECT j.id FROM camera_jobs j JOIN runs ON runs.id = run
        WHERE run = $1 AND status = 'running' AND created >= ended
        """,
        run,
    )
    return found


async def camera_of(db: Db, run: UUID) -> UUID | None:
    found: UUID | None = await db.fetchval("SELECT id FROM cameras WHERE run = $1", run)
    return found


async def frames(db: Db, id: UUID) -> list[tuple[float, bytes]]:
    query = "SELECT seconds, picture FROM review_frames WHERE job = $1 ORDER BY number"
    return [(row[0], row[1]) for row in await db.fetch(query, id)]


async def end(db: Connection, id: UUID, status: JobStatus) -> bool:
    """False if it had ended already. The question may quote a message, so it goes too."""
    await db.execute("DELETE FROM review_frames WHERE job = $1", id)
    query = """
        UPDATE camera_jobs SET status = $2, question = ''
        WHERE id = $1 AND status = 'running' RETURNING true
    """
    return bool(await db.fetchval(query, id, status))


async def add_report(db: Connection, id: UUID, name: str, pdf: bytes) -> int:
    file: int = await db.fetchval(
        """
        WITH made AS (
            INSERT INTO files (name, media_type, content)
            VALUES ($2, 'application/pdf', $3) RETURNING id)
        UPDATE camera_jobs j SET file = made.id FROM made WHERE j.id = $1 RETURNING file
        """,
        *(id, name, pdf),
    )
    return file


async def set_message(db: Connection, id: UUID, message: int) -> None:
    """A report's file is deleted with the message."""
    await db.execute(
        """
        WITH job AS (UPDATE camera_jobs SET message = $2 WHERE id = $1 RETURNING kind, file)
        INSERT INTO attachments SELECT $2, file FROM job WHERE kind = 'report' AND file IS NOT NULL
        """,
        id,
        message,
    )
