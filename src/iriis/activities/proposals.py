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
from iriis.store import confirmations, deliveries, ledger, turns
from iriis.store.database import Connection

_MOST_OPEN = 10


async def propose(
    db: Connection, services: Services, task: Task, calls: Sequence[Action]
) -> list[UUID]:
    """Gives the turns that it made, to be woken once they are committed."""
    wanted = [each for each in calls if each.reason == "proposed" and not each.erased]
    waiting = await confirmations.open_in(db, task.conversation) if wanted else []
    made: list[UUID] = []
    for place, call in enumerate(wanted):
        tool = services.toolbox.tools.get(call.tool)
        is_asked = any((q.tool, q.arguments) == (call.tool, call.arguments) for q in waiting)
        if not tool or is_asked or any(same_call(call, each) for each in wanted[:place]):
            continue
        if len(waiting) + len(made) >= _MOST_OPEN:
            break
        id = uuid5(call.turn, call.id)
        await turns.enqueue(db, id, task.conversation, None, mode="proposal")
        state = await turns.read(db, id)
        assert state
        message = AssistantMessage("", (ToolCall("proposed", call.tool, call.arguments),))
        await turns.add_step(db, state.turn, Step(0, "calls", message), None)
        intent = ledger.Intent(call.tool, call.tier, call.effect, call.outside, call.arguments)
        await ledger.intend(db, state.turn, 0, [intent])
        state = await turns.read(db, id)
        assert state
        origin = f"the task “{shorten(task.title, 80)}”"
        question = question_for(tool, state.actions[0], warning_in(call), origin)
        lifetime = timedelta(seconds=services.settings.confirm_seconds)
        asked = await confirmations.ask(
            db, state.actions[0], question.text, question.command, lifetime
        )
        await deliveries.add(db, "question", "Iriis needs your approval", confirmation=asked)
        made.append(id)
    return made
