"""Closing a turn, whoever or whatever closes it."""

from dataclasses import replace
from uuid import UUID

from iriis.activities.answers import STOPPED, stop_questions
from iriis.activities.notices import announce_reply
from iriis.agent.closing import closing_words, saved_reply
from iriis.agent.speech import joined_to
from iriis.core.delegations import ASK_OWNER, DELEGATE, DelegationStatus
from iriis.core.events import DoneEvent, ErrorEvent, SentenceEvent
from iriis.core.handles import marked, markers
from iriis.core.turns import TurnState
from iriis.store import delegations, events, files, ledger, messages, turns
from iriis.store.database import Connection

_NO_RESULT = ("failed", "unbacked", "empty", "limit")

CUT_OFF = "Iriis stopped while the call was under way."
FAULT = (
    "Something went wrong inside Iriis (error {id}). "
    "`iriis errors` shows the details. Please send your message again."
)


async def close_turn(db: Connection, state: TurnState, fault: str | None) -> None:
    """The reply, the last event and the closed row are committed together."""
    turn = state.turn.id
    if state.turn.experts or any(action.tool == DELEGATE for action in state.actions):
        state = await _end_delegations(db, state, fault)
    state = await _settle_calls(db, state)
    failure = _failure(state, fault)
    calls = (*state.actions, *state.delegated)
    if failure and not any(action.writes or action.is_setback for action in calls):
        message = await close_failed(db, turn, saved_reply(state).rstrip(), failure)
        await announce_reply(db, state.turn, message)
        return
    state = await _say(db, state, closing_words(state, failure) + await _markers(db, state))
    reply = saved_reply(state)
    receipts = tuple(action.receipt for action in calls)
    await announce_reply(db, state.turn, await messages.save_reply(db, turn, reply))
    await events.emit(db, turn, DoneEvent(reply, receipts, state.turn.interrupted))
    await turns.close(db, turn)


async def stop_turn(db: Connection, state: TurnState) -> None:
    """Close the turn here and now, since its worker may be busy or gone."""
    await turns.interrupt(db, state.turn.id, None)
    await close_turn(db, replace(state, turn=replace(state.turn, interrupted=True)), None)


async def close_failed(db: Connection, turn: UUID, said: str, failure: str) -> int:
    await delegations.end(db, turn, "failed")
    message = await messages.save_reply(db, turn, said, failure)
    await events.emit(db, turn, ErrorEvent(failure))
    await turns.close(db, turn)
    return message


def _failure(state: TurnState, fault: str | None) -> str | None:
    if state.turn.interrupted:
        return None
    if fault:
        return FAULT.format(id=fault)
    last = state.steps[-1] if state.steps else None
    return last.message.text if last and last.ending == "failed" else None


async def _end_delegations(db: Connection, state: TurnState, fault: str | None) -> TurnState:
    """Those that it still waits for, and its own."""
    for callee in (await delegations.awaited(db, state.turn.id)).callees:
        if below := await turns.lock_if_open(db, callee):
            await stop_turn(db, below)
    for action in state.actions:
        if action.tool in (DELEGATE, ASK_OWNER) and action.status == "started":
            await ledger.enter(db, action, "failed", "It was stopped.")
    answered = not fault and bool(state.steps) and state.steps[-1].ending not in _NO_RESULT
    status: DelegationStatus = "done" if answered else "failed"
    if state.turn.mode == "expert" and state.called_off:
        status = "failed"
    await delegations.end(db, state.turn.id, "stopped" if state.turn.interrupted else status)
    await delegations.drop_briefing(db, state.turn.id)
    return await _reread(db, state)


async def _settle_calls(db: Connection, state: TurnState) -> TurnState:
    unsettled = [action for action in state.actions if not action.settled]
    await stop_questions(db, state)
    for action in unsettled:
        if not await ledger.enter(db, action, "declined", STOPPED, "stopped"):
            await ledger.enter(db, action, "unknown", CUT_OFF)
    return await _reread(db, state) if unsettled else state


async def _markers(db: Connection, state: TurnState) -> list[str]:
    """For the files that Iriis's own tools made, unless the reply has marked them already."""
    calls = [each for each in (*state.done_before, *state.actions) if each.writes]
    made = await files.made_by(db, [each.id for each in calls if "__" not in each.tool])
    unmarked = [file for file in made if file not in marked(saved_reply(state))]
    return [markers(unmarked)] if unmarked else []


async def _say(db: Connection, state: TurnState, paragraphs: list[str]) -> TurnState:
    previous = state.sentences[-1].text if state.sentences else ""
    for paragraph in paragraphs:
        previous = joined_to(previous, paragraph)
        await events.emit(db, state.turn.id, SentenceEvent(previous))
    return await _reread(db, state) if paragraphs else state


async def _reread(db: Connection, state: TurnState) -> TurnState:
    return await turns.read(db, state.turn.id) or state
