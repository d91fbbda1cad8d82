"""A look does nothing, so its words may describe deeds but never take credit for one."""

import re
from dataclasses import replace

from iriis.agent.claims import ClaimGate, Evidence
from iriis.agent.claims.clauses import plain
from iriis.agent.claims.finding import claims_in
from iriis.agent.claims.request import read_request
from iriis.agent.sentences import sentences
from iriis.core.camera import Verdict

# If no work was asked for, this is about the owner's own. What follows it is the answer.
_DONE = re.compile(r"(?:done|all (?:done|set))\s*[,.!:;–—-]\s*(?=\w)", re.I)
# The gate takes any state for something seen in the picture. These would be Iriis's doing.
_OWN_THINGS = re.compile(
    r"\b(?:reminder|e?-?mail|message|photo|picture|note|document|report|reading)s?\b"
)
_OWN_WORK = {"set", "send", "save", "log", "record", "schedule", "create", "forward", "share"}
_UNSPOKEN_DANGER = "This looks dangerous. Please check it."


def without_claims(verdict: Verdict, request: str) -> Verdict:
    """It is cut at the first claim, since the rest may lean on that. A warning loses no more."""
    say = verdict.say
    if (done := _DONE.match(say)) and not read_request(request, "").kinds:
        say = say[done.end()].upper() + say[done.end() + 1 :]
    gate, kept = ClaimGate(Evidence(request, [], [], read_attachment=True)), []
    for sentence in sentences(say):
        if gate.judge(sentence) == "pass" and not _tells_of_own_work(sentence):
            kept.append(sentence)
        elif verdict.status not in ("warning", "danger"):
            break
    say = "".join(kept).strip()
    return replace(verdict, say=say or (_UNSPOKEN_DANGER if verdict.status == "danger" else ""))


def _tells_of_own_work(sentence: str) -> bool:
    return any(
        claim.verb in ("notify", "remind", "email")
        or (claim.verb in _OWN_WORK and _OWN_THINGS.search(claim.text))
        for claim in claims_in(plain(sentence), asked=frozenset(), about_text=False)
    )
