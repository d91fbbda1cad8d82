"""The owner's procedures. A run has its own copy, so nothing here changes one."""

from uuid import UUID

import asyncpg
from pydantic import JsonValue, TypeAdapter

from iriis.core.camera import Procedure, ProcedureStep
from iriis.core.errors import IriisError, NotFoundError
from iriis.core.workshop import NewProcedure
from iriis.store.database import Db
from iriis.store.pages import Page, latest

STEPS = TypeAdapter(list[ProcedureStep])

_SELECT = "SELECT id, title, steps, created FROM procedures"


async def add(db: Db, id: UUID, new: NewProcedure) -> Procedure:
    query = "INSERT INTO procedures (id, title, steps) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING"
    await db.execute(query, id, new.title, await _steps(db, new))
    return await find(db, id)


async def replace(db: Db, id: UUID, new: NewProcedure) -> Procedure:
    query = "UPDATE procedures SET (title, steps) = ($2, $3) WHERE id = $1"
    await db.execute(query, id, new.title, await _steps(db, new))
    return await find(db, id)


async def find(db: Db, id: UUID) -> Procedure:
    if not (row := await db.fetchrow(f"{_SELECT} WHERE id = $1", id)):
        raise NotFoundError("There is no such procedure. It may have been deleted.")
    return _procedure(row)


async def listed(db: Db, before: tuple[int, UUID] | None, limit: int) -> Page[Procedure]:
    return await latest(db, _SELECT, "created", before, limit, _procedure)


async def delete(db: Db, id: UUID) -> None:
    await find(db, id)
    await db.execute("DELETE FROM procedures WHERE id = $1", id)


async def _steps(db: Db, new: NewProcedure) -> list[JsonValue]:
    used = [step.instrument for step in new.steps]
    known = {
        row[0] for row in await db.fetch("SELECT id FROM instruments WHERE id = ANY($1)", used)
    }
    for number, instrument in enumerate(used, 1):
        if instrument and instrument not in known:
            raise IriisError(f"The instrument of step {number} does not exist. Choose another.")
    return [step.model_dump(mode="json") for step in new.steps]


def _procedure(row: asyncpg.Record) -> Procedure:
    return Procedure(row["id"], row["title"], STEPS.validate_python(row["steps"]))
