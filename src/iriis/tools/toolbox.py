"""Every MCP server's connection, behind one catalogue."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Literal, cast

from mcp import Client, types
from mcp.server.mcpserver import MCPServer

from iriis.core.errors import describe
from iriis.core.messages import JsonObject, ToolSpec
from iriis.core.tasks import alongside
from iriis.core.tools import ACTION_KEY, ServerState, StoredFile, Tool
from iriis.store import tool_servers
from iriis.store.database import Pool
from iriis.tools.catalogue import tools_of
from iriis.tools.config import Builtin, ServerConfig


@dataclass(frozen=True)
class Outcome:
    status: Literal["succeeded", "failed", "unknown"]
    text: str
    files: tuple[StoredFile, ...] = ()


class Toolbox:
    def __init__(self, configs: Mapping[str, ServerConfig]) -> None:
        self._configs = configs
        self._clients: dict[str, Client] = {}
        self.tools: dict[str, Tool] = {}

    def offered(self) -> list[ToolSpec]:
        return [tool.spec for tool in self.tools.values() if tool.tier != "blocked"]

    async def hold(self, name: str, server: MCPServer, ready: asyncio.Future[ServerState]) -> None:
        """A client must be entered and left in one task, so each has its own."""
        config = self._configs[name]
        async with Client(server) as client:
            tools = tools_of(name, config, (await client.list_tools()).tools)
            self._clients[name] = client
            self.tools |= {tool.name: tool for tool in tools}
            ready.set_result(ServerState(name, "ready", tools=tools, core=config.core))
            await asyncio.Event().wait()

    async def unreachable(self, tool: Tool) -> str | None:
        """Why the tool cannot be called now, after waiting a little for its server."""
        return None if tool.server in self._clients else "Its server is not running."

    async def call(self, tool: Tool, arguments: JsonObject, action: str) -> Outcome:
        try:
            async with asyncio.timeout(self._configs[tool.server].timeout):
                result = await self._clients[tool.server].call_tool(
                    tool.own_name,
                    arguments,
                    meta=cast(types.RequestParamsMeta, {ACTION_KEY: action}),
                )
        except Exception as error:
            return Outcome("unknown" if tool.effect != "read" else "failed", describe(error))
        text = "\n".join(
            each.text for each in result.content if isinstance(each, types.TextContent)
        )
        return Outcome("failed" if result.is_error else "succeeded", text)


@asynccontextmanager
async def open_toolbox(
    db: Pool, configs: Mapping[str, ServerConfig], builtins: Mapping[Builtin, MCPServer]
) -> AsyncIterator[Toolbox]:
    toolbox = Toolbox(configs)
    await tool_servers.keep_only(db, configs)
    async with AsyncExitStack() as stack:
        for name, config in configs.items():
            state = ServerState(name, "off", "Only built-in servers can be started.")
            if config.builtin and config.enabled:
                ready = asyncio.Future[ServerState]()
                holding = toolbox.hold(name, builtins[config.builtin], ready)
                await stack.enter_async_context(alongside(holding))
                state = await ready
            await tool_servers.save(db, state)
        yield toolbox
