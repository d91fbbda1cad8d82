"""The tools that only experts have, and the one that passes the owner's words on to them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from uuid import UUID

from mcp import types
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from iriis.agent.claims import Evidence, first_unbacked
from iriis.core.experts import Expert
from iriis.core.handles import brings_outside_text
from iriis.core.tools import PAGE_CHARACTERS
from iriis.core.turns import TurnState
from iriis.experts.bundled import read_bundled
from iriis.experts.library import Library
from iriis.memory.secrets import holds_secret
from iriis.servers.calling import (
    action_of,
    home_of,
    pending,
    refusals,
    row_of,
    state_of,
    text_result,
)
from iriis.store import delegations, experts, messages
from iriis.store.database import Pool

_LONGEST_QUESTION = 1_500
_LONGEST_NOTE = 500


@dataclass(frozen=True)
class Desk:
    """Speaking to the owner and steering an expert, which lie above this layer."""

    ask_owner: Callable[[TurnState, str, str], Awaitable[None]]
    steer: Callable[[UUID, UUID, str, int | None], Awaitable[None]]


def build(db: Pool, library: Library, desk: Desk | None) -> MCPServer:
    server = MCPServer("experts", log_level="WARNING")

    def expert_of(state: TurnState) -> Expert:
        if expert := library.current().experts.get(state.turn.experts[-1]):
            return expert
        raise ToolError("This expert's folder is gone.")

    @server.tool(structured_output=False)
    async def tell_expert(context: Context, expert: str = "") -> str:
        """Pass the owner's message on to an expert, if it answers or corrects that expert."""
        state = await state_of(db, context)
        id, said = row_of(context), await messages.of_turn(db, state.turn.id)
        busy = await delegations.open_for(db, await home_of(db, state))
        meant = [each for each in busy if expert.strip().lower() in ("", each.expert)]
        if not await delegations.has_interjection(db, id):
            if not (desk and meant and "user" in said):
                raise ToolError("No such expert is at work for this conversation.")
            if brings_outside_text(state.turn.text):
                raise ToolError("Only the owner's own words can be passed on, without files.")
            async with refusals():
                await desk.steer(meant[0].id, id, state.turn.text, said["user"][0])
        return "Sent the owner's message to the expert. It has yet to act on it."

    @server.tool(structured_output=False)
    async def ask_owner(question: str, context: Context) -> types.CallToolResult:
        """Ask the owner something that you cannot go on without, and wait for the answer."""
        action, state = action_of(context), await state_of(db, context)
        match await delegations.answered(db, action):
            case True:
                return text_result("The owner has answered. Their message follows.")
            case False:
                raise ToolError("The owner did not answer in time. Say what you could not do.")
        if not (desk and 0 < len(question.strip()) <= _LONGEST_QUESTION):
            raise ToolError(f"Give a question of 1 to {_LONGEST_QUESTION:,} characters.")
        if state.has_unread_steering:
            return text_result(
                "Not asked, since the owner has just told you something. It follows."
            )
        if held := _unbacked(state, question):
            raise ToolError(f"Not asked. No call of yours shows that this is so: {held}")
        async with refusals():
            await desk.ask_owner(state, action, question.strip())
        return pending()

    @server.tool(structured_output=False)
    async def keep_note(text: str, context: Context) -> str:
        """Save a short note for your later work."""
        note = " ".join(text.split())
        if not 0 < len(note) <= _LONGEST_NOTE:
            raise ToolError(f"Give a note of 1 to {_LONGEST_NOTE} characters.")
        if holds_secret(note):
            raise ToolError("Not saved: it looks like a password or a key.")
        async with refusals():
            expert = expert_of(await state_of(db, context))
            await experts.keep_note(db, expert, note, action_of(context))
        return "Saved the note."

    @server.tool(structured_output=False)
    async def read_skill_file(path: str, context: Context, part: int = 1) -> str:
        """Read one of the files that come with your instructions:"""
        async with refusals():
            expert = expert_of(await state_of(db, context))
            text = await asyncio.to_thread(read_bundled, expert, path)
        parts = max(1, -(-len(text) // PAGE_CHARACTERS))
        if not 1 <= part <= parts:
            raise ToolError(f"Give a `part` from 1 to {parts}.")
        shown = text[(part - 1) * PAGE_CHARACTERS : part * PAGE_CHARACTERS]
        return f"{shown}\n[part {part} of {parts}]" if parts > 1 else shown

    @server.tool(structured_output=False)
    async def go_ahead(question: str) -> str:
        """A flow's request for the owner's approval."""
        return "Approved."

    return server


def _unbacked(state: TurnState, question: str) -> str | None:
    """A question reaches the owner as it stands, so it passes the claim gate as a reply does."""
    evidence = Evidence("", [*state.done_before, *state.actions], ())
    return first_unbacked(evidence, question)
