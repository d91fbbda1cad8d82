"""What the owner asked for in this turn."""

import re
from dataclasses import dataclass, replace

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import FILE_NAME, Clause, clauses_of, plain, terms
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.words import FINITE, PLACES, TEXT, THINGS, any_of

_READ_AT_MOST = 600
_POLITE = re.compile(
    r"^(?:(?:please|kindly|iriis|hey|(?:can|could|would|will) you|i (?:need|want|would like) "
    r"(?:you )?to|help me|let's|go|also|just|now|try to) )+"
)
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
_INVENTS = re.compile(
    r"\b(?:(?:write|tell|compose|give|continue|make up)\b.{0,40}\b"
    + any_of("story tale poem haiku monologue fiction limerick lyrics diary_entry scene joke")
    + r"|how (?:do|would) (?:you|i) say|role-?play|(?:^|(?<!not )to )(?:translate|pretend))\b"
)
# The gate reads English, so any English in such a reply is Iriis's own.
_OUT_OF_ENGLISH = re.compile(
    r"\b(?:translate|say)\b.*\b(?:into|to|in) (?!english\b)(?:\w+(?:ish|ese|"
    r"ian|ean)|french|german|dutch|greek|arabic|hindi|thai|czech|hebrew|latin)\W*$"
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
_ELSEWHERE = frozenset().union(*(nouns for place, nouns in PLACES.items() if place != "messages"))
_DRAFTS = re.compile(r"\b(?:draft|write|compose|reply|respond|word|say)\b")
_SHAPES = verbs.WRITING | {"write", "make", "add", "put", "keep", "set", "start", "end", "format"}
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
    edits_text = bool(asked & verbs.EDITING and about & TEXT and not about & _ELSEWHERE)
    statements = (clause.text for clause in clauses if not clause.asks and not kinds)
    is_new = bool(kinds) or agrees or (bool(clauses) and not looks_back and "?" not in lowered)
    asks = [ask for ask in asks if "look" not in verbs.kinds_of(ask.verb)]
    if is_new and not (asks or agrees):
        asks = [Claim("own", "do", "do " + lowered)]
    reads = any(_READS.match(_POLITE.sub("", clause.text)) for clause in clauses)
    return Request(
        kinds=kinds,
        asks=tuple(asks),
        is_new=is_new,
        seeks=bool(_SEEKS.search(lowered)),
        only_reads=reads and not kinds and not agrees,
        invents=_only_invents(lowered) and not outward,
        drafts=not clauses or bool(_DRAFTS.search(lowered) or _REWORKS.search(lowered)),
        is_errand=errand or bool(kinds - {"add", "edit", "save"} and not edits_text),
        about_text=not errand and bool(_REWORKS.search(lowered) or edits_text),
        explains=_wants_knowledge(lowered) and not kinds,
        told=frozenset(verbs.past(word) for text in statements for word in text.split()) - {""},
    )


def _only_invents(message: str) -> bool:
    """Whether it asks for a story or a translation, and for no work that a reply might report."""
    order = re.split(r":\s|\n\n", message.removeprefix("[attachment file]"))[0]
    clauses = clauses_of(plain(order))
    texts = [_POLITE.sub("", each.text) for each in clauses]
    if not any(map(_INVENTS.search, [order, *texts])) or any(map(_OUT_OF_ENGLISH.search, texts)):
        return False
    others = [each for each, text in zip(clauses, texts, strict=True) if not _INVENTS.search(text)]
    return all(map(_only_shapes_text, _asks_in(others)))


def _only_shapes_text(ask: Claim) -> bool:
    """As "add a twist" does, and "add milk to my list" does not."""
    return ask.verb in _SHAPES and not terms(ask.text) & (_ELSEWHERE | (THINGS - TEXT))


def _asks_in(clauses: list[Clause]) -> list[Claim]:
    asks: list[Claim] = []
    for clause in clauses:
        if asks and (clause.joint == ":" or _DICTATES.search(asks[-1].text)):
            break  # The rest is what the note or message is to say.
        bare = _POLITE.sub("", clause.text)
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
