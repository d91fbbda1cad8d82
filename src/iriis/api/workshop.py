"""What the camera assistant is set up with: instruments, procedures and manuals."""

from uuid import uuid4

from fastapi import APIRouter
from pydantic import BaseModel, Field

from iriis.api.backend import BackendDep
from iriis.api.fields import ActivityCursor, Limit, RowId, activity_of
from iriis.core.camera import Instrument, Procedure
from iriis.core.workshop import NewInstrument, NewProcedure
from iriis.store import files, instruments, manuals, procedures
from iriis.store.manuals import Manual
from iriis.store.pages import Page

router = APIRouter(prefix="/api", tags=["camera"])


class NewManual(BaseModel):
    file: int = Field(ge=0, lt=2**63)


@router.get("/instruments")
async def list_instruments(
    backend: BackendDep, cursor: ActivityCursor = "", limit: Limit = 50
) -> Page[Instrument]:
    return await instruments.listed(backend.db, activity_of(cursor), limit)


@router.post("/instruments")
async def add_instrument(new: NewInstrument, backend: BackendDep) -> Instrument:
    return await instruments.add(backend.db, uuid4(), new)


@router.get("/instruments/{id}")
async def read_instrument(id: RowId, backend: BackendDep) -> Instrument:
    return await instruments.find(backend.db, id)


@router.put("/instruments/{id}")
async def replace_instrument(id: RowId, new: NewInstrument, backend: BackendDep) -> Instrument:
    """Readings that were taken stay as they were judged."""
    return await instruments.replace(backend.db, id, new)


@router.delete("/instruments/{id}", status_code=204)
async def delete_instrument(id: RowId, backend: BackendDep) -> None:
    """Its readings stay, under its name."""
    await instruments.delete(backend.db, id)


@router.get("/procedures")
async def list_procedures(
    backend: BackendDep, cursor: ActivityCursor = "", limit: Limit = 50
) -> Page[Procedure]:
    return await procedures.listed(backend.db, activity_of(cursor), limit)


@router.post("/procedures")
async def add_procedure(new: NewProcedure, backend: BackendDep) -> Procedure:
    return await procedures.add(backend.db, uuid4(), new)


@router.get("/procedures/{id}")
async def read_procedure(id: RowId, backend: BackendDep) -> Procedure:
    return await procedures.find(backend.db, id)


@router.put("/procedures/{id}")
async def replace_procedure(id: RowId, new: NewProcedure, backend: BackendDep) -> Procedure:
    """Runs that have begun keep the steps that they began with."""
    return await procedures.replace(backend.db, id, new)


@router.delete("/procedures/{id}", status_code=204)
async def delete_procedure(id: RowId, backend: BackendDep) -> None:
    await procedures.delete(backend.db, id)


@router.get("/manuals")
async def list_manuals(
    backend: BackendDep, cursor: ActivityCursor = "", limit: Limit = 50
) -> Page[Manual]:
    return await manuals.listed(backend.db, activity_of(cursor), limit)


@router.post("/manuals")
async def add_manual(new: NewManual, backend: BackendDep) -> Manual:
    """It is read in the background. The same file again is the same manual."""
    manual = await manuals.add(backend.db, new.file)
    await backend.workflows.start_or_retry("manual", manual.id)
    return manual


@router.delete("/manuals/{id}", status_code=204)
async def delete_manual(id: RowId, backend: BackendDep) -> None:
    """For good, with its file."""
    await files.delete(backend.db, (await manuals.find(backend.db, id)).file)
