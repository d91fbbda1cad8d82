"""Runs one tool call from the ledger, at most once unless repeating it is harmless."""

import logging

from temporalio import activity

from iriis.activities.model_step import PlannedCall
from iriis.activities.services import Services
from iriis.core.actions import Action, Status
from iriis.core.tasks import unless
from iriis.core.tools import Tool
from iriis.core.turns import TurnState
from iriis.store import ledger, turns
from iriis.tools.toolbox import Outcome

log = logging.getLogger(__name__)

CUT_OFF = "Iriis stopped while the call was under way."

_STORED_CHARACTERS = 100_000


class ToolCalls:
    def __init__(self, services: Services) -> None:
        self._services = services

    @activity.defn
    async def run_tool(self, call: PlannedCall) -> None:
        db = self._services.db
        state = await turns.read(db, call.turn)
        if state is None or state.turn.status == "closed" or state.turn.interrupted:
            return
        action = next(each for each in state.actions if each.id == call.action)
        if action.settled:
            return
        tool = self._services.toolbox.tools.get(action.tool)
        if action.status == "started" and action.writes and not (tool and tool.repeatable):
            await ledger.enter(db, action, "unknown", CUT_OFF)
        elif refusal := _refusal(state, action, tool):
            await ledger.enter(db, action, *refusal)
        elif tool and (await ledger.enter(db, action, "started") or action.status == "started"):
            await self._run(tool, action)

    async def _run(self, tool: Tool, action: Action) -> None:
        db, listener = self._services.db, self._services.listener
        calling = self._services.toolbox.call(tool, action.arguments, action.id)
        if action.writes or not tool.outside:
            outcome = await calling  # Stopping a write half-way would only make it unknown.
        else:
            stopped = Outcome("failed", "The owner interrupted it.")
            outcome = (
                await unless(turns.interruption(db, listener, action.turn), calling) or stopped
            )
        await ledger.enter(db, action, outcome.status, outcome.text[:_STORED_CHARACTERS])
        if outcome.status != "succeeded":
            log.warning("Tool call %s (%s): %s", action.id, tool.name, outcome.status)


def _refusal(state: TurnState, action: Action, tool: Tool | None) -> tuple[Status, str] | None:
    """Why the call must not run, if it must not."""
    call = state.steps[action.step].message.calls[action.position]
    if tool is None:
        return "failed", f"There is no tool named “{call.name}”. Use one that you were offered."
    if call.fault:
        return "failed", call.fault
    if tool.tier != "auto":
        return "declined", "Your settings do not allow this tool to run."
    return None
