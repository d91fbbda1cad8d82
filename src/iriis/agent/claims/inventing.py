"""When a reply's "I" is not Iriis: in a story, a role-play or a translation into English."""

import math
import re

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import bare_order, clauses_of, is_loose_order, plain, terms
from iriis.agent.claims.evidence import Evidence
from iriis.agent.claims.words import DETERMINERS, OUTSIDE_THE_CHAT, TEXT, THINGS, any_of, words
from iriis.core.handles import attached

_READ_AT_MOST = 600
_SLACK = 8
_TRANSLATES = re.compile(r"(?:translate|how (?:do|would) (?:you|i) say)\b")
# "I have to write a story" orders none, and "tell Dana the joke" is an errand.
_MAKES_UP = re.compile(
    r"(?:^|(?<!\bto) |you to )"
    r"(?:write(?! to\b)|compose|continue|make up|(?:tell|give)(?= (?:me|us|an?|another|one|the)\b))"
    r"\b.{0,40}\b"
    + any_of("story tale poem haiku monologue fiction limerick lyrics diary_entry scene joke")
    + r"\b|\brole-?play\b|^pretend\b"
)
_NAMES_A_LANGUAGE = re.compile(rf"\b(?:into|to|in) (?!(?:me|us|{'|'.join(DETERMINERS)})\b)")
_INTO_ENGLISH = re.compile(r"\b(?:into|to|in) (?:\w+ ){0,2}english\b")
_SHAPES = verbs.WRITING | words("write make add put keep set start end format")
_GIVES_THE_TEXT = re.compile(r"""[:\n"“„«]|(?<!\w)['‘]""")
_POINTS_BACK = re.compile(r"\W*(?:this|that|it|these|those|your|what|the (?:above|last))\b")
_POINTS_AWAY = re.compile(r"\W*(?:my|our|the|his|her|their|\w+['’]s)\b")


def only_invents(message: str) -> bool:
    """Whether it orders a story or a translation, and no work that a reply might report."""
    clauses = [bare_order(each.text) for each in clauses_of(plain(_order_in(message)))]
    others = [each for each in clauses if not (_TRANSLATES.match(each) or _MAKES_UP.search(each))]
    # In "Write a short, dark story", a comma parts the verb from its object.
    ordered = others != clauses or (clauses and _MAKES_UP.search(" ".join(clauses)))
    if not ordered or any(map(_leaves_english, clauses)):
        return False
    return not any(map(_is_errand, others))


def room_to_invent(evidence: Evidence) -> float:
    """In characters. A story may be of any length, but a translation ends when its text does."""
    message = evidence.request.lower()
    order = _TRANSLATES.search(_order_in(message[:_READ_AT_MOST]))
    if not order or attached(evidence.request):
        return math.inf
    text = message[order.end() :]
    if not _GIVES_THE_TEXT.search(text) and (_POINTS_BACK.match(text) or _POINTS_AWAY.match(text)):
        has_read = any(each.status == "succeeded" and not each.writes for each in evidence.actions)
        is_at_hand = has_read or (evidence.previous_reply and _POINTS_BACK.match(text))
        return math.inf if is_at_hand else 0
    # Bytes make up for the scripts that say more with a character.
    return _SLACK + 1.5 * len((text.partition(": ")[2] or text).encode())


def _order_in(message: str) -> str:
    """Without the text that it hands over."""
    return re.split(r":\s|\n\n", message.removeprefix("[attachment file]"))[0]


def _leaves_english(clause: str) -> bool:
    """The gate reads English, so any English in such a reply is Iriis's own."""
    named = _TRANSLATES.match(clause) and _NAMES_A_LANGUAGE.search(clause)
    return bool(named and not _INTO_ENGLISH.search(clause))


def _is_errand(clause: str) -> bool:
    """As "add milk to my list" and "lights off" are, and "add a twist" and "a train" are not."""
    first = clause.split()[0]
    if is_loose_order(clause) or (first in verbs.KINDS and first not in _SHAPES):
        return True
    goes_on = first in DETERMINERS | words("about with where who i we")
    return not goes_on and bool(terms(clause) & (OUTSIDE_THE_CHAT | (THINGS - TEXT)))
