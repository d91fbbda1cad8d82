from dataclasses import replace
from uuid import uuid4

import pytest

from iriis.agent.permission import Ask, Refuse, Run, decide
from iriis.agent.questions import question_for
from iriis.core.tools import Tool
from iriis.core.turns import Confirmation, History
from tests.agent.states import action, state

SEND = Tool("send", "mail", "send", "", {}, "confirm", "write", builtin=False, outside=False)


def send(status, step=0, to="dana"):
    return action("send", status, step=step, effect="write", arguments={"to": to})


def verdict(actions, **more):
    return decide(replace(state(actions=actions), **more), History("", ()), actions[-1], SEND)


def approved(call, warning=None):
    return (Confirmation(uuid4(), call.id, "approved", question_for(SEND, call, warning).text),)


@pytest.mark.parametrize(
    ("other", "runs"),
    [
        (send("succeeded"), False),
        (send("unknown"), False),
        (send("failed"), True),
        (send("succeeded", to="lee"), True),
    ],
)
def test_an_approval_does_not_cover_a_repeat_that_it_knew_nothing_of(other, runs):
    call = send("intended")
    decided = verdict([call], tried=(other,), confirmations=approved(call))
    assert isinstance(decided, Run if runs else Refuse)


@pytest.mark.parametrize("own", [[], [send("failed")]])
def test_an_approval_after_a_warning_runs(own):
    actions, tried = [*own, send("intended", len(own))], (send("unknown"),)
    warning = verdict(actions, tried=tried).warning
    assert "may have gone through" in warning
    confirmations = approved(actions[-1], warning)
    assert verdict(actions, tried=tried, confirmations=confirmations) == Run("approved")


def test_a_question_warns_of_a_repeat_across_another_write():
    first = [send("succeeded"), send("succeeded", 1, "lee")]
    assert "a second time" in verdict([*first, send("intended", 2)]).warning
    assert verdict([*first, send("intended", 2, "sam")]) == Ask()
