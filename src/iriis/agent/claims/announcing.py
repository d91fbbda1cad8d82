"""Whether the calls of a step are the work that its words announce."""

from dataclasses import replace
from datetime import UTC, datetime
from uuid import UUID

from iriis.agent.claims import verbs
from iriis.agent.claims.consulting import consults
from iriis.agent.claims.deeds import Deed, deed_of, is_named_as_read
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.matching import fits
from iriis.agent.claims.words import words
from iriis.core.actions import Action
from iriis.core.messages import ToolCall

# These announce a look as often as a change: "Let me open it", "Let me confirm that".
_MAY_ONLY_LOOK = words("open list run start confirm download navigate refresh process compile")


def carries_out(call: ToolCall, announced: Claim) -> bool:
    """Any call may be a way of checking, but a change needs a call of its kind."""
    kinds = verbs.kinds_of(announced.verb)
    if not kinds or "look" in kinds or announced.verb in _MAY_ONLY_LOOK:
        return True
    if consults(announced, call.name, call.arguments):
        return True
    return fits(replace(announced, text=announced.text.removeprefix("i am ")), _intended(call))


def _intended(call: ToolCall) -> Deed:
    """The call is not in the ledger yet, so its name has to say whether it writes."""
    action = Action(
        id=call.id,
        turn=UUID(int=0),
        step=0,
        position=0,
        tool=call.name,
        tier="auto",
        effect="read" if is_named_as_read(call.name) else "write",
        outside=False,
        status="intended",
        arguments=call.arguments,
        result="",
        created=datetime.now(UTC),
    )
    return deed_of(action)
