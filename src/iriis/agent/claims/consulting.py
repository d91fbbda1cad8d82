"""What a word with an expert stands for: that it was had. The expert's own calls show the rest."""

import re

from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.words import words
from iriis.core.delegations import DELEGATE, TELL_EXPERT
from iriis.core.messages import JsonObject

_SPEAKS_TO = words("ask tell contact call message notify inform brief update answer reply ping")
_HANDS_ON = words("""pass hand handed give send forward assign delegate delegated route routed relay
    relayed share""")
_THE_WORK = r"""(?:it|this|that|(?:the|your|this|that|a)\ (?:\w+\ )?
    (?:task|job|work|question|request|brief|answer|reply|message|correction))"""
_PASSED_ON = re.compile(r"\bpass\w* (?:\w+ ){1,2}(?:on|along)\b")


def consults(claim: Claim, tool: str, arguments: JsonObject, sentence: str = "") -> bool:
    """Whether the claim is only that this call's expert was spoken to."""
    if tool not in (DELEGATE, TELL_EXPERT):
        return False
    name = r"[ -]".join(map(re.escape, str(arguments.get("expert") or "expert").lower().split("-")))
    whom = rf"(?:(?:the|our|my|your|an?)\ )?(?:{name}|(?:\w+\ )?(?:expert|specialist))\b(?!['’])"
    rest = claim.text.removeprefix("i am ").partition(" ")[2]
    if claim.verb in _SPEAKS_TO and re.match(rf"(?:to\ )?{whom}", rest, re.X):
        return True
    handed = rf"{_THE_WORK}(?:\ (?:on|over|along))?\ (?:to|with)\ {whom}"
    if tool == TELL_EXPERT and _PASSED_ON.search(sentence):  # The claim has this as "sent it".
        handed += rf"|{_THE_WORK}$"
    return claim.verb in _HANDS_ON and bool(re.match(handed, rest, re.X))
