"""Answering Iriis's questions, once or for good."""

from dataclasses import dataclass
from uuid import UUID

from fastapi import APIRouter
from pydantic import BaseModel, StrictBool

from iriis.activities import intake
from iriis.api.backend import BackendDep
from iriis.core.errors import NotFoundError
from iriis.core.turns import Answer
from iriis.store import confirmations
from iriis.store.pages import Page

router = APIRouter(prefix="/api", tags=["confirmations"])


class Decision(BaseModel):
    approve: StrictBool
    always: StrictBool = False


@dataclass(frozen=True)
class Decided:
    id: UUID
    status: Answer


@router.post("/confirmations/{id}")
async def answer(id: str, decision: Decision, backend: BackendDep) -> Decided:
    """409 if it was answered otherwise. With `always`, the tool is not asked about again."""
    try:
        confirmation = UUID(id)
    except ValueError:
        raise NotFoundError("That is no confirmation's id. Use the one in its event.") from None
    status = await intake.answer(
        backend.db, backend.workflows, confirmation, **decision.model_dump()
    )
    return Decided(confirmation, status)


@router.get("/allowed-tools")
async def allowed_tools(backend: BackendDep) -> Page[confirmations.AllowedTool]:
    return Page(await confirmations.allowed(backend.db))


@router.delete("/allowed-tools/{tool}", status_code=204)
async def revoke_tool(tool: str, backend: BackendDep) -> None:
    """Have Iriis ask about the tool again."""
    await confirmations.revoke(backend.db, tool)
