"""The tools on offer, and the ledger of their calls."""

from dataclasses import dataclass

from fastapi import APIRouter

from iriis.api.backend import BackendDep
from iriis.api.fields import Limit, NumberCursor, number_of
from iriis.core.actions import Action, Effect, Tier
from iriis.store import ledger
from iriis.store.pages import Page

router = APIRouter(prefix="/api", tags=["tools"])


@dataclass(frozen=True)
class ToolInfo:
    name: str
    server: str
    tier: Tier
    effect: Effect
    description: str


@router.get("/tools")
async def tools(
    backend: BackendDep, q: str = "", cursor: NumberCursor = "", limit: Limit = 50
) -> Page[ToolInfo]:
    """Every tool, by server; or with `q`, those that match it, best first."""
    found = await backend.tool_search.search(q)
    start = number_of(cursor) or 0
    end = start + limit
    return Page(
        [
            ToolInfo(tool.name, tool.server, tool.tier, tool.effect, tool.description)
            for tool in found[start:end]
        ],
        str(end) if end < len(found) else None,
    )


@router.get("/actions")
async def actions(
    backend: BackendDep,
    conversation: str | None = None,
    cursor: NumberCursor = "",
    limit: Limit = 50,
) -> Page[Action]:
    """The ledger, newest first."""
    return await ledger.recent(backend.db, conversation or None, number_of(cursor), limit)
