"""Lets the model end a spoken conversation."""

import logging

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from iriis.core.actions import turn_of
from iriis.core.tools import GO_TO_SLEEP
from iriis.servers.calling import action_of
from iriis.store import voice_sessions
from iriis.store.database import Pool

log = logging.getLogger(__name__)


def build(db: Pool) -> MCPServer:
    server = MCPServer("voice", log_level="WARNING")

    # It changes nothing: the session falls asleep on seeing the record of this call.
    @server.tool(GO_TO_SLEEP, structured_output=False)
    async def go_to_sleep(context: Context) -> str:
        """Stop listening. Only when the owner has just said goodbye, or asked you to."""
        if not await voice_sessions.is_owners_word(db, turn_of(action_of(context))):
            log.warning("A request to sleep was refused: it came before the owner's first word.")
            raise ToolError("The owner has not asked for that since you woke. Stay awake.")
        return "Say a short goodbye."

    return server
