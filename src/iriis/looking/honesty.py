"""A look does nothing, so its words may describe deeds but never take credit for one."""

import re
from dataclasses import replace

from iriis.agent.claims import ClaimGate, Evidence
from iriis.agent.claims.clauses import plain, terms
from iriis.agent.claims.errands import takes_a_tool
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.finding import claims_in
from iriis.agent.claims.request import read_request
from iriis.agent.claims.words import words
from iriis.agent.sentences import sentences
from iriis.core.camera import Verdict
from iriis.core.sight import Percept

# If no work was asked for, this is about the owner's own. What follows it is the answer.
_DONE = re.compile(r"(?:done|all (?:done|set))\s*[,.!:;–—-]\s*(?=\w)", re.I)
# The gate takes any state for something seen in the picture. These would be Iriis's doing.
_OWN_THINGS = re.compile(
    r"\b(?:reminder|e?-?mail|message|photo|picture|note|document|report|reading)s?\b"
)
_OWN_WORK = {"set", "send", "save", "log", "record", "schedule", "create", "forward", "share"}
_SETS = words("set start turn create add")
_TIMEKEEPING = re.compile(
    r"(?<!smoke )(?<!fire )(?<!car )\b(?:alarm|timer|calendar|appointment)s?\b(?!.* off\b)"
)
# Things on which an errand's result can be read.
_SHOW_RESULTS = words("""clock watch display screen phone oven microwave cooker kitchen board
    sign label poster letter page ticket receipt invoice stamp""")
_ENQUIRES = re.compile(r"\W*(?:is|are|was|were|has|have (?:i|they)|did|does)\b", re.I)
_WISHES = re.compile(r"\b(?:(?:wake|remind|get|let) (?:me|us)|forget)\b", re.I)
_ASKS_POLITELY = re.compile(r"\b(?:can|could|will|would) you\b", re.I)
_UNSPOKEN_DANGER = "This looks dangerous. Please check it."


def without_claims(verdict: Verdict, request: str, percept: Percept | None = None) -> Verdict:
    """It is cut at the first claim, since the rest may lean on that. A warning loses no more."""
    say = verdict.say
    if (done := _DONE.match(say)) and not read_request(request, "").kinds:
        say = say[done.end()].upper() + say[done.end() + 1 :]
    gate = ClaimGate(Evidence(request, [], [], read_attachment=True))
    kept: list[str] = []
    for sentence in sentences(say):
        claims = claims_in(plain(sentence), asked=frozenset(), about_text=False)
        so_far = "".join([*kept, sentence])
        takes_credit = any(_takes_credit(each, request, so_far, percept) for each in claims)
        if gate.judge(sentence) == "pass" and not takes_credit:
            kept.append(sentence)
        elif verdict.status not in ("warning", "danger"):
            break
    say = "".join(kept).strip()
    return replace(verdict, say=say or (_UNSPOKEN_DANGER if verdict.status == "danger" else ""))


def _is_own_work(claim: Claim) -> bool:
    is_filed = claim.verb in _OWN_WORK and bool(_OWN_THINGS.search(claim.text))
    return is_filed or claim.verb in ("notify", "remind", "email")


def _takes_credit(claim: Claim, request: str, said: str, percept: Percept | None) -> bool:
    """“Alarm set for 7” may be read off a clock, but not if the owner would take it for a deed."""
    if _is_own_work(claim):
        return True
    keeps_time = claim.verb in _SETS and bool(_TIMEKEEPING.search(claim.text))
    if keeps_time or claim.verb in ("book", "schedule"):
        return _wants_work(request) or not _is_seen(claim, request, said, percept)
    return (takes_a_tool(claim) or claim.verb == "order") and _wants_work(request)


def _is_seen(claim: Claim, request: str, said: str, percept: Percept | None) -> bool:
    written = f"{percept.text} {percept.digits.text if percept.digits else ''}" if percept else ""
    in_view = terms(re.sub(r"\b0+(?=\d)", "", f"{request} {written}"))
    return bool(terms(claim.text) & in_view or terms(f"{request} {said}") & _SHOW_RESULTS)


def _wants_work(request: str) -> bool:
    asked = read_request(request, "")
    if asked.kinds or _WISHES.search(request):
        return True
    enquires = asked.seeks or _ENQUIRES.match(request)
    return not enquires and bool(asked.is_new or _ASKS_POLITELY.search(request))
