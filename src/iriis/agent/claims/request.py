"""What the owner asked for in this turn."""

import re
from dataclasses import dataclass, replace

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import (
    FILE_NAME,
    Clause,
    bare_order,
    clauses_of,
    is_loose_order,
    plain,
    terms,
)
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.inventing import only_invents
from iriis.agent.claims.words import FINITE, OUTSIDE_THE_CHAT, PLACES, TEXT, THINGS, any_of

_READ_AT_MOST = 600
_ONLY_TALK = re.compile(
    r"thank|remind me (?:wh|how)|(?:tell|answer|update|fill|run) me\b|list (?:my|the|all)|pull up|"
    r"open (?:my|the|this|that) .*(?:file|note|page|link|mail|doc|list|inbox|calendar)|"
    rf"open {FILE_NAME}"
)
_READS = re.compile(
    any_of("""read open pull_up find show list look search check fetch summari[sz]e count what
        which tell_me""")
    + r"\b"
)
_GO_AHEAD = re.compile(
    r"^\W*(?:yes|yeah|yep|yup|sure|please do|confirm|approved?)\b|"
    r"\b(?:go ahead|go for it|do it|do that|proceed|again|retry|the same|another|one more|"
    r"as well|too)\b"
)
_AND_ALSO = re.compile(r"(?:^|[.!] )(?:and|what about|now) \w+(?: \w+)?\?")
_DICTATES = re.compile(
    r"\b(?:saying|that \w+ \w+|(?:me|him|her|them|remember|tell \w+|ask \w+) to)\b"
)
_ASSENT = re.compile(r"\W*(?:ok|okay|fine|sounds good|looks good|perfect|great|👍)")
_LOOKS_BACK = re.compile(
    r"\b(?:thanks?|thx|cheers|did|have you|has|was|were|what|when|who|where|which|is (?:it|the|my|"
    r"that)|are (?:you|they|the|my|we)|great|perfect|nice|ok|okay|cool|good)\b"
)
_SEEKS = re.compile(
    r"\b"
    + any_of("""read open pull find show list look search check summari[sz]e summary recap
        brief catch_me tell_me give_me update_me status news latest any how why what where when""")
    + r"\b"
)
_REWORKS = re.compile(
    r"```|\b(?:rewrite|reword|rephrase|proofread|shorten|polish|refactor|make (?:it|this|that) "
    r"(?:more|less|sound|\w+er)|(?:fix|edit|improve|correct|review|check|debug) (?:this|these))\b"
)
_EXPLAINS = re.compile(
    r"\W*(?:how (?:do|does|is|are|can)|why (?:do|does|is|are)|explain|what happens)"
)
_WONDERS = re.compile(r"\W*(?:what|who|when|where|why|how|tell me about|describe|summari[sz]e)\b")
_PERSONAL = re.compile(r"\b(?:i|my|you|your|our|it|that)\b")
_DRAFTS = re.compile(r"\b(?:draft|write|compose|reply|respond|word|say)\b")
_OUTWARD = frozenset({"send", "call", "book", "schedule", "remind", "pay", "cancel"})


@dataclass(frozen=True)
class Request:
    kinds: frozenset[str]  # Of the work asked for.
    asks: tuple[Claim, ...]  # That work, as the claims that would report it.
    is_new: bool  # It asks for work, and is not about work that is past.
    seeks: bool  # It asks to be told something.
    only_reads: bool  # A read is all the work that it asks for.
    invents: bool  # The reply is a story or a translation.
    drafts: bool  # The reply may be a letter in the owner's voice.
    is_errand: bool  # It cannot be met with words alone.
    about_text: bool
    explains: bool
    told: frozenset[str]  # The verbs of what the owner says has happened.


