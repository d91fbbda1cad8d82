"""The owner's search of the stored catalogue, which also works where no worker runs."""

import asyncio
import time

from iriis.core.tools import ServerState, Tool
from iriis.store import tool_servers
from iriis.store.database import Pool
from iriis.tools.routing_index import ToolIndex

_STARTING_SECONDS = 5
_INDEXING_SECONDS = 30


class ToolSearch:
    def __init__(self, db: Pool, index: ToolIndex) -> None:
        self._db = db
        self._index = index
        self._version = ""
        self._servers: list[ServerState] = []

    async def search(self, query: str) -> list[Tool]:
        """The matching tools, best first; all of them for a blank query."""
        servers = await self._current()
        if not query.strip():
            return [tool for server in servers for tool in server.tools]
        # Unlike a turn, a search would rather be right than quick just after a start.
        deadline = time.monotonic() + _STARTING_SECONDS
        while any(each.status == "starting" for each in servers) and time.monotonic() < deadline:
            await asyncio.sleep(0.1)
            servers = await self._current()
        await self._index.update(servers)
        await self._index.settle(_INDEXING_SECONDS)
        servers = await self._current()
        tools = {tool.name: tool for server in servers for tool in server.tools}
        ranking = await self._index.rank(servers, query)
        return [tools[name] for name in ranking.scores]

    async def _current(self) -> list[ServerState]:
        version = await tool_servers.version(self._db)
        if version != self._version:
            self._servers, self._version = await tool_servers.states(self._db), version
        return self._servers
