"""Looks: each a camera's picture, shown to a model for a reason."""

from datetime import timedelta
from uuid import UUID

import asyncpg
from pydantic import TypeAdapter

from iriis.core.camera import Look, LookKind, Verdict
from iriis.core.camera_events import CameraThinking
from iriis.core.sight import Percept
from iriis.core.tasks import wait_at_most
from iriis.store import cameras
from iriis.store.database import Db
from iriis.store.listener import Listener, notify

_PERCEPT: TypeAdapter[Percept] = TypeAdapter(Percept)
_VERDICT: TypeAdapter[Verdict] = TypeAdapter(Verdict)
_LOOK = "id, camera, kind, question, status, turn, created, picture, percept, verdict, problem"
_OPEN = "status IN ('waiting', 'ready')"
_FREE = f"""NOT EXISTS (SELECT FROM looks WHERE {_OPEN})
    AND NOT EXISTS (SELECT FROM turns WHERE status = 'running' AND mode = 'chat')"""


async def ask(
    db: Db,
    id: UUID,
    camera: UUID,
    question: str,
    *,
    turn: UUID | None = None,
    action: str | None = None,
) -> None:
    """For the owner's turn or the agent's call. Whatever was looked at unasked gives way."""
    kind: LookKind = "question" if turn else "agent"
    added = await db.fetchval(
        """
        INSERT INTO looks (id, camera, kind, question, turn, action, message)
        VALUES ($1, $2, $3, $4, $5, $6, (SELECT id FROM messages WHERE turn = $5 AND role = 'user'))
        ON CONFLICT DO NOTHING RETURNING true
        """,
        *(id, camera, kind, question, turn, action),
    )
    if added:
        thinking = CameraThinking(look=id, kind=kind, question=question, turn=turn)
        await cameras.tell(db, camera, thinking, look=id)
        await db.execute(
            f"""
            UPDATE looks SET status = 'dropped', picture = NULL, percept = NULL
            WHERE camera = $1 AND {_OPEN} AND kind IN ('coach', 'notice')
            RETURNING pg_notify('iriis', 'look:' || id)
            """,
            camera,
        )


async def are_models_free(db: Db) -> bool:
    return bool(await db.fetchval(f"SELECT {_FREE}"))


async def offer(
    db: Db, id: UUID, camera: UUID, kind: LookKind, picture: bytes, percept: Percept
) -> bool:
    """One that nobody asked for. False if the models have anything else to do."""
    added = await db.fetchval(
        f"""
        INSERT INTO looks (id, camera, kind, question, status, picture, percept)
        SELECT $1, $2, $3, '', 'ready', $4, $5 WHERE {_FREE} RETURNING true
        """,
        *(id, camera, kind, picture, _PERCEPT.dump_python(percept, mode="json")),
    )
    return bool(added)


async def give(db: Db, id: UUID, picture: bytes, percept: Percept) -> bool:
    """False if it no longer waits for a picture."""
    given = await db.fetchval(
        """
        UPDATE looks SET status = 'ready', picture = $2, percept = $3
        WHERE id = $1 AND status = 'waiting' RETURNING pg_notify('iriis', 'look:' || id) IS NOT NULL
        """,
        *(id, picture, _PERCEPT.dump_python(percept, mode="json")),
    )
    return given is not None


async def finish(db: Db, id: UUID, verdict: Verdict | None, problem: str = "") -> bool:
    """False if it was over already. The agent's keeps its picture, for the call to return."""
    finished = await db.fetchval(
        f"""
        UPDATE looks SET status = 'done', verdict = $2, problem = $3, percept = NULL,
            picture = CASE WHEN kind = 'agent' THEN picture END
        WHERE id = $1 AND {_OPEN} RETURNING true
        """,
        *(id, verdict and _VERDICT.dump_python(verdict, mode="json"), problem),
    )
    await notify(db, f"look:{id}")
    return bool(finished)


async def find(db: Db, id: UUID) -> Look | None:
    row = await db.fetchrow(f"SELECT {_LOOK} FROM looks WHERE id = $1", id)
    return _look(row) if row else None


async def experts_of(db: Db, id: UUID) -> list[str]:
    """The line of experts that it is for: its turn's or its call's, else its conversation's."""
    line: list[str] | None = await db.fetchval(
        """
        SELECT coalesce(
            (SELECT experts FROM turns WHERE id = coalesce(
                l.turn, (SELECT turn FROM actions WHERE id = l.action))),
            array(SELECT expert FROM conversations WHERE expert IS NOT NULL
                AND name = (SELECT conversation FROM cameras WHERE id = l.camera)))
        FROM looks l WHERE id = $1
        """,
        id,
    )
    return line or []


async def once_past(db: Db, listener: Listener, id: UUID, *statuses: str) -> Look | None:
    """The look as soon as it has none of these statuses, or None if it is gone."""
    with listener.watch(f"look:{id}") as changed:
        while await db.fetchval("SELECT status = ANY($2) FROM looks WHERE id = $1", id, statuses):
            await wait_at_most(changed, 1)
    return await find(db, id)


async def waiting(db: Db, camera: UUID) -> list[Look]:
    query = f"SELECT {_LOOK} FROM looks WHERE camera = $1 AND status = 'waiting' ORDER BY created"
    return [_look(row) for row in await db.fetch(query, camera)]


async def with_open_turns(db: Db, camera: UUID) -> list[Look]:
    rows = await db.fetch(
        f"""
        SELECT {_LOOK} FROM looks WHERE camera = $1
        AND (SELECT status <> 'closed' FROM turns WHERE id = looks.turn) ORDER BY created
        """,
        camera,
    )
    return [_look(row) for row in rows]


async def spoken(
    db: Db, camera: UUID, kinds: tuple[LookKind, ...], within: timedelta
) -> list[Look]:
    """The last four that led to words, oldest first."""
    rows = await db.fetch(
        f"""
        SELECT {_LOOK} FROM looks WHERE camera = $1 AND kind = ANY($2) AND verdict->>'say' <> ''
        AND created > now() - $3::interval ORDER BY created DESC LIMIT 4
        """,
        *(camera, kinds, within),
    )
    return [_look(row) for row in reversed(rows)]


async def rest_on(db: Db, id: UUID, message: int) -> None:
    """It goes when that message is deleted."""
    await db.execute("UPDATE looks SET message = $2 WHERE id = $1", id, message)


async def all_open(db: Db) -> list[UUID]:
    return [row["id"] for row in await db.fetch(f"SELECT id FROM looks WHERE {_OPEN}")]


def _look(row: asyncpg.Record) -> Look:
    percept = row["percept"] and _PERCEPT.validate_python(row["percept"])
    verdict = row["verdict"] and _VERDICT.validate_python(row["verdict"])
    return Look(**{**row, "percept": percept, "verdict": verdict})
