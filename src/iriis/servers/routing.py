"""Lets the model ask for tools that its step was not offered."""

import asyncio
from collections.abc import Callable, Sequence

from mcp.server.mcpserver import MCPServer

from iriis.core.text import shorten
from iriis.core.tools import ServerState
from iriis.tools.routing import MORE_TOOLS, Found, ToolRouter

_STARTING_CHECKS = 100
_LISTED_SERVERS = 30


def build(routing: ToolRouter, servers: Callable[[], Sequence[ServerState]]) -> MCPServer:
    server = MCPServer("routing", log_level="WARNING")

    # It changes nothing: the next step's tools are worked out from the record of this call.
    @server.tool(MORE_TOOLS, structured_output=False)
    async def more_tools(need: str) -> str:
        """Get more tools when none here fits, as for making a file. Say what you need to do."""
        for _ in range(_STARTING_CHECKS):
            found = await routing.find(servers(), need)
            if all(each.status != "starting" for each in found.named):
                break
            await asyncio.sleep(0.1)
        return _report(found, servers())

    return server


def _report(found: Found, servers: Sequence[ServerState]) -> str:
    """Names only, so that no outside description is passed off as our own words."""
    lines = []
    if found.tools:
        lines.append(f"You can now call: {', '.join(tool.name for tool in found.tools)}.")
    else:
        ready = [each.name for each in servers if each.status == "ready" and not each.core]
        lines.append("No tools were added.")
        if ready:
            lines.append(f"Servers that you can name: {', '.join(ready[:_LISTED_SERVERS])}.")
    # A server that is not running has no tools to match, so any of them may be the one meant.
    absent = [each for each in found.named or servers if each.status != "ready"]
    for each in absent[:_LISTED_SERVERS]:
        lines.append(
            f"The server {each.name} is {each.status}. {shorten(each.detail, 200)}".strip()
        )
    return "\n".join(lines)
