"""Remembering what the owner says, and finding it again."""

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from iriis.agent.results import wrap
from iriis.core.actions import turn_of
from iriis.core.settings import Settings
from iriis.core.tools import ACTION_KEY
from iriis.store import memories, owner, turns
from iriis.store.database import Pool

_LONGEST = 2_000
_RECALLED = 8


def build(settings: Settings, db: Pool) -> MCPServer:
    server = MCPServer("memory", log_level="WARNING")

    @server.tool(structured_output=False)
    async def remember(text: str, context: Context) -> str:
        """Save a fact that the owner wants remembered."""
        fact = text.strip()
        if not 0 < len(fact) <= _LONGEST:
            raise ToolError(f"Give one fact of 1 to {_LONGEST:,} characters.")
        action = str(dict(context.request_context.meta or {})[ACTION_KEY])
        state = await turns.read(db, turn_of(action))
        outside = state is not None and any(each.gave_outside_text for each in state.actions)
        await memories.add(db, fact, action, outside=outside)
        return f"Remembered: {fact}"

    @server.tool(structured_output=False)
    async def recall(query: str) -> str:
        """Look up saved facts about the owner."""
        zone = await owner.timezone(db, settings)

        def line(memory: memories.Memory) -> str:
            return f"- {memory.text} (saved {memory.created.astimezone(zone):%Y-%m-%d})"

        found = await memories.search(db, query, _RECALLED)
        heading = []
        if not found:
            # Matching is by words, so let the model judge what may be a paraphrase.
            found = await memories.latest(db, _RECALLED)
            heading = ["Nothing matches. The latest facts:" if found else "Nothing is saved yet."]
        lines = heading + [line(each) for each in found if not each.outside]
        if doubtful := [line(each) for each in found if each.outside]:
            lines += ["From outside sources, so not the owner's wishes:", wrap("\n".join(doubtful))]
        return "\n".join(lines)

    return server
