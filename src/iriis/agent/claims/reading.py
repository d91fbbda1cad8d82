"""What the reading of a turn's attachments stands for. No call did it, so the ledger is silent."""

import re

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import terms
from iriis.agent.claims.deeds import places_of
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.making import ELSEWHERE
from iriis.agent.claims.words import words

_TAKES_IN = words("open loaded watch watched view viewed transcribe transcribed extract extracted")
_ALSO = re.compile(r"(?:gone|went) (?:through|over)\b|(?:run|ran) (?:an? )?ocr\b|added up\b")
# What was looked for may be of any place: "I searched the PDF for your flight".
_SOUGHT = re.compile(r" (?:for|about) .*")
_POINTS_AT_IT = re.compile(
    r"\b(?:attached|attachment|you (?:\w+ )?(?:sent|shared|uploaded|gave)|(?:in|on|from|of) "
    r"(?:the|this|your) (?:screenshot|photo|picture|image|scan|pdf|file|document|spreadsheet))\b"
)
_OF_A_FILE = words("table note voice")
_OUTSIDE = (ELSEWHERE - {"notes", "documents"}) | words("inbox web internet online website link")


def reads_attachment(claim: Claim) -> bool:
    """Whether the claim is only that Iriis took in what the owner attached."""
    looks = "look" in verbs.kinds_of(claim.verb) and claim.verb not in ("test", "monitor", "google")
    if claim.form == "state" or not (looks or claim.verb in _TAKES_IN or _ALSO.match(claim.text)):
        return False
    said = _SOUGHT.sub("", claim.text)
    nouns = terms(said.partition(" ")[2])
    if nouns & _OUTSIDE:
        return False
    if _POINTS_AT_IT.search(said):
        return True
    is_vague = claim.verb == "open" and "files" not in places_of(nouns)
    return not is_vague and places_of(nouns - _OF_A_FILE) <= {"files"}
