"""What Iriis's own reminders, calls and tasks stand for.

Their texts speak of deeds, as in "book the ferry", and none of those has been done.
"""

import re

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import terms
from iriis.agent.claims.deeds import Deed
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.words import words

_OWN_NOUNS = {
    "set_reminder": words("reminder alarm timer alert notification nudge"),
    "schedule_call": words("call alarm timer reminder wake"),
    "schedule_task": words("task job watch monitor check research search routine briefing"),
    "steer_task": words("task job instruction goal"),
}
_MAKES = words("set setup schedule create add make start begin arrange put place queue save launch")
_CHANGES = words("update change adjust tell pass add steer narrow")
_ABOUT = re.compile(r" (?:to|for|about|at|on|in|that will|so) .*")
_NAMES_NOTHING = re.compile(r"(?:(?:it|that|this|one|you|up|all|is|are|has|been|now|for)\b ?)*")
_RINGS = re.compile(r"(?:call|ring|phone|wake) you|give you a (?:call|ring|wake)")
_REACHES = re.compile(r"(?:text|message|send|give) you\b|let you know (?:at|in|on|tomorrow)")


def is_own(deed: Deed) -> bool:
    return deed.action.tool in _OWN_NOUNS


def schedules(claim: Claim, deed: Deed) -> bool:
    """Whether the claim is only that it has been set up."""
    tool, head = deed.action.tool, _ABOUT.sub("", claim.text)
    if claim.verb == "do":
        return True
    if claim.verb in ("remind", "wake") and claim.form != "state":
        return tool in ("set_reminder", "schedule_call") and " me" in head  # The owner's request.
    its_verbs = _CHANGES if tool == "steer_task" else _MAKES
    if (terms(head) - {claim.verb}) & _OWN_NOUNS[tool]:
        return claim.verb in its_verbs or (claim.verb == "book" and tool == "schedule_call")
    rest = " ".join(word for word in head.split() if (verbs.past(word) or word) != claim.verb)
    return claim.verb in its_verbs and bool(_NAMES_NOTHING.fullmatch(rest))


def keeps_own(promise: Claim, deed: Deed, reminds: bool) -> bool:
    if deed.action.tool in ("schedule_task", "steer_task"):
        return not _RINGS.match(promise.text) or "call" in deed.terms
    if _RINGS.match(promise.text):
        return deed.action.tool == "schedule_call"
    return reminds or bool(_REACHES.match(promise.text))


def is_under_way(claim: Claim, deed: Deed) -> bool:
    """“Will do”, or “I'm looking into it”, once it has been handed to a task."""
    if not is_own(deed):
        return False
    kinds = verbs.kinds_of(claim.verb)
    return claim.verb == "do" or (
        "task" in deed.action.tool and not kinds & verbs.STRICT - {"look"}
    )
