"""Tells an assistant's errands from the deeds that a picture or a video may show."""

from iriis.agent.claims.clauses import terms
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.words import words

_ERRANDS = words("""email text message notify inform tell contact call phone alert invite forward
    share upload reserve reorder buy purchase pay reschedule cancel log bookmark""")
# These are as often done by hand, so it takes an object that only a tool could reach.
_FILES_AWAY = words("save store create add make move send update delete record")
_RECORDS = words("note list event meeting payment order clip video recording screenshot reading")


def takes_a_tool(claim: Claim) -> bool:
    is_bare = claim.form == "terse" and claim.verb in ("send", "save")
    is_filed = claim.verb in _FILES_AWAY and bool(terms(claim.text) & _RECORDS)
    return claim.verb in _ERRANDS or is_bare or is_filed
