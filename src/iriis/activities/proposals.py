"""A call that unattended work could not confirm, put to the owner.

It is a turn whose one step is already made, waiting on its question. So it is answered, run and
reported as any other call is.
"""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID, uuid5

from iriis.activities.services import Services
from iriis.agent.permission import same_call, warning_in
from iriis.agent.questions import question_for
from iriis.core.actions import Action
from iriis.core.background import Task
from iriis.core.messages import AssistantMessage, ToolCall
from iriis.core.text import shorten
from iriis.core.turns import Step
from iriis.store import confirmations, deliveries, ledger, steps, turns
from iriis.store.database import Connection

_MOST_OPEN = 10


async def propose(
    db: Connection, services: Services, task: Task, calls: Sequence[Action]
) -> list[UUID]:
    """Gives the turns that it made, to be woken once they are committed."""
    origin = f"the task “{shorten(task.title, 80)}”"
    return await put_to_owner(db, services, task.conversation, origin, calls)


async def put_to_owner(
    db: Connection, services: Services, conversation: str, origin: str, calls: Sequence[Action]
) -> list[UUID]:
    wanted = [each for each in calls if each.reason == "proposed" and not each.erased]
    waiting = await confirmations.open_in(db, conversation) if wanted else []
    made: list[UUID] = []
    for place, call in enumerate(wanted):
        tool = services.toolbox.tools.get(call.tool)
        is_asked = any((q.tool, q.arguments) == (call.tool, call.arguments) for q in waiting)
        if not tool or is_asked or any(same_call(call, each) for each in wanted[:place]):
            continue
        if len(waiting) + len(made) >= _MOST_OPEN:
            break
        id = uuid5(call.turn, call.id)
        await turns.enqueue(db, id, conversation, None, mode="proposal")
        intent = ledger.Intent(call.tool, call.tier, call.effect, call.outside, call.arguments)
        action = await stage_call(db, id, intent)
        question = question_for(tool, action, warning_in(call), origin)
        lifetime = timedelta(seconds=services.settings.confirm_seconds)
        asked = await confirmations.ask(db, action, question.text, question.command, lifetime)
        await deliveries.add(db, "question", "Iriis needs your approval", confirmation=asked)
        made.append(id)
    return made


async def stage_call(db: Connection, turn: UUID, intent: ledger.Intent) -> Action:
    """Give a new turn its one step, as if a model had made this call."""
    state = await turns.read(db, turn)
    assert state
    message = AssistantMessage("", (ToolCall("proposed", intent.tool, intent.arguments),))
    await steps.add_step(db, state.turn, Step(0, "calls", message), None)
    await ledger.intend(db, state.turn, 0, [intent])
    state = await turns.read(db, turn)
    assert state
    return state.actions[0]