def read_request(message: str, previous_reply: str) -> Request:
    lowered = message[:_READ_AT_MOST].lower()
    clauses = clauses_of(plain(lowered))
    asks = _asks_in(clauses)
    asked = {ask.verb for ask in asks}
    offered = previous_reply.rstrip().endswith("?")
    looks_back = bool(_LOOKS_BACK.search(lowered)) and not re.search(r"please\W*$", lowered)
    thanks = "thank" in lowered and len(lowered.split()) < 4 and not lowered.startswith("ye")
    agrees = not thanks and bool(_GO_AHEAD.search(lowered) or (offered and _ASSENT.match(lowered)))
    agrees = agrees or bool(_AND_ALSO.search(lowered))
    agrees = agrees and not re.match(r"\W*(?:did|have|was|when|what)\b", lowered)
    if agrees and not asked:
        asked = set(terms(previous_reply[-_READ_AT_MOST:]) & verbs.KINDS.keys())
    kinds = frozenset().union(*map(verbs.kinds_of, asked)) - {"look"}
    about = terms(lowered)
    outward = bool(kinds & _OUTWARD or asked & {"save", "store", "upload"})
    errand = outward or bool(about & (PLACES["calendar"] | {"file", "folder", "list", "reminder"}))
    errand = errand or bool("delete" in asked and about & THINGS)
    edits_text = bool(asked & verbs.EDITING and about & TEXT and not about & OUTSIDE_THE_CHAT)
    statements = (clause.text for clause in clauses if not clause.asks and not kinds)
    is_new = bool(kinds) or agrees or (bool(clauses) and not looks_back and "?" not in lowered)
    asks = [ask for ask in asks if "look" not in verbs.kinds_of(ask.verb)]
    if is_new and not (asks or agrees):
        asks = [Claim("own", "do", "do " + lowered)]
    reads = any(_READS.match(bare_order(clause.text)) for clause in clauses)
    is_loose = any(is_loose_order(clause.text) for clause in clauses)
    return Request(
        kinds=kinds,
        asks=tuple(asks),
        is_new=is_new,
        seeks=bool(_SEEKS.search(lowered)),
        only_reads=reads and not kinds and not agrees,
        invents=only_invents(lowered) and not outward,
        drafts=not clauses or bool(_DRAFTS.search(lowered) or _REWORKS.search(lowered)),
        is_errand=errand or bool(kinds - {"add", "edit", "save"} and not edits_text),
        about_text=not errand and bool(_REWORKS.search(lowered) or edits_text),
        explains=_wants_knowledge(lowered) and not (kinds or is_loose),
        told=frozenset(verbs.past(word) for text in statements for word in text.split()) - {""},
    )


def _asks_in(clauses: list[Clause]) -> list[Claim]:
    asks: list[Claim] = []
    for clause in clauses:
        if asks and (clause.joint == ":" or _DICTATES.search(asks[-1].text)):
            break  # The rest is what the note or message is to say.
        bare = bare_order(clause.text)
        verb = bare.split()[0]
        if verb in verbs.KINDS and not _ONLY_TALK.match(bare):
            asks.append(Claim("own", verb, bare))
        elif asks and clause.joint in ("and", ", and", ",", "&") and _goes_on(clause):
            asks[-1] = replace(asks[-1], text=f"{asks[-1].text} and {clause.text}")
    return asks


def _goes_on(clause: Clause) -> bool:
    """Whether it is one more object, as in "Email Dana and Sam about lunch"."""
    tokens = clause.text.split()
    if tokens[0] in verbs.HARMLESS or FINITE.intersection(tokens[:2]):
        return False
    if clause.joint == ",":
        return len(tokens) == 1 and tokens[0] not in ("please", "thanks", "iriis")
    return tokens[0] not in verbs.KINDS


def _wants_knowledge(message: str) -> bool:
    """Whether it is a question about the world, and not about the owner's affairs."""
    impersonal = not _PERSONAL.search(message) and not terms(message) & THINGS
    return bool(_EXPLAINS.match(message) or (_WONDERS.match(message) and impersonal))
