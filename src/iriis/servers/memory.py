"""Remembering what the owner says, and finding it again."""

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from iriis.core.settings import Settings
from iriis.core.tools import ACTION_KEY
from iriis.store import memories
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
        meta = dict(context.request_context.meta or {})
        await memories.add(db, fact, str(meta[ACTION_KEY]) if ACTION_KEY in meta else None)
        return f"Remembered: {fact}"

    @server.tool(structured_output=False)
    async def recall(query: str) -> str:
        """Look up saved facts about the owner."""
        found = await memories.search(db, query, _RECALLED)
        heading = []
        if not found:
            # Matching is by words, so let the model judge what may be a paraphrase.
            found = await memories.latest(db, _RECALLED)
            heading = ["Nothing matches. The latest facts:" if found else "Nothing is saved yet."]
        facts = [
            f"- {each.text} (saved {each.created.astimezone(settings.timezone):%Y-%m-%d})"
            for each in found
        ]
        return "\n".join(heading + facts)

    return server
