"""Lets Iriis answer questions about itself from its records, not from guesses."""

from mcp.server.mcpserver import MCPServer

from iriis.agent.closing import describe_call
from iriis.core.settings import Settings
from iriis.core.text import shorten
from iriis.store import errors, ledger, models, owner, tool_servers
from iriis.store.database import Pool

_LISTED = 15


def build(settings: Settings, db: Pool) -> MCPServer:
    server = MCPServer("inspect", log_level="WARNING")

    @server.tool(structured_output=False)
    async def get_status() -> str:
        """Your own models, token use, tool servers and recent errors."""
        zone = await owner.timezone(db, settings)
        today = await models.usage_by_day(db, zone, 1)
        lines = [f"Tokens used today: {sum(u.input_tokens + u.output_tokens for u in today):,}"]
        for model in await models.health(db):
            lines.append(f"Model {model.model}: {shorten(model.error or 'working', 200)}")
        for state in await tool_servers.states(db):
            detail = shorten(state.detail, 200) or f"{len(state.tools)} tools"
            lines.append(f"Tool server {state.name}: {state.status}, {detail}")
        for error in (await errors.recent(db, None, 5)).items:
            at = error.at.astimezone(zone)
            lines.append(f"Error at {at:%Y-%m-%d %H:%M}: {shorten(error.message, 200)}")
        return "\n".join(lines)

    @server.tool(structured_output=False)
    async def list_actions() -> str:
        """Your latest tool calls, and whether each succeeded."""
        zone = await owner.timezone(db, settings)
        latest = (await ledger.recent(db, None, None, _LISTED)).items
        lines = [
            f"{action.created.astimezone(zone):%Y-%m-%d %H:%M} {action.status}: "
            + describe_call(action)
            for action in latest
            if action.settled
        ]
        return "\n".join(lines) or "No tool has been called yet."

    return server
