"""Runs one tool call from the ledger, at most once unless repeating it is harmless."""

import asyncio
import logging
from pathlib import Path

from temporalio import activity

from iriis.activities.answers import close_question
from iriis.activities.ending import CUT_OFF
from iriis.activities.model_step import PlannedCall
from iriis.activities.notices import put_question
from iriis.activities.services import Services
from iriis.agent.permission import (
    Ask,
    Refuse,
    Run,
    decide,
    needs_history,
    outlasts_a_restore,
    same_call,
)
from iriis.agent.questions import question_for
from iriis.agent.replies import is_further_request
from iriis.agent.rights import may_use
from iriis.core.actions import Action, Reason, Status
from iriis.core.delegations import ASK_OWNER
from iriis.core.errors import ConflictError
from iriis.core.events import ScreenEvent, ToolEvent
from iriis.core.tasks import unless
from iriis.core.tools import Tool
from iriis.core.turns import History, TurnState
from iriis.store import confirmations, conversations, delegations, events, ledger, restored, turns
from iriis.store.database import CONNECTION_ERRORS, transaction
from iriis.tools.toolbox import Outcome

log = logging.getLogger(__name__)

_STORED_CHARACTERS = 100_000


class ToolCalls:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._db = services.db
        self._writes: set[asyncio.Task[None]] = set()

    @activity.defn
    async def run_tool(self, call: PlannedCall) -> bool:
        """False while the call waits for the owner's answer, or for an expert's."""
        while True:
            state = await turns.read(self._db, call.turn)
            if state is None or state.turn.status == "closed" or state.turn.interrupted:
                return True
            action = next(each for each in state.actions if each.id == call.action)
            # If another expert is making this very write, its outcome decides about ours.
            if action.status != "intended" or "started" not in _rivals(state, action).values():
                break
            await asyncio.sleep(0.2)
        is_over = action.settled or await self._advance(state, action)
        root = state.delegation and state.delegation.root
        if is_over and root and (action.tool == ASK_OWNER or state.confirmation_of(action)):
            # Whoever follows the caller was shown the question, and has to learn that it is closed.
            ended = await ledger.find(self._db, action.id)
            event = ToolEvent(ended.id, ended.tool, ended.status, ended.reason)
            await events.emit(self._db, root, event)
        return is_over

    async def _advance(self, state: TurnState, action: Action) -> bool:
        tool = await self._services.toolbox.find(action.tool)
        if action.started and action.writes and not (tool and tool.builtin):
            await ledger.enter(self._db, action, "unknown", CUT_OFF)
        elif tool is None:
            name = state.call_of(action).name
            missing = f"There is no tool named “{name}”. Use one that you were offered."
            await ledger.enter(self._db, action, "failed", missing)
        elif action.started:
            return await self._run(tool, action)
        else:
            return await self._permit(state, action, tool)
        return True

    async def _permit(self, state: TurnState, action: Action, tool: Tool) -> bool:
        if barred := await self._barred(state, action, tool):
            await ledger.enter(self._db, action, "declined", barred, "blocked")
            return True
        history = History("", ())
        if needs_history(state, action):
            history = await conversations.history(self._db, state.turn.conversation, action.turn)
        in_doubt = outlasts_a_restore(action, tool) and await restored.is_in_doubt(self._db, state)
        match decide(state, history, action, tool, may_be_done=in_doubt):
            case Refuse(text, reason, status):
                await ledger.enter(self._db, action, status, text, reason)
            case Run(reason):
                return await self._start(state, tool, action, reason)
            case Ask(warning):
                if not state.confirmation_of(action):
                    await self._ask(state, action, tool, warning)
                return False
        return True

    async def _barred(self, state: TurnState, action: Action, tool: Tool) -> str | None:
        """By the folders as they now stand, so that a grant that is taken back ends at once."""
        if not may_use(self._services.library.current(), state.turn, tool):
            return "That tool has not been granted for this work."
        if action.writes and not tool.builtin:
            toolbox = self._services.toolbox
            if path := await asyncio.to_thread(toolbox.protected, tool, action.arguments):
                return f"No tool may change what grants permissions, as {Path(path).name} does."
        return None

    async def _ask(self, state: TurnState, action: Action, tool: Tool, warning: str | None) -> None:
        # An earlier question about this tool is outdated, unless the owner wants both calls.
        further = is_further_request(state.turn.text, tool.name)
        for old in await confirmations.open_in(self._db, state.turn.conversation):
            wants_both = further and old.arguments != action.arguments
            if (
                old.tool == tool.name
                and old.turn != action.turn
                and not (wants_both or old.proposed)
            ):
                async with transaction(self._db) as db:
                    await close_question(db, old.id, "withdrawn")
                self._services.workflows.wake_soon("turn", old.turn)
        origin = f"the expert {state.turn.experts[-1]}" if state.delegation else ""
        question = question_for(tool, action, warning, origin)
        async with transaction(self._db) as db:
            await put_question(db, self._services.settings, state, action, question)

    async def _start(
        self, state: TurnState, tool: Tool, action: Action, reason: Reason | None
    ) -> bool:
        # Found out before the claim, a dead server is a plain failure and not an unknown outcome.
        if obstacle := await self._services.toolbox.unreachable(tool):
            await ledger.enter(self._db, action, "failed", obstacle)
            return True
        if not await self._claim(state, action, reason):
            raise ConflictError("Another attempt got to the call first.")
        return await self._run(tool, action)

    async def _claim(self, state: TurnState, action: Action, reason: Reason | None) -> bool:
        if not (action.writes and state.delegation and state.turn.first_try):
            return await ledger.enter(self._db, action, "started", reason=reason)
        async with transaction(self._db) as db:
            await delegations.lock_request(db, state.turn.first_try)
            now = await turns.read(db, action.turn)
            if now is None or _rivals(now, action) != _rivals(state, action):
                return False
            return await ledger.enter(db, action, "started", reason=reason)

    async def _run(self, tool: Tool, action: Action) -> bool:
        """False if a built-in read has no result yet, and is to be run again once it has."""
        calling = self._services.toolbox.call(tool, action.arguments, action.id)
        if action.writes:
            # Stopping a write would only make it unknown. Even if Temporal has given this attempt
            # up, it runs on, and its result is entered late.
            async def write() -> None:
                await self._record(action, await calling)

            task = asyncio.create_task(write())
            self._writes.add(task)
            task.add_done_callback(self._writes.discard)
            await asyncio.shield(task)
            return True
        if tool.outside:
            interruption = turns.interruption(self._db, self._services.listener, action.turn)
            ended = await unless(interruption, calling)
            outcome = ended or Outcome("failed", "The owner interrupted it.")
        else:
            outcome = await calling
        if not outcome.pending:
            await self._record(action, outcome)
        return not outcome.pending

    async def _record(self, action: Action, outcome: Outcome) -> None:
        while True:
            try:
                await self._enter(action, outcome)
                break
            except CONNECTION_ERRORS:  # Only this process knows the outcome, so it must not let go.
                await asyncio.sleep(0.2)
        if outcome.status != "succeeded":
            log.warning("A call to %s ended as %s (%s).", action.tool, outcome.status, action.id)

    async def _enter(self, action: Action, outcome: Outcome) -> None:
        text = outcome.text[:_STORED_CHARACTERS]
        if not outcome.files:  # The usual case needs no transaction, which costs two round trips.
            await ledger.enter(self._db, action, outcome.status, text)
            return
        async with transaction(self._db) as db:
            if await ledger.enter(db, action, outcome.status, text):
                for file in outcome.files:
                    shown = ScreenEvent(
                        action.id, file.name, file.media_type, file.url, file.id, file.size
                    )
                    await events.emit(db, action.turn, shown)


def _rivals(state: TurnState, action: Action) -> dict[str, Status]:
    """The same write, by others that work for this expert's request."""
    tried = state.tried if state.delegation else ()
    return {each.id: each.status for each in tried if same_call(each, action)}
