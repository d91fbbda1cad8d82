"""The start and the end of a turn. Both only touch rows, and both are safe to repeat."""

from dataclasses import dataclass
from uuid import UUID

from temporalio import activity

from iriis.activities.answers import STOPPED, close_question, stop_questions
from iriis.activities.services import Services
from iriis.activities.tool_call import CUT_OFF
from iriis.agent.closing import closing_words, saved_reply
from iriis.agent.history import last_to_summarise
from iriis.agent.speech import joined_to
from iriis.core.events import DoneEvent, ErrorEvent, SentenceEvent
from iriis.core.turns import Turn, TurnState, TurnStatus
from iriis.store import confirmations, conversations, events, ledger, turns
from iriis.store.database import Connection, transaction

_FAULT = (
    "Something went wrong inside Iriis (error {id}). "
    "`iriis errors` shows the details. Please send your message again."
)


@dataclass(frozen=True)
class TurnEnd:
    """`fault` is the id of the error that cut the turn short, if one did."""

    turn: UUID
    fault: str | None = None


@dataclass(frozen=True)
class Place:
    """`seconds` is how long the owner has left to answer, if the turn waits for that."""

    status: TurnStatus
    seconds: float | None = None


class TurnOrder:
    def __init__(self, services: Services) -> None:
        self._services = services

    @activity.defn
    async def take_place(self, turn: UUID) -> Place:
        pool = self._services.db
        while asked := await confirmations.first_to_expire(pool, turn):
            confirmation, seconds = asked
            if seconds > 0:
                await turns.step_aside(pool, turn)
                await self._wake_next(turn)
                return Place("queued", seconds)
            async with transaction(pool) as db:
                await close_question(db, confirmation, "expired")
        return Place(await turns.begin(pool, turn))

    @activity.defn
    async def finish_turn(self, end: TurnEnd) -> None:
        async with transaction(self._services.db) as db:
            state = await turns.lock(db, end.turn)
            if state is None:
                return
            if state.turn.status != "closed":
                await _close(db, state, end.fault)
        await self._wake_next(end.turn)
        await self._summarise_if_due(state.turn)

    @activity.defn
    async def abandon_turn(self, end: TurnEnd) -> None:
        """If even finishing fails, close the turn unread, or its conversation would be stuck."""
        async with transaction(self._services.db) as db:
            if await turns.is_open(db, end.turn):
                await _close_failed(db, end.turn, "", _FAULT.format(id=end.fault))
        await self._wake_next(end.turn)

    async def _wake_next(self, turn: UUID) -> None:
        if following := await turns.following(self._services.db, turn):
            await self._services.workflows.wake("turn", following)

    async def _summarise_if_due(self, turn: Turn) -> None:
        if turn.history_room is None:
            return
        db = self._services.db
        history = await conversations.history(db, turn.conversation)
        if through := last_to_summarise(history.exchanges, turn.history_room):
            await conversations.set_summary_due(db, turn.conversation, through)
            await self._services.workflows.wake("summary", turn.conversation)


async def _close(db: Connection, state: TurnState, fault: str | None) -> None:
    """The reply, the last event and the closed row are committed together."""
    turn = state.turn.id
    state = await _settle_calls(db, state)
    failure = _failure(state, fault)
    if failure and not any(action.writes or action.is_setback for action in state.actions):
        await _close_failed(db, turn, saved_reply(state).rstrip(), failure)
        return
    state = await _say(db, state, closing_words(state, failure))
    reply = saved_reply(state)
    receipts = tuple(action.receipt for action in state.actions)
    await conversations.save_reply(db, turn, reply)
    await events.emit(db, turn, DoneEvent(reply, receipts, state.turn.interrupted))
    await turns.close(db, turn)


async def _close_failed(db: Connection, turn: UUID, said: str, failure: str) -> None:
    await conversations.save_reply(db, turn, said, failure)
    await events.emit(db, turn, ErrorEvent(failure))
    await turns.close(db, turn)


def _failure(state: TurnState, fault: str | None) -> str | None:
    if state.turn.interrupted:
        return None
    if fault:
        return _FAULT.format(id=fault)
    last = state.steps[-1] if state.steps else None
    return last.message.text if last and last.ending == "failed" else None


async def _settle_calls(db: Connection, state: TurnState) -> TurnState:
    unsettled = [action for action in state.actions if not action.settled]
    await stop_questions(db, state)
    for action in unsettled:
        if not await ledger.enter(db, action, "declined", STOPPED, "stopped"):
            await ledger.enter(db, action, "unknown", CUT_OFF)
    return await _reread(db, state) if unsettled else state


async def _say(db: Connection, state: TurnState, paragraphs: list[str]) -> TurnState:
    previous = state.sentences[-1].text if state.sentences else ""
    for paragraph in paragraphs:
        previous = joined_to(previous, paragraph)
        await events.emit(db, state.turn.id, SentenceEvent(previous))
    return await _reread(db, state) if paragraphs else state


async def _reread(db: Connection, state: TurnState) -> TurnState:
    return await turns.read(db, state.turn.id) or state
