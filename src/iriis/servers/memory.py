"""The agent's own hands on its memory: keeping, dropping and finding."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from iriis.agent.results import wrap
from iriis.core.mind import OF_THE_SELF, Item
from iriis.core.settings import Settings
from iriis.memory import requests
from iriis.memory.excerpts import excerpt
from iriis.memory.recall import Recall
from iriis.memory.wording import terms
from iriis.servers.calling import action_of, refusals, state_of
from iriis.store import mind, owner, sittings, sources
from iriis.store.database import Pool

_RECALLED = 8
_FOUND = 12
_DIGESTS = 4
# All that is found has to fit into one result.
_LINE_CHARACTERS = 260


def build(settings: Settings, db: Pool, ranking: Recall) -> MCPServer:
    server = MCPServer("memory", log_level="WARNING")

    @server.tool(structured_output=False)
    async def remember(text: str, context: Context, replaces: str = "") -> str:
        """Save a fact that the owner wants remembered. `replaces` is a saved fact that it ends."""
        async with refusals():
            action = action_of(context)
            learned = await requests.remember(db, action, text, replaces)
            await sources.note_quotes(db, action, items=[each.id for each in learned.replaced])
        if learned.item.state == "review":
            return f"Saved for the owner to review, since it may be from outside text: {text}"
        if learned.outcome == "outdated":
            raise ToolError("Not saved: the owner has said otherwise since.")
        ended = "".join(f"\nIt replaces: {each.text}" for each in learned.replaced)
        return f"Remembered: {text}{ended}"

    @server.tool(structured_output=False)
    async def forget(fact: str, context: Context) -> str:
        """Drop a saved fact, when the owner asks to."""
        async with refusals():
            item = await requests.forget(db, action_of(context), fact)
            await sources.note_quotes(db, action_of(context), items=[item.id])
        return f"Forgotten: {item.text}\nThe owner can restore or erase it on the Memory screen."

    @server.tool(structured_output=False)
    async def recall(query: str, context: Context) -> str:
        """Look up saved facts about the owner."""
        ranking.expect(query)
        zone, _ = await asyncio.gather(owner.timezone(db, settings), ranking.prepare_items())
        matches, doubtful = await asyncio.gather(
            ranking.items(query, _RECALLED), mind.with_terms(db, terms(query), "review", 3)
        )
        found = await mind.these(db, [each.id for each in matches])
        found = [each for each in found if each.kind not in OF_THE_SELF]
        lines = []
        if not found and not doubtful:
            found = (await mind.foremost(db, {"fact": 8, "preference": 8, "person": 8}))[:_RECALLED]
            lines = ["Nothing matches. The main facts:" if found else "Nothing is saved yet."]
        async with refusals():
            quoted = [each.id for each in found + doubtful]
            await sources.note_quotes(db, action_of(context), items=quoted)
        lines += _lines(found, zone)
        if doubtful:
            listed = wrap("\n".join(_lines(doubtful, zone)))
            lines += ["From outside sources, so not the owner's wishes:", listed]
        return "\n".join(lines)

    @server.tool(structured_output=False)
    async def search_conversation(query: str, context: Context, everywhere: bool = False) -> str:
        """Find what was said earlier, by topic or time ("on Monday"). `everywhere`: all chats."""
        action, chosen = action_of(context), await owner.in_force(db, settings)
        state, zone = await state_of(db, context), chosen.timezone
        everywhere = everywhere or state.turn.mode != "chat"
        scope = None if everywhere else state.turn.conversation
        found = await ranking.messages(query, _FOUND, datetime.now(zone), scope, state.turn.id)
        digests = []
        if (period := found.period) and chosen.journal:
            digests = await sittings.digests(db, scope, period.start, period.end, _DIGESTS)
        async with refusals():
            quoted = [each.id for each in found.matches]
            await sources.note_quotes(db, action, quoted, digests=[e.sitting for e in digests])
        lines = [
            f"{_when(each.ended, zone)} Your journal: {excerpt(each.text, query, _LINE_CHARACTERS)}"
            for each in digests
        ]
        for each in found.matches:
            who = "Owner" if each.role == "user" else "You"
            said = excerpt(each.passage or each.text, query, _LINE_CHARACTERS)
            lines.append(f"{_when(each.created, zone)} {who}: {said}")
        hint = "" if everywhere else " Other conversations were not searched."
        return "\n".join(lines) or f"Nothing was found.{hint}"

    return server


def _lines(items: Sequence[Item], zone: ZoneInfo) -> list[str]:
    return [f"- {each.text} (saved {each.created.astimezone(zone):%Y-%m-%d})" for each in items]


def _when(time: datetime, zone: ZoneInfo) -> str:
    return f"[{time.astimezone(zone):%a %d %b %Y %H:%M}]"
