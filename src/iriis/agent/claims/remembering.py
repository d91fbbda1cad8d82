"""What a note in memory can stand for. Remembering an errand does not run it."""

import re

from iriis.agent.claims.clauses import terms
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.request import Request

_OF_MEMORY = re.compile(r"\b(?:remember\w*|memor\w+|forg[eo]t\w*|preferences?|in mind)\b")
_ASKS_TO_KEEP = re.compile(
    r"note\b|(?:make|take|add) a note(?! (?:in|called))|(?:write|jot|put) (?:\w+ )?down|"
    r"(?:save|store|record|log) (?:this$|that$|that \w+ \w+|.*for (?:later|next time))|"
    r"(?:save|store|record|update|change|set|correct) (?:my|his|her|their|\w+'s) (?:\w+ ){0,2}"
    r"(?:name|address|number|birthday|size|city|code|password|allerg\w+|details)\b|"
    # A standing instruction is carried out by remembering it.
    r"call me (?!an? |at |in |when )|stop \w+ing|(?:reply|answer|respond|write) in |"
    r".*\b(?:from now on|in (?:the )?future|always|never)\b"
)
_ORDERS = re.compile(r"do (?:please |(?:can|could) you )*(?:get|wake|give|take|bring|grab|find)\b")


def memory_backs(claim: Claim, request: Request) -> bool:
    if claim.verb in ("remember", "note") or _OF_MEMORY.search(claim.text):
        return True
    errands = [ask for ask in request.asks if not asks_to_keep(ask)]
    agreed_to_errand = not request.asks and request.kinds and "remember" not in request.kinds
    if not errands and not agreed_to_errand:
        return True
    if claim.verb == "do":
        return False
    said = terms(claim.text) - {claim.text.split()[0], "saved"}
    if not said:
        return len(errands) < len(request.asks)
    # "I've saved her address" may be true by the way.
    return not any(said & terms(ask.text) for ask in errands)


def asks_to_keep(ask: Claim) -> bool:
    """Whether remembering something is all that it asks for."""
    if _OF_MEMORY.search(ask.text) or _ASKS_TO_KEEP.match(ask.text):
        return True
    # With no verb of work, the owner is most likely telling Iriis something.
    return ask.verb == "do" and not _ORDERS.match(ask.text)
