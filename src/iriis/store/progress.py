"""How far a run of a procedure has got, and the readings taken on the way.

Callers hold the lock of the run's camera.
"""

from datetime import datetime
from typing import Literal
from uuid import UUID

from iriis.core.camera import Instrument, Measurement, Run, Source
from iriis.core.errors import NotFoundError
from iriis.store.database import Db

How = Literal["seen", "done", "skipped"]


async def begin(db: Db, camera: UUID, procedure: UUID) -> None:
    began = await db.fetchval(
        """
        WITH new AS (
            INSERT INTO runs (title, steps) SELECT title, steps FROM procedures WHERE id = $2
            RETURNING id
        ), old AS (
            UPDATE runs SET ended = now() FROM new
            WHERE runs.id = (SELECT run FROM cameras WHERE id = $1) AND ended IS NULL
        )
        UPDATE cameras SET run = new.id FROM new WHERE cameras.id = $1 RETURNING true
        """,
        camera,
        procedure,
    )
    if not began:
        raise NotFoundError("There is no such procedure. It may have been deleted.")


async def count(db: Db, run: UUID, step: int, seen_at: datetime, *, complete: bool) -> int:
    """The verdicts in a row that find the step complete. 0 for one that is out of date.

    A verdict confirms the last only if its look began after that, and within two minutes.
    """
    streak: int | None = await db.fetchval(
        """
        UPDATE runs SET judged = clock_timestamp(), streak = CASE
            WHEN NOT $4 THEN 0
            WHEN $3 < judged THEN streak
            WHEN $3 < judged + interval '2 minutes' THEN streak + 1
            ELSE 1 END
        WHERE id = $1 AND step = $2 AND since <= $3 AND ended IS NULL RETURNING streak
        """,
        *(run, step, seen_at, complete),
    )
    return streak or 0


async def complete(db: Db, run: Run, how: How, note: str, photo: bytes | None) -> None:
    """The step that it is at. After the last, the run is over."""
    await db.execute(
        "INSERT INTO run_steps (run, step, how, note, photo) VALUES ($1, $2, $3, $4, $5)",
        *(run.id, run.step, how, note, photo),
    )
    await _go_to(db, run.id, run.step + 1)


async def go_back(db: Db, run: Run) -> None:
    step = max(0, run.step - 1)
    await db.execute("DELETE FROM run_steps WHERE run = $1 AND step = $2", run.id, step)
    await _go_to(db, run.id, step)


async def end(db: Db, run: UUID) -> None:
    await db.execute("UPDATE runs SET ended = now() WHERE id = $1", run)


async def _go_to(db: Db, run: UUID, step: int) -> None:
    await db.execute(
        """
        UPDATE runs SET step = $2, streak = 0, since = clock_timestamp(),
            ended = CASE WHEN $2 >= jsonb_array_length(steps) THEN now() END
        WHERE id = $1
        """,
        run,
        step,
    )


async def was_out_of_range(db: Db, camera: UUID, instrument: Instrument | None) -> bool:
    """Whether its last reading was, and so lately that the owner needs no second alert."""
    query = """
        SELECT NOT in_range AND at > now() - interval '3 minutes' FROM measurements
        WHERE camera = $1 AND instrument = $2 ORDER BY id DESC LIMIT 1
    """
    return bool(instrument and await db.fetchval(query, camera, instrument.id))


async def measure(
    db: Db,
    camera: UUID,
    run: Run | None,
    instrument: Instrument | None,
    reading: tuple[float, str],
    source: Source,
) -> Measurement:
    """`reading` is a value and its unit, which is the instrument's if there is one."""
    value, unit = reading
    under_way = run if run and run.current else None
    row = await db.fetchrow(
        """
        INSERT INTO measurements
            (camera, run, step, instrument, name, value, unit, source, in_range)
        VALUES ($1, (SELECT id FROM runs WHERE id = $2), $3,
            (SELECT id FROM instruments WHERE id = $4), $5, $6, $7, $8, $9)
        RETURNING name, value, unit, source, in_range, at, step
        """,
        *(camera, under_way and under_way.id, under_way and under_way.step),
        *(instrument and instrument.id, instrument.name if instrument else ""),
        *(value, unit, source, instrument.allows(value) if instrument else None),
    )
    assert row
    return Measurement(*row)
