"""What a flow or the owner does to delegated work. `experts.delegating` begins an expert's.

Each piece of work is a turn with the work's own id: `delegations.get` says whether it has ended,
and `turns.read` or `messages.of_turn` how. Wake its "turn" workflow after the commit that adds it.
"""

from datetime import timedelta
from uuid import UUID

from iriis.activities.answers import stop_questions
from iriis.activities.ending import stop_turn
from iriis.activities.model_attempt import intent_of
from iriis.activities.notices import put_question, tell
from iriis.activities.proposals import stage_call
from iriis.agent.policy import policy_of
from iriis.agent.questions import Question
from iriis.core.delegations import ASK_OWNER, GO_AHEAD
from iriis.core.errors import ConflictError
from iriis.core.events import AskEvent
from iriis.core.messages import JsonObject, ToolCall
from iriis.core.settings import Settings
from iriis.core.turns import Caller, TurnState
from iriis.core.workflows import Workflows
from iriis.store import delegations, events, ledger, turns
from iriis.store.database import Connection, Pool, transaction
from iriis.tools.toolbox import Toolbox

_MOST_STEERING = 10
_OVERTAKEN = "You told the expert something new before it ran."


async def make_call(
    db: Connection, toolbox: Toolbox, id: UUID, caller: Caller, tool: str, arguments: JsonObject
) -> None:
    """One call, permitted, confirmed and run as a model's is. Nothing happens if `id` is taken."""
    intent = await intent_of(toolbox, ToolCall("flow", tool, arguments))
    if await delegations.add(db, id, caller, None, None):
        await stage_call(db, id, intent)


async def ask_approval(
    db: Connection, settings: Settings, id: UUID, caller: Caller, question: str
) -> None:
    """Its call succeeds if the owner approves, and is declined otherwise."""
    if await delegations.add(db, id, caller, None, None):
        intent = ledger.Intent(GO_AHEAD, "confirm", "read", False, {"question": question})
        action, state = await stage_call(db, id, intent), await turns.read(db, id)
        assert state
        if policy_of(state.turn).attended:
            await put_question(db, settings, state, action, Question(question))


async def erase(db: Connection, id: UUID) -> None:
    """Stop it at once, and delete its words. To stop it gently, use `intake.interrupt`."""
    if state := await turns.lock_if_open(db, id):
        await stop_turn(db, state)
    await delegations.delete(db, id)


async def ask_owner(
    pool: Pool, settings: Settings, state: TurnState, action: str, question: str
) -> None:
    assert state.delegation
    expert, lifetime = state.turn.experts[-1], timedelta(seconds=settings.confirm_seconds)
    root = state.delegation.root
    async with transaction(pool) as db:
        if root:
            await turns.lock(db, root)
        now = await turns.lock(db, state.turn.id)
        if not now or now.turn.interrupted or now.has_unread_steering:
            return  # It has nothing to wait for, and runs the call again.
        if await delegations.ask(db, action, state.turn.id, lifetime):
            if root:
                await events.emit(db, root, AskEvent(action, expert, question))
            # Copies on other channels cannot be changed, so the words must stay true.
            text = f"{question}\n\n(Asked by the expert {expert}.)"
            await tell(db, state.delegation.home, "message", f"{expert} has a question", text)


async def steer(
    pool: Pool, workflows: Workflows, work: UUID, id: UUID, text: str, message: int | None = None
) -> None:
    """The owner's words reach an expert before its next step, and answer any question of its.

    A write that it has decided on but not begun is dropped, since they may be meant to stop it.
    """
    async with transaction(pool) as db:
        await delegations.find(db, work)
        state = await turns.lock(db, work)
        if await delegations.has_interjection(db, id):
            return
        if not (state and _has_a_step_left(state)):
            raise ConflictError("That expert has finished. Ask for the work anew.")
        is_asking = any(each.tool == ASK_OWNER and not each.settled for each in state.actions)
        if len(state.interjections) >= _MOST_STEERING and not is_asking:
            raise ConflictError("That expert has been steered too often. Stop it, and ask anew.")
        for action in state.actions:
            if action.writes and action.status == "intended":
                await ledger.enter(db, action, "declined", _OVERTAKEN, "stopped")
        await stop_questions(db, state)
        await delegations.interject(db, id, work, len(state.steps), text, message)
    workflows.wake_soon("turn", work)


def _has_a_step_left(state: TurnState) -> bool:
    turn, steps = state.turn, state.steps
    if turn.mode != "expert" or turn.status == "closed" or turn.interrupted or state.called_off:
        return False
    return not steps or policy_of(turn).goes_on(steps[-1].ending, steps[:-1])
