"""The tool by which Iriis, or an expert, calls on an expert."""

from mcp import types
from mcp.server.mcpserver import Context, MCPServer

from iriis.agent.permission import vouched_in
from iriis.core.delegations import ASKED_IN_VAIN
from iriis.core.events import StatusEvent
from iriis.core.turns import Caller, TurnState
from iriis.experts import delegating
from iriis.experts.library import Library
from iriis.servers.calling import (
    action_of,
    home_of,
    pending,
    refusals,
    row_of,
    state_of,
    text_result,
)
from iriis.store import conversations, delegations, events, experts
from iriis.store.database import Pool, transaction


def build(db: Pool, library: Library) -> MCPServer:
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
