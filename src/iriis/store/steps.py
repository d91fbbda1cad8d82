"""A turn's model steps. A fence lets only the latest attempt commit one."""

from uuid import UUID

from pydantic import TypeAdapter

from iriis.core.messages import AssistantMessage
from iriis.core.turns import Step, Turn
from iriis.store.database import Db, Pool

_MESSAGE = TypeAdapter(AssistantMessage)


async def take_over(db: Pool, turn: UUID, run: str, step: int, attempt: int) -> int | None:
    """Fence out the earlier attempts at a step, and give the new fence.

    None if the step is committed, or if a later attempt has begun: a worker that wakes from a
    stall may only now be starting on one that was long given up.
    """
    fence: int | None = await db.fetchval(
        """
        UPDATE turns SET fence = fence + 1, run = $2, attempt = ARRAY[$3::int, $4::int]
        WHERE id = $1 AND status <> 'closed'
        AND (run IS DISTINCT FROM $2 OR attempt < ARRAY[$3::int, $4::int])
        AND NOT EXISTS (SELECT FROM steps WHERE turn = $1 AND number = $3)
        RETURNING fence
        """,
        turn,
        run,
        step,
        attempt,
    )
    return fence


async def add_step(db: Db, turn: Turn, step: Step, history_room: int | None) -> bool:
    """False, with nothing written, if another attempt took over."""
    added = await db.fetchval(
        """
        WITH ours AS (
            UPDATE turns SET history_room = coalesce(history_room, $6)
            WHERE id = $1 AND fence = $2 RETURNING id
        )
        INSERT INTO steps SELECT id, $3, $4, $5, $7, $8 FROM ours RETURNING true
        """,
        turn.id,
        turn.fence,
        step.number,
        step.ending,
        _MESSAGE.dump_python(step.message),
        history_room,
        step.held,
        step.status,
    )
    return bool(added)
