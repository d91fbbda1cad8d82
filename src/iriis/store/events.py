"""The numbered events of each turn, which clients stream and resume."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from uuid import UUID

from iriis.core.disk import lack_of_room
from iriis.core.events import ErrorEvent, Event
from iriis.core.tasks import wait_at_most
from iriis.core.turns import Turn
from iriis.store.database import CONNECTION_ERRORS, Db
from iriis.store.listener import Listener

_QUIET_SECONDS = 10
_GONE = json.dumps(asdict(ErrorEvent("This conversation was deleted.")))
_KEPT = "Your message is kept, and is answered once there is room."


@dataclass(frozen=True)
class StoredEvent:
    number: int
    name: str
    json: str
    step: int | None = field(default=None, compare=False)


async def emit(db: Db, turn: UUID, event: Event, step: int | None = None) -> None:
    await db.execute("SELECT emit($1, $2, $3, $4)", turn, event.event, asdict(event), step)


async def emit_fenced(db: Db, turn: Turn, step: int, events: Sequence[Event]) -> bool:
    """False, with nothing written, if the turn was interrupted or another attempt took over."""
    rows = await db.fetch(
        """
        WITH ours AS MATERIALIZED (
            SELECT id FROM turns WHERE id = $1 AND fence = $2 AND NOT interrupted FOR NO KEY UPDATE
        )
        SELECT emit(ours.id, each->>0, each->1, $3) FROM ours, jsonb_array_elements($4) each
        """,
        turn.id,
        turn.fence,
        step,
        [[event.event, asdict(event)] for event in events],
    )
    return bool(rows)


async def follow(
    db: Db, listener: Listener, turn: UUID, after: int, home: Path | None = None
) -> AsyncIterator[StoredEvent]:
    """The events numbered above `after`, as they come, to the turn's end.

    If they stop coming while the disk of `home` is full, an error says so. The turn stays open,
    so that error is not stored and takes no new number.
    """
    with listener.watch(f"events:{turn}") as changed:
        over = False
        while not over:
            try:
                batch, over, sequel = await _read(db, turn, after)
            except CONNECTION_ERRORS:
                await asyncio.sleep(0.2)
            else:
                for event in batch:
                    after = event.number
                    yield event
                if over or await wait_at_most(changed, _QUIET_SECONDS):
                    continue
            if full := home and lack_of_room(home):
                error = ErrorEvent(f"{full} {_KEPT}")
                yield StoredEvent(after, error.event, json.dumps(asdict(error)))
                return
    if sequel:  # A typed yes or no is followed by the rest of the turn that asked.
        async for event in follow(db, listener, sequel, after, home):
            yield event


async def _read(db: Db, turn: UUID, after: int) -> tuple[list[StoredEvent], bool, UUID | None]:
    rows = await db.fetch(
        """
        SELECT turns.status, turns.answers, events.number, events.name, events.data::text, step
        FROM turns LEFT JOIN events ON events.turn = turns.id AND events.number > $2
        WHERE turns.id = $1 ORDER BY events.number
        """,
        turn,
        after,
    )
    batch = [StoredEvent(*row[2:]) for row in rows if row["number"]]
    if not rows:
        return [StoredEvent(after + 1, ErrorEvent.event, _GONE)], True, None
    return batch, rows[0]["status"] == "closed", rows[0]["answers"]
