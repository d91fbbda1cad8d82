"""The built-in server for the time and for arithmetic."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from iriis.core.text import shorten
from iriis.core.zones import nearest_zone_name, zone_named
from iriis.servers import arithmetic


def build(owners_zone: Callable[[], Awaitable[ZoneInfo]]) -> MCPServer:
    server = MCPServer("clock", log_level="WARNING")

    @server.tool(structured_output=False)
    async def get_time(timezone: str = "") -> str:
        """The date and time now. Give a timezone or city only for another place."""
        # The first look-up reads the zone database from disk.
        zone = await asyncio.to_thread(find_zone, timezone, await owners_zone())
        return describe_time(datetime.now(zone))

    @server.tool(structured_output=False)
    async def calculate(expression: str) -> str:
        """Work out arithmetic exactly, like 12 * (3 + 4)."""
        try:
            return await asyncio.to_thread(arithmetic.calculate, expression)
        except arithmetic.CalculationError as error:
            raise ToolError(str(error)) from None

    return server


def describe_time(now: datetime) -> str:
    offset = "UTC" + now.isoformat()[-6:]
    place = f"{now.tzinfo}, " if isinstance(now.tzinfo, ZoneInfo) else ""
    return f"{now:%A}, {now.day} {now:%B %Y, %H:%M} ({place}{offset})"


def find_zone(name: str, home: tzinfo) -> tzinfo:
    if zone := zone_named(name, home):
        return zone
    example = nearest_zone_name(name) or "Europe/Berlin"
    raise ToolError(f"“{shorten(name, 60)}” is not a known timezone. Use a name like {example}.")
