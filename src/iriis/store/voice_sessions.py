"""Spoken conversations: where each has got to, and the log of their wakes."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from iriis.core.errors import ConflictError
from iriis.store.database import Db
from iriis.store.pages import Page, latest

KEPT = 500

Reason = Literal["asked", "silence"]


@dataclass(frozen=True)
class Progress:
    """The table's comments say what each field is."""

    taken: int = 0
    opened: bool = False
    turn: UUID | None = None
    heard: int = 0


@dataclass(frozen=True)
class Opened:
    progress: Progress
    resumed: bool
    now: datetime
    # Which of its sockets this is, from 0. Only the latest may change the row.
    socket: int = 0
    asleep: Reason | None = None


@dataclass(frozen=True)
class LoggedWake:
    """`timings` are milliseconds: docs/reference/voice.md lists them."""

    id: UUID
    began: datetime
    by_call: bool
    resumes: int
    asleep: str | None
    timings: dict[str, float]


async def open(db: Db, id: UUID, *, by_call: bool) -> Opened:
    row = await db.fetchrow(
        f"""
        WITH pruned AS (
            DELETE FROM voice_sessions WHERE id <> $1 AND began < (
                SELECT began FROM voice_sessions ORDER BY began DESC OFFSET {KEPT} LIMIT 1)
        )
        INSERT INTO voice_sessions AS s (id, by_call) VALUES ($1, $2)
        ON CONFLICT (id) DO UPDATE SET resumes = s.resumes + 1
        RETURNING taken, opened, (SELECT id FROM turns WHERE id = s.turn), heard,
            resumes > 0, clock_timestamp(), resumes, asleep
        """,
        id,
        by_call,
    )
    assert row
    return Opened(Progress(*row[:4]), *row[4:])


async def save(db: Db, id: UUID, progress: Progress, socket: int | None = None) -> None:
    saved = await db.fetchval(
        """
        UPDATE voice_sessions SET taken = greatest(taken, $2), opened = $3, turn = $4, heard = $5
        WHERE id = $1 AND resumes = coalesce($6, resumes) RETURNING true
        """,
        *(id, progress.taken, progress.opened, progress.turn, progress.heard, socket),
    )
    if not saved:
        raise ConflictError("Another socket has resumed this session. Go on there, or wake anew.")


async def time(db: Db, id: UUID, timings: Mapping[str, float]) -> None:
    """Those of the wake stand, whatever a socket that resumes it measures."""
    rounded = {name: round(value) for name, value in timings.items()}
    await db.execute("UPDATE voice_sessions SET timings = $2 || timings WHERE id = $1", id, rounded)


async def end(db: Db, id: UUID, reason: str, socket: int | None = None) -> None:
    await db.execute(
        """
        UPDATE voice_sessions SET asleep = $2, turn = NULL
        WHERE id = $1 AND resumes = coalesce($3, resumes)
        """,
        *(id, reason, socket),
    )


async def is_owners_word(db: Db, turn: UUID) -> bool:
    """Whether the owner said it in the latest session, and that is still awake."""
    awake = await db.fetchval(
        """
        SELECT asleep IS NULL AND id = (SELECT voice FROM turns WHERE id = $1)
        FROM voice_sessions ORDER BY began DESC LIMIT 1
        """,
        turn,
    )
    return bool(awake)


async def newest(db: Db, before: tuple[int, UUID] | None, limit: int) -> Page[LoggedWake]:
    select = "SELECT id, began, by_call, resumes, asleep, timings FROM voice_sessions"
    return await latest(db, select, "began", before, limit, lambda row: LoggedWake(*row[:-1]))
