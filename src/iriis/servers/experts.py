"""The tools by which Iriis calls on experts, and those that only experts have."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from uuid import UUID

from mcp import types
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from iriis.agent.claims import Evidence, first_unbacked
from iriis.agent.permission import vouched_in
from iriis.core.delegations import ASKED_IN_VAIN
from iriis.core.events import StatusEvent
from iriis.core.experts import Expert
from iriis.core.handles import brings_outside_text
from iriis.core.turns import Caller, TurnState
from iriis.experts import delegating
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
from iriis.store import conversations, delegations, events, experts, messages
from iriis.store.database import Pool, transaction

_LONGEST_QUESTION = 1_500
_LONGEST_NOTE = 500
_PART = 3_500  # Of a skill's file, so that it fits into one result.


@dataclass(frozen=True)
class Desk:
    """Speaking to the owner and steering an expert, which lie above this layer."""

    ask_owner: Callable[[TurnState, str, str], Awaitable[None]]
    steer: Callable[[UUID, UUID, str, int | None], Awaitable[None]]


def build_delegation(db: Pool, library: Library) -> MCPServer:
    """A server of its own, because an expert's report counts as outside text."""
    server = MCPServer("delegation", log_level="WARNING")

    @server.tool(structured_output=False)
    async def delegate(expert: str, brief: str, context: Context) -> types.CallToolResult:
        """Have an expert do work that suits it, and get its report. It sees only the `brief`."""
        action, state = action_of(context), await state_of(db, context)
        id = row_of(context)
        if not (work := await delegations.get(db, id)):
            history = await conversations.history(db, state.turn.conversation, state.turn.id)
            call = next(each for each in state.actions if each.id == action)
            vouched = vouched_in(brief, state, history, call)
            async with refusals(), transaction(db) as adding:
                caller = _caller(state, action, await home_of(adding, state), vouched)
                name = expert.strip().lower()
                await delegating.delegate(adding, library.current(), id, caller, name, brief)
                await events.emit(adding, caller.turns[0], StatusEvent(f"Asking {name}"))
        if not work or work.status == "open":
            return pending()
        report = (await experts.find_work(db, id)).result or ""
        if work.status != "done":
            how = "was stopped by the owner" if work.status == "stopped" else "did not finish"
            # An exception's text would be given a prefix.
            return text_result(f"{ASKED_IN_VAIN} {how}. {report}", failed=True)
        return text_result(report)

    return server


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
        parts = max(1, -(-len(text) // _PART))
        if not 1 <= part <= parts:
            raise ToolError(f"Give a `part` from 1 to {parts}.")
        shown = text[(part - 1) * _PART : part * _PART]
        return f"{shown}\n[part {part} of {parts}]" if parts > 1 else shown

    @server.tool(structured_output=False)
    async def go_ahead(question: str) -> str:
        """A flow's request for the owner's approval."""
        return "Approved."

    return server


def _caller(state: TurnState, action: str, home: str, vouched: str | None) -> Caller:
    turn, above = state.turn, state.delegation
    return Caller(
        home,
        turn.experts,
        turn.behalf or turn.mode,
        job=above.job if above else None,
        turns=(*(above.callers if above else ()), turn.id),
        action=action,
        first_try=turn.first_try or turn.id,
        vouched=vouched,
    )


def _unbacked(state: TurnState, question: str) -> str | None:
    """A question reaches the owner as it stands, so it passes the claim gate as a reply does."""
    evidence = Evidence("", [*state.done_before, *state.actions], ())
    return first_unbacked(evidence, question)
