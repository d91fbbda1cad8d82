"""Asking a model whether a result met its brief."""

import re

from iriis.agent.results import wrap
from iriis.core.delegations import Verdict
from iriis.core.messages import Budget, Prompt, UserMessage
from iriis.core.prompts import prompt
from iriis.core.text import shorten
from iriis.core.turns import TurnState


def judge_prompt(state: TurnState, result: str, budget: Budget) -> Prompt:
    room = min(budget.tokens, 3_000)
    brief = "\n".join([state.turn.text, *(each.text for each in state.interjections)])
    asked = f"The brief:\n{shorten(brief, room // 2)}\n\nThe result:\n{wrap(shorten(result, room))}"
    return Prompt(prompt(__file__, "judge"), (UserMessage(asked),))


def read_verdict(answer: str) -> Verdict | None:
    """An answer that says neither counts for nothing."""
    word = re.search(r"(?i)\b(?:(poor|bad|not? good)|good)\b", answer)
    return None if not word else "poor" if word[1] else "good"
