"""The built-in MCP servers, which run inside the worker."""

from mcp.server.mcpserver import MCPServer

from iriis.core.settings import Settings
from iriis.servers import clock, inspect, memory, web
from iriis.store.database import Pool
from iriis.tools.config import Builtin


def builtin_servers(settings: Settings, db: Pool) -> dict[Builtin, MCPServer]:
    return {
        "clock": clock.build(settings),
        "memory": memory.build(settings, db),
        "web": web.build(settings),
        "inspect": inspect.build(settings, db),
    }
