"""Tells work on words in the chat, which takes no tool, from work on the world."""

import re

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import terms
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.words import PLACES, TEXT, THINGS, any_of

_HERE = re.compile(
    r"\b(?:below|above|(?<!from )here|as follows|the following|this (?:version|recipe|example|"
    r"snippet|draft)|you pasted|in my head)\b"
)
_SWAPS_WORDS = re.compile(r"(?:changed|replaced|swapped|corrected) quoted (?:to|with|for) quoted")
_ELSEWHERE = re.compile(
    r"\b(?:to|in|into|on|onto|from|under) (?:your|the|my) (?:[\w-]+ ){0,2}?"
    + any_of("""calendar diary (?:shopping|grocery|to-?do|task|reading)_list cart basket folder
        files? drive drafts notes inbox desktop playlist contacts account repo repository server
        spreadsheet doc memory reminders tasks disk""")
    + r"\b|\b(?:to|on|from) your list|\b(?:in|to|on) (?:gmail|outlook|notion|github|jira|slack)|"
    r"\w\.(?:py|js|ts|md|txt|json|ya?ml|csv|docx?|xlsx|pdf|toml)\b"
)
_ERRANDS = frozenset().union(*(PLACES[each] for each in ("calendar", "reminders", "home", "money")))
_ERRANDS |= {"inbox", "file", "folder", "web", "online", "ticket", "reservation", "booking"}
_OBJECT_ENDS = re.compile(r" (?:about|that|saying|called|titled|for|with|because) ")
_ONLY_THINGS = THINGS - TEXT


def is_done_in_reply(
    claim: Claim, sentence: str, *, about_text: bool, of_code: bool = False
) -> bool:
    """`about_text`: the talk is of a text in the chat. `of_code`: of one in a repository."""
    if claim.form == "promise" or _ELSEWHERE.search(claim.text):
        return False
    if claim.verb in verbs.WRITING or _SWAPS_WORDS.match(claim.text):
        return True
    if claim.verb == "do":
        return about_text or (sentence.endswith(":") and bool(terms(sentence) & TEXT))
    if claim.verb in verbs.KINDS and claim.verb not in verbs.EDITING:
        shows = claim.verb in ("share", "attach", "post")
        return shows and bool(re.search("below|above", sentence))
    target = _target(claim)
    if target & _ERRANDS and not (about_text and target & TEXT):
        return False
    if about_text:
        return True
    if _is_on_the_world(claim, target, sentence):
        return False
    if "look" in verbs.kinds_of(claim.verb) or claim.form == "state":
        is_shown = bool(_HERE.search(claim.text))
    else:
        introduces = sentence.endswith(":") and not target & _ONLY_THINGS
        is_shown = introduces or bool(_HERE.search(sentence))
    return is_shown or bool(not of_code and target & TEXT and not target & _ONLY_THINGS)


def _target(claim: Claim) -> frozenset[str]:
    if claim.form == "state":
        return terms(claim.text)
    return terms(_OBJECT_ENDS.split(claim.text.partition(" ")[2] + " ")[0])


def _is_on_the_world(claim: Claim, target: frozenset[str], sentence: str) -> bool:
    """For the verbs and objects that point away from the chat, whatever else is said."""
    if " " not in claim.text:  # In "the doc I created", the object comes first.
        return bool(terms(sentence) & _ONLY_THINGS)
    if claim.verb in ("apply", "grab", "get", "find"):
        return not _HERE.search(claim.text)
    if re.match(r"look\w* (?:up|for|into)|open\w* an? ", claim.text):
        return True
    if claim.verb == "delete":
        return bool(target & THINGS)
    if "look" in verbs.kinds_of(claim.verb):
        return bool(target & _ONLY_THINGS)
    return bool(re.match(r"\S+ you (?:to|in|on) ", claim.text))
