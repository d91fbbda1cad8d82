"""Turn states for the tests of pure logic."""

from datetime import UTC, datetime
from uuid import uuid4

from iriis.core.actions import Action
from iriis.core.messages import AssistantMessage, ToolCall
from iriis.core.turns import Step, Turn, TurnState

NOW = datetime(2026, 3, 2, 9, 30, tzinfo=UTC)


def action(tool="get_page", status="succeeded", *, step=0, position=0, **fields):
    defaults = {"effect": "read", "outside": False, "arguments": {}, "result": "", "tier": "auto"}
    defaults["started"] = status not in ("intended", "declined")
    return Action(
        id=str(uuid4()),
        turn=uuid4(),
        step=step,
        position=position,
        tool=tool,
        status=status,
        created=NOW,
        **defaults | fields,
    )


def state(text="hi", actions=()):
    steps = []
    for number in sorted({each.step for each in actions}):
        calls = [ToolCall(a.id, a.tool, a.arguments) for a in actions if a.step == number]
        steps.append(Step(number, "calls", AssistantMessage("", tuple(calls))))
    turn = Turn(uuid4(), uuid4(), "running", text, 1, False, None, None, 1, NOW)
    return TurnState(turn, tuple(steps), tuple(actions), ())
