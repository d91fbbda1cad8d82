"""Closing a question, whoever or whatever closes it."""

from uuid import UUID

from iriis.core.actions import Reason
from iriis.core.delegations import GO_AHEAD
from iriis.core.turns import Answer, TurnState
from iriis.store import confirmations, deliveries, ledger, turns
from iriis.store.database import Connection

STOPPED = "The turn was stopped before it ran."

_DECLINES: dict[Answer, tuple[Reason, str]] = {
    "declined": ("owner", "You declined it."),
    "expired": ("expired", "The question went unanswered for too long."),
    "withdrawn": ("withdrawn", "Your later message replaced it."),
    "stopped": ("stopped", STOPPED),
}


async def close_question(
    db: Connection, confirmation: UUID, answer: Answer, *, always: bool = False
) -> tuple[Answer, bool]:
    """The answer that stands, and whether it is new. The first answer is the only one."""
    state = await turns.lock(db, await confirmations.turn_of(db, confirmation))
    questions = state.confirmations if state else ()
    asked = next((each for each in questions if each.id == confirmation), None)
    if not (state and asked):  # It was deleted, with its message, while we waited for the lock.
        return "stopped", False
    if asked.status != "open":
        return asked.status, False
    answer = await confirmations.record(db, confirmation, answer)
    await deliveries.withdraw(db, confirmation=confirmation)
    action = next(each for each in state.actions if each.id == asked.action)
    if answer != "approved":
        reason, text = _DECLINES[answer]
        await ledger.enter(db, action, "declined", text, reason)
    elif always and action.tool != GO_AHEAD:
        await confirmations.allow(db, action.tool)
    return answer, True


async def stop_questions(db: Connection, state: TurnState) -> None:
    for asked in state.confirmations:
        if asked.status == "open":
            await close_question(db, asked.id, "stopped")
