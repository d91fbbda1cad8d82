"""The MCP servers, as a worker last saw them."""

from dataclasses import dataclass
from typing import Self

from fastapi import APIRouter

from iriis.api.backend import BackendDep
from iriis.api.fields import Limit, NumberCursor, page_of
from iriis.core.actions import Effect, Tier
from iriis.core.tools import ServerState, ServerStatus
from iriis.store import tool_servers
from iriis.store.pages import Page

router = APIRouter(prefix="/api", tags=["tools"])


@dataclass(frozen=True)
class ServerTool:
    """`name` is what the model and the ledger call it, and `own_name` what the settings do."""

    name: str
    own_name: str
    tier: Tier
    effect: Effect


@dataclass(frozen=True)
class ToolServer:
    """`detail` says what is wrong and how to mend it. A server that is down keeps its tools."""

    name: str
    status: ServerStatus
    detail: str
    tools: list[ServerTool]

    @classmethod
    def of(cls, state: ServerState) -> Self:
        tools = [ServerTool(x.name, x.own_name, x.tier, x.effect) for x in state.tools]
        return cls(state.name, state.status, state.detail, tools)


@router.get("/tool-servers")
async def servers(
    backend: BackendDep, cursor: NumberCursor = "", limit: Limit = 50
) -> Page[ToolServer]:
    """Every declared server, by name."""
    states = await tool_servers.states(backend.db)
    return page_of(list(map(ToolServer.of, states)), cursor, limit)
