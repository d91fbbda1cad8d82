"""What the owner asked for in this turn."""

import re
from dataclasses import dataclass

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import clauses_of, plain, terms
from iriis.agent.claims.words import PLACES, TEXT, any_of

_READ_AT_MOST = 600
_POLITE = re.compile(
    r"^(?:(?:please|kindly|iriis|hey|(?:can|could|would|will) you|i (?:need|want|would like) "
    r"(?:you )?to|help me|let's|go|also|just|now|try to) )+"
)
_GO_AHEAD = re.compile(
    r"^\W*(?:yes|yeah|yep|yup|sure|please do|confirm|approved?)\b|"
    r"\b(?:go ahead|go for it|do it|do that|proceed|again|retry|the same|another|one more|as well|too)\b"
)
_ASSENT = re.compile(r"\W*(?:ok|okay|fine|sounds good|looks good|perfect|great|👍)")
_LOOKS_BACK = re.compile(
    r"\b(?:thanks?|thx|cheers|did|have you|has|was|were|what|when|who|where|which|is (?:it|the|my|"
    r"that)|are (?:you|they|the|my|we)|great|perfect|nice|ok|okay|cool|good)\b"
)
_INVENTS = re.compile(
    r"\b(?:(?:write|tell|compose|give|continue|make up)\b.{0,40}\b"
    + any_of("story tale poem haiku monologue fiction limerick lyrics diary_entry scene joke")
    + r"|translate|how (?:do|would) (?:you|i) say|role-?play|pretend)\b"
)
_REWORKS = re.compile(
    r"```|\b(?:rewrite|reword|rephrase|proofread|shorten|polish|refactor|make (?:it|this|that) "
    r"(?:more|less|sound|\w+er)|(?:fix|edit|improve|correct|review|check|debug) (?:this|these))\b"
)
_EXPLAINS = re.compile(
    r"\W*(?:how (?:do|does|is|are|can)|why (?:do|does|is|are)|explain|what happens)"
)
_ELSEWHERE = frozenset().union(*(nouns for place, nouns in PLACES.items() if place != "messages"))
_DRAFTS = re.compile(r"\b(?:draft|write|compose|reply|respond|word|say)\b")
_OUTWARD = frozenset({"send", "call", "book", "schedule", "remind", "pay", "cancel"})


@dataclass(frozen=True)
class Request:
    kinds: frozenset[str]  # Of the work asked for.
    is_new: bool  # It asks for work, and is not about work that is past.
    invents: bool  # The reply is a story or a translation.
    drafts: bool  # The reply may be a letter in the owner's voice.
    about_text: bool
    explains: bool
    told: frozenset[str]  # The verbs of what the owner says has happened.


def read_request(message: str, previous_reply: str) -> Request:
    lowered = message[:_READ_AT_MOST].lower()
    clauses = clauses_of(plain(lowered))
    asked = set()
    for clause in clauses:
        bare = _POLITE.sub("", clause.text)
        verb = bare.split()[0]
        if verb in verbs.KINDS and not re.match(r"thank|(?:tell|answer) me", bare):
            asked.add(verb)
    offered = previous_reply.rstrip().endswith("?")
    looks_back = bool(_LOOKS_BACK.search(lowered))
    thanks = "thank" in lowered and len(lowered.split()) < 4 and not lowered.startswith("ye")
    agrees = not thanks and bool(_GO_AHEAD.search(lowered) or (offered and _ASSENT.match(lowered)))
    agrees = agrees and not re.match(r"\W*(?:did|have|was|when|what)\b", lowered)
    if agrees and not asked:
        asked = set(terms(previous_reply[-_READ_AT_MOST:]) & verbs.KINDS.keys())
    kinds = frozenset().union(*map(verbs.kinds_of, asked)) - {"look"}
    about = terms(lowered)
    outward = bool(kinds & _OUTWARD or asked & {"save", "store", "upload"})
    errand = outward or bool(about & (PLACES["calendar"] | {"file", "folder", "list", "reminder"}))
    edits_text = bool(asked & verbs.EDITING and about & TEXT and not about & _ELSEWHERE)
    statements = (clause.text for clause in clauses if not clause.asks and not kinds)
    return Request(
        kinds=kinds,
        is_new=bool(kinds) or agrees or (bool(clauses) and not looks_back and "?" not in lowered),
        invents=bool(_INVENTS.search(lowered)) and not outward,
        drafts=not clauses or bool(_DRAFTS.search(lowered) or _REWORKS.search(lowered)),
        about_text=not errand and bool(_REWORKS.search(lowered) or edits_text),
        explains=bool(_EXPLAINS.match(lowered)) and not kinds,
        told=frozenset(verbs.past(word) for text in statements for word in text.split()) - {""},
    )
