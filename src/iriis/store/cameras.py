"""Cameras: which are open, how each is set, and the events on their way to its sockets."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from pydantic import JsonValue, TypeAdapter

from iriis.core.camera_events import CameraEvent, CameraState
from iriis.core.errors import NotFoundError
from iriis.store.database import Connection, Db

OPEN_SECONDS = 10

_STATE = TypeAdapter(CameraState)
_CAMERA = "id, conversation, peer, began, open_until > now()"


@dataclass(frozen=True)
class Camera:
    id: UUID
    conversation: str
    peer: UUID
    began: datetime
    is_open: bool


def topic(camera: UUID) -> str:
    return f"camera:{camera}"


async def open(db: Db, id: UUID, conversation: str, peer: UUID) -> Camera:
    """An earlier socket of this camera loses it."""
    row = await db.fetchrow(
        f"""
        INSERT INTO cameras (id, conversation, peer, open_until)
        VALUES ($1, $2, $3, now() + interval '{OPEN_SECONDS} s')
        ON CONFLICT (id) DO UPDATE SET peer = $3, open_until = excluded.open_until
        RETURNING {_CAMERA}
        """,
        *(id, conversation, peer),
    )
    assert row
    return Camera(*row)


async def keep_open(db: Db, id: UUID, peer: UUID, seconds: float = OPEN_SECONDS) -> bool:
    """False if another socket has it now."""
    query = """
        UPDATE cameras SET open_until = now() + make_interval(secs => $3)
        WHERE id = $1 AND peer = $2 RETURNING true
    """
    return bool(await db.fetchval(query, id, peer, seconds))


async def find(db: Db, id: UUID) -> Camera:
    if not (row := await db.fetchrow(f"SELECT {_CAMERA} FROM cameras WHERE id = $1", id)):
        raise NotFoundError("There is no such camera. Open the camera in the app.")
    return Camera(*row)


async def all_open(db: Db) -> list[Camera]:
    """The latest first."""
    rows = await db.fetch(
        f"SELECT {_CAMERA} FROM cameras WHERE open_until > now() ORDER BY began DESC"
    )
    return [Camera(*row) for row in rows]


async def lock(db: Db, id: UUID) -> None:
    """The order of locks is a turn's, a camera's, a conversation's. `tell` takes this one too."""
    await db.execute("SELECT FROM cameras WHERE id = $1 FOR NO KEY UPDATE", id)


async def change(db: Db, id: UUID, changes: dict[str, JsonValue]) -> None:
    """Of `goal`, `coach`, `notice`, `instrument` and `run`."""
    await db.execute(
        """
        UPDATE cameras c SET (goal, coach, notice, instrument, run) = (
            SELECT goal, coach, notice, (SELECT id FROM instruments WHERE id = new.instrument), run
            FROM jsonb_populate_record(c, $2) new)
        WHERE id = $1
        """,
        id,
        changes,
    )


async def state(db: Db, id: UUID) -> CameraState:
    found = await db.fetchval(
        """
        SELECT json_build_object(
            'goal', goal, 'coach', coach, 'notice', notice, 'run', to_json(r),
            'instrument', (SELECT to_json(i) FROM instruments i WHERE id = coalesce(
                CASE WHEN r.ended IS NULL THEN (r.steps -> r.step ->> 'instrument')::uuid END,
                c.instrument)),
            'readings', array(
                SELECT to_json(m) FROM measurements m WHERE camera = c.id ORDER BY id DESC LIMIT 5)
        )::text FROM cameras c LEFT JOIN runs r ON r.id = c.run WHERE c.id = $1
        """,
        id,
    )
    if found is None:
        raise NotFoundError("There is no such camera. Open the camera in the app.")
    return _STATE.validate_json(found)


async def tell(
    db: Db, camera: UUID, event: CameraEvent, *, peer: UUID | None = None, look: UUID | None = None
) -> None:
    """To all its sockets, or to `peer`. It is erased with `look`."""
    await db.execute(
        """
        WITH numbered AS (UPDATE cameras SET events = events + 1 WHERE id = $1 RETURNING id, events)
        INSERT INTO camera_events (camera, number, peer, look, data)
        SELECT id, events, $2, $3, $4 FROM numbered RETURNING pg_notify('iriis', $5)
        """,
        *(camera, peer, look, event.model_dump(mode="json"), topic(camera)),
    )


async def tell_state(db: Db, camera: UUID) -> None:
    await tell(db, camera, await state(db, camera))


async def last_event(db: Db, camera: UUID) -> int:
    number: int = await db.fetchval("SELECT events FROM cameras WHERE id = $1", camera)
    return number


async def events(db: Db, camera: UUID, peer: UUID, after: int) -> list[tuple[int, JsonValue]]:
    rows = await db.fetch(
        """
        SELECT number, data FROM camera_events
        WHERE camera = $1 AND number > $3 AND (peer IS NULL OR peer = $2) ORDER BY number
        """,
        *(camera, peer, after),
    )
    return [(row[0], row[1]) for row in rows]


async def lock_all_of(db: Connection, conversation: str) -> list[UUID]:
    query = "SELECT id FROM cameras WHERE conversation = $1 ORDER BY id FOR NO KEY UPDATE"
    return [row["id"] for row in await db.fetch(query, conversation)]


async def erase_goal(db: Connection, id: UUID) -> None:
    await db.execute("DELETE FROM camera_events WHERE camera = $1 AND data ? 'goal'", id)
    await change(db, id, {"goal": ""})
    await tell_state(db, id)


async def prune(db: Db) -> None:
    await db.execute(
        """
        DELETE FROM camera_events WHERE created < now() - interval '10 minutes';
        DELETE FROM cameras WHERE open_until < now() - interval '1 day'
        """
    )
