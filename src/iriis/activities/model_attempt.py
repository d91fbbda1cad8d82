"""One attempt at a step: ask a model, pass on its words, and commit what it decided."""

import asyncio
from contextlib import aclosing, suppress
from dataclasses import replace
from datetime import datetime

from iriis.activities.attachments import files_in_view, read_attachments
from iriis.activities.roles import NoExpertError, role_for, tools_for
from iriis.activities.services import Services
from iriis.agent import rights
from iriis.agent.calls import checked
from iriis.agent.claims import Evidence
from iriis.agent.context import Context, fit
from iriis.agent.follow_up import FollowUp
from iriis.agent.history import in_view
from iriis.agent.policy import policy_of
from iriis.agent.report import Report
from iriis.agent.speech import Speech
from iriis.away.bounds import obstacle_to_work
from iriis.core.errors import ConflictError
from iriis.core.events import Event, SentenceEvent, StatusEvent
from iriis.core.handles import without_handles
from iriis.core.messages import AssistantMessage, Budget, Prompt, ToolCall
from iriis.core.mind import Digest, InMind, Item
from iriis.core.turns import Ending, History, Step, Turn, TurnState
from iriis.files.reading import Readings
from iriis.memory import journal
from iriis.memory.selection import select
from iriis.models.events import Finished, NoModelError, Started, Text, Waiting
from iriis.store import conversations, events, ledger, mind, owner, steps, turns
from iriis.store.database import Db, transaction
from iriis.tools.toolbox import Toolbox

UNKNOWN_TOOL = "unknown_tool"

_GIVE_WAY_SECONDS = 20
_EARLIER_RECEIPTS = 40


class ModelAttempt:
    _speech: Speech

    def __init__(self, services: Services, context: Context, evidence: Evidence) -> None:
        self._services = services
        self._context = context
        self._turn = context.state.turn
        self._number = len(context.state.steps)
        self._evidence = evidence
        self._history_room: int | None = None

    @classmethod
    async def prepare(cls, services: Services, state: TurnState) -> "ModelAttempt":
        db, turn, policy = services.db, state.turn, policy_of(state.turn)
        catalogue = services.library.current()
        knows_owner = rights.knows_owner(catalogue, turn.experts)
        # A write may have changed what there is to find, and so may a wait for the owner.
        occasion = (turn.id, sum(each.writes for each in state.actions), len(state.confirmations))
        history, (now, digests), (items, matched) = await asyncio.gather(
            _history(db, turn),
            _today(services, turn, knows_owner),
            select(db, services.recall, without_handles(turn.request), occasion)
            if knows_owner
            else _nothing_in_mind(),
        )
        tools = await tools_for(services, catalogue, state, history)
        shown = in_view(history.exchanges, turn.created, services.settings.sitting_pause)
        in_mind = InMind(tuple(items), tuple(digests), tuple(matched))
        context = Context(state, replace(history, exchanges=shown), tools, policy, now, in_mind)
        return cls(services, context, await _evidence(db, state, history))

    async def run(self, readings: Readings) -> Step:
        state = self._context.state
        files = await read_attachments(self._services.db, readings, state, self._tell)
        self._context = replace(self._context, attachments=files)
        self._speech = _speech_for(self._context)(
            state, self._context.tools, replace(self._evidence, read_attachment=files.any_read)
        )
        try:
            if state.turn.experts:
                self._context = replace(self._context, role=await role_for(self._services, state))
            step = self._step_of(await self._answer())
        except (NoModelError, NoExpertError) as error:
            step = Step(self._number, "failed", AssistantMessage(str(error)))
        await self._commit(step)
        return step

    async def _answer(self) -> Finished:
        """A model that sees is asked first. Failing that, any has the pictures' text."""
        if (files := self._context.attachments).has_pictures:
            with suppress(NoModelError):
                return await self._listen()
            unseen = replace(files, unseen="no model here would take it")
            self._context = replace(self._context, attachments=unseen)
        return await self._listen()

    def _prompt(self, budget: Budget) -> Prompt:
        fitted = fit(self._context, budget, self._speech.said)
        self._history_room = fitted.history_room
        return fitted.prompt

    async def _listen(self) -> Finished:
        turn, background = self._turn, self._context.policy.background
        if background:
            await _give_way(self._services.db)
        if self._context.policy.self_started and (
            obstacle := await obstacle_to_work(self._services.db, self._services.settings)
        ):
            raise NoModelError(obstacle)
        # What an expert does for Iriis's own ideas counts against their budget.
        mode = "autonomy" if self._context.policy.self_started else turn.mode
        purpose = "task" if mode == "routine" else mode
        stream = self._services.router.stream(
            self._prompt, purpose=purpose, turn=turn.id, background=background
        )
        async with aclosing(stream):
            async for event in stream:
                match event:
                    case Started():
                        self._speech.restart()
                    case Waiting(note):
                        await self._tell(note)
                    case Text(text):
                        await self._emit([SentenceEvent(each) for each in self._speech.feed(text)])
                    case Finished():
                        rest = self._speech.finish(event.message.calls)
                        await self._emit([SentenceEvent(each) for each in rest])
                        return event
        raise AssertionError("The router ends with Finished or an error.")

    async def _tell(self, note: str) -> None:
        await self._emit([StatusEvent(note)])

    async def _emit(self, batch: list[Event]) -> None:
        db = self._services.db
        if batch and not await events.emit_fenced(db, self._turn, self._number, batch):
            raise ConflictError("The step was interrupted, or taken over.")

    def _step_of(self, finished: Finished) -> Step:
        policy, earlier = self._context.policy, self._context.state.steps
        # A server that parses written calls may leave their markup in the text as well.
        calls = checked(finished.message.calls or self._speech.written_calls)
        ending: Ending
        if calls and policy.offers_tools(earlier):
            ending = "calls"
        elif policy.is_last(self._number):
            ending = "limit"
        elif self._speech.held:
            ending = "unbacked"
        elif not self._speech.spoke:
            ending = "empty"
        else:
            ending = "cut_off" if finished.cut_off else "answer"
        calls = calls if ending == "calls" else ()
        replay = finished.message.replay if calls == finished.message.calls else None
        message = AssistantMessage(self._speech.said, calls, replay)
        return Step(self._number, ending, message, self._speech.held, self._speech.status)

    async def _commit(self, step: Step) -> None:
        """The step and its calls go in together, before any of the calls can run."""
        intents = [await intent_of(self._services.toolbox, call) for call in step.message.calls]
        async with transaction(self._services.db) as db:
            if not await steps.add_step(db, self._turn, step, self._history_room):
                raise ConflictError("A later attempt at this step has taken over.")
            if intents:
                await ledger.intend(db, self._turn, step.number, intents)
            if step.number == 0 and self._context.in_mind.matched:
                await mind.note_use(db, self._context.in_mind.matched)


