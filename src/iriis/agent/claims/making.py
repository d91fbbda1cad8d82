"""What a file that Iriis made stands for. It reaches the owner with the reply, and nobody else.

Its content may speak of deeds, as in "pay the invoice", and none of those has been done.
"""

import re

from iriis.agent.claims.clauses import terms
from iriis.agent.claims.deeds import Deed, places_of
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.words import words
from iriis.core.tools import STUDIO_TOOLS

# A verb that `verbs` does not list comes in the form in which it was said.
_MAKES = words("""do make create generate build produce produced prepare prepared compile compose
    composed assembled render rendered draw plot plotted chart charted graph graphed sketch design
    write draft export convert turn save put format lay redo""")
_SHAPES = words("""add include update change edit revise adjust fix correct replace remove drop
    label sort split merge rename use used set list insert organise organize translate""")
_HANDS_OVER = words("attach enclose send share resend give")
_FILE = words("""chart graph plot sketch diagram drawing figure image picture png pdf document doc
    docx word letter report slide slides deck presentation powerpoint pptx spreadsheet workbook
    excel xlsx sheet table file page attachment it them this that one""")
_PLACE = re.compile(r"\b(?:to|into|onto|in|on|from) ((?:[\w'’-]+ ?){1,3})")
ELSEWHERE = words("""drive dropbox onedrive icloud sharepoint notion obsidian desktop folder disk
    downloads documents cloud printer notes google""")
_TO_ANOTHER = re.compile(r"\b(?:to|with) (?!(?:you|me|this|the chat|the reply|my reply)\b)")


def is_file(deed: Deed) -> bool:
    return deed.action.tool in STUDIO_TOOLS


def makes(claim: Claim, deed: Deed) -> bool:
    """Whether the claim is only that the file was made, and given to the owner."""
    said = set(claim.text.split()) | terms(claim.text)
    if claim.verb in _HANDS_OVER:
        is_for_owner = claim.verb in ("attach", "enclose") or said & {"you", "me", "below", "here"}
        return bool(is_for_owner) and not (_TO_ANOTHER.search(claim.text) or _goes_elsewhere(claim))
    if claim.verb not in _MAKES | _SHAPES or _goes_elsewhere(claim):
        return False
    # "I've added a meeting" may be of a calendar. With the file named, it is of the file.
    other_things = places_of(terms(claim.text) - _FILE - {claim.verb}) - {"files"}
    return not other_things or bool(said & _FILE - {"it", "them", "this", "that", "one"})


def _goes_elsewhere(claim: Claim) -> bool:
    for place in map(terms, _PLACE.findall(claim.text)):
        if place & ELSEWHERE and claim.verb not in ("convert", "turn", "compile"):
            return True
        if not place & _FILE and places_of(place) - {"files"}:
            return True
    return False