def _speech_for(context: Context) -> type[Speech]:
    if not context.state.turn.converses:
        return Report
    return FollowUp if context.state.seen else Speech


async def _nothing_in_mind() -> tuple[list[Item], list[int]]:
    return [], []


async def _today(
    services: Services, turn: Turn, knows_owner: bool
) -> tuple[datetime, list[Digest]]:
    """The owner's time, and the journal's entries since their midnight."""
    chosen = await owner.in_force(services.db, services.settings)
    now = datetime.now(chosen.timezone)
    has_journal = chosen.journal and knows_owner
    return now, await journal.of_today(services.db, turn.conversation, now) if has_journal else []


async def _history(db: Db, turn: Turn) -> History:
    if not turn.converses:  # Its brief has all that it needs of earlier rounds.
        return History("", ())
    return await conversations.history(db, turn.conversation, turn.id)


async def _give_way(db: Db) -> None:
    """A provider's rate limit is shared, so the owner's turn goes first, if it is not too long."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_GIVE_WAY_SECONDS):
            while await turns.owner_is_waiting(db):  # noqa: ASYNC110
                await asyncio.sleep(0.2)


async def _evidence(db: Db, state: TurnState, history: History) -> Evidence:
    earlier = [action for exchange in history.exchanges for action in exchange.actions]
    # A receipt outlasts the words of its exchange, and an approved proposal's has none.
    # An expert's is not among its exchange's own.
    if history.summary or any(each.relayed or not each.asked for each in history.exchanges):
        earlier = await ledger.writes_done(db, state.turn.conversation, _EARLIER_RECEIPTS)
    # A retry answers the same request, so what an earlier try did counts as its own work.
    actions = state.done_before + [each for each in state.actions if each.reason != "repeat"]
    own_turns = {state.turn.id, *(action.turn for action in state.tried)}
    return Evidence(
        request=state.turn.request,
        actions=actions,
        earlier=[
            action
            for action in earlier
            if action.writes and action.status == "succeeded" and action.turn not in own_turns
        ],
        previous_reply=history.exchanges[-1].reply if history.exchanges else "",
        goes_on=policy_of(state.turn).recurs,
        files=await files_in_view(db, state, history),
    )


async def intent_of(toolbox: Toolbox, call: ToolCall) -> ledger.Intent:
    tool = await toolbox.find(call.name)
    if tool is None:
        # The name is the model's own text, which the ledger could never erase.
        return ledger.Intent(UNKNOWN_TOOL, "blocked", "read", False, call.arguments)
    return ledger.Intent(tool.name, tool.tier, tool.effect, tool.outside, call.arguments)
