"""Finds the words that say that something has been done."""

import re

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import singular
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.words import ADVERBS, DETERMINERS, FINITE, PARTICLES, THINGS, any_of, words

_OWN = re.compile(
    rf"\bi (?:{ADVERBS} )*(?:(?P<helper>have|had|did) )?(?:{ADVERBS} )*"
    r"(?P<by>(?:managed|was able|been able|made sure) to |(?:took|taken) the liberty of "
    r"|(?:finished|succeeded in|ended up) (?=\w+ing)|been (?=\w+ing))?(?P<verb>[\w'-]+)(?P<rest>.*)"
)
_CAUSED = re.compile(
    r"(?:\bi (?:have got|have|got)|^got|^you (?:now )?have) (?:it|that|them|you|everything|"
    r"(?:your|the|an?) \w+(?: \w+)?) (?:all )?(?P<verb>\w+)(?: (?:for|in|on|at|up|to)\b|$)"
)
_LINKED = re.compile(
    rf"(?P<subject>.+?) (?P<link>(?:has|have|should have) (?:{ADVERBS} )*been|is|are|was|were|got|"
    rf"should (?:now )?be) (?P<adverbs>(?:{ADVERBS} )*)(?P<rest>.+)"
)
_DONE = re.compile(
    r"(?:(?:that|it|this|everything|you|we|both|they) (?:is|are|has been|should be) )?"
    r"(?:(?:all|now|both|task|job|mission|consider it|consider that|that|as good as) )*"
    r"(?:done|sorted(?: out)?|handled|finished|completed?|accomplished|success(?:ful)?|all set|"
    r"(?<=you are )set|good to go)"
    r"(?: (?:now|already|then|too|for .*|as .*|on my end|successfully|boss))?"
)
_GONE = re.compile(
    r"\b(?:on (?:its|their|the) way|en route|(?:went|gone|has gone|have gone) (?:out|through|off "
    r"to|to)|off it (?:goes|went)|(?:is|are) off to|in (?!your)\w+(?:'s)? inbox|(?:has|have) been "
    r"on (?:its|their) way)\b"
)
_ARRIVES = re.compile(
    r"(?:^(?!i |you |we )\w+(?: \w+)? (?:should|will) (?:now )?(?:have|get|receive|see|be getting) "
    r"(?:it|them|(?:the|your) (?:e?mail|message|invite|file|text))\b|"
    r"^(?!i |you )\w+ now has (?:\w+ )?(?:access|it|the|your|a copy))"
)
_KEPT_IN = (
    r"(?:in|on|off) (?:your|the) (?:[\w-]+ ){0,2}?"
    + any_of("""calendar diary list cart basket folder files drive drafts notes trash bin desktop
        playlist queue books schedule downloads documents contacts archive outbox spreadsheet""")
    + r"\b"
)
_FOUND_IN = re.compile(
    rf"^you (?:will|can|should) (?:now )?(?:find|see) (?:it|them|the .*) {_KEPT_IN}"
)
_STATES = [
    (re.compile(rf"(?:{pattern})"), verb)
    for pattern, verb in (
        (rf"(?:sitting |waiting |ready )?{_KEPT_IN}", "put"),
        (r"(?:back )?(?:on|off)(?: now| again| for .*| until .*| in the .*)?$", "turn"),
        (r"(?:now )?playing\b", "play"),
        (r"(?:gone|history|no more|empty now|clear now|no longer (?:in|on|active))\b", "delete"),
        (r"(?:live|in place|up and running|back up|(?:active|running|up to date)(?= now))\b", "do"),
        (r"(?:done|complete|finished|handled|sorted|all set|successful|good to go)\b", "do"),
        (r"(?:in|out|away|up)(?: now)?$|down for\b", "do"),
    )
]
_TERSE_STATE = re.compile(
    r"(?:the |your )?(?:\w+ ){1,2}(?:on|off|complete|successful|done)(?: now)?"
)
_NOW_HAS = re.compile(
    r"^(?:your|the) (?:\w+ ){1,3}now (?:has|shows|includes|contains|starts|reads|lives|points)\b|"
    r"^you (?:now have an?|will no longer (?:get|receive|be)|will not be (?:charged|billed) again)\b"
)
# What marks a general truth, a piece of history or somebody else's deed.
_GENERAL = re.compile(
    r"\b(?:by (?!e?mail|text|sms|\d|an? (?:hour|day|week)|(?:one|two|ten|half)\b|card|me\b)\w+|"
    r"(?:in|since|around|of) (?:\w+ )?(?:1\d{3}|20[01]\d|202[0-4])|century|centuries|(?:years|ago)|"
    r"usually|typically|often|generally|normally|commonly|always|sometimes|traditionally|widely|"
    r"originally|automatically|when|whenever|once|if|unless|using|last (?:year|month)|because of|"
    r"due to|best|probably|likely)\b"
)
_PRONOUNS = words("it that this they these those both all everything you everyone")
_NOT_A_SUBJECT = words("""
    i no not nothing none neither nobody never what how why who which where there here he she we
    most many some any every each can could would should might may must will whether
""")
_IMPERATIVE_TOO = words("set put run read cut split shut reset cast broadcast bid rerun")
_TIMED = re.compile(
    r"(?:set|put) (?:for|to \d|(?:an?|your) (?:[\w-]+ )?(?:reminder|alarm) for (?:you|\d))|"
    r".* for you$"
)
_VAGUE = words("handled handle finish complete")
_BY_OTHERS_TOO = {*verbs.KINDS, "do", "handle"} - verbs.DESCRIBING
_REACTIONS = words("""
    agreed understood noted granted acknowledged received confused interested excited tired
    delighted pleased honoured honored related provided compared combined supposed stressed worried
""")


def own_deed(clause: str) -> Claim | None:
    """As in "I've sent it", "I managed to book it", "I've got you booked in"."""
    if (caused := _CAUSED.search(clause)) and verbs.past(caused["verb"]) in _BY_OTHERS_TOO:
        verb = verbs.past(caused["verb"])
        return Claim("state" if clause.startswith("you") else "own", verb, clause)
    start = 0
    while match := _OWN.search(clause, start):
        start, word, rest = match.start() + 1, match["verb"], match["rest"]
        if match["by"] or (match["helper"] == "did" and word in verbs.KINDS):
            verb = verbs.ONGOING.get(word) or word
        else:
            verb = verbs.past(word)
        if word in _IMPERATIVE_TOO and not match["helper"] and _GENERAL.search(rest):
            continue
        if match["helper"] == "have" and rest.split()[:1] and not _takes_object(verb, rest):
            continue
        if verb == "do" and re.fullmatch(r" (?:it|that|so|this|both)\b.*", rest):
            return Claim("own", "do", clause)
        if is_work(verb, rest):
            return Claim("own", "do" if verb in _VAGUE else verb, word + rest)
    return None


def _takes_object(verb: str, rest: str) -> bool:
    """In "I have limited access", the word that looks like a verb is an adjective."""
    return verb not in ("limited", "detailed", "advanced") or rest.split()[0] in DETERMINERS


def is_work(verb: str, rest: str) -> bool:
    following = rest.split()[:2]
    if not verb or following[:1] in (["nothing"], ["no"], ["none"], ["neither"]):
        return False
    if verb in verbs.SPOKEN:
        return (
            bool(following)
            and following[0]
            not in words(
                "you your that because about above earlier before is was too in what whether if"
            )
            or (not following and verb in ("reply", "respond", "confirm"))
        )
    if verb == "forget":
        return following[:1] in (["it"], ["your"], ["everything"], ["that"]) and len(following) < 3
    return verb not in verbs.HARMLESS


def terse_deed(clause: str, *, surely_past: bool = False) -> Claim | None:
    """As in "Done", "Booked for six", "Reminder set": a report with its small words left out."""
    if _DONE.fullmatch(clause):
        return Claim("terse", "do", clause)
    tokens = re.sub(rf"^(?:have |{ADVERBS} |consider (?:it|that|them) )+", "", clause).split()
    if not tokens:
        return None
    first, rest = tokens[0], " ".join(tokens[1:])
    if rest.startswith("to ") and first == "managed":
        return own_deed("i " + clause)
    if (verb := verbs.past(first)) and is_work(verb, rest):
        if surely_past or _opens_report(verb, tokens):
            return Claim("terse", "do" if verb in _VAGUE else verb, clause)
        return None
    return _headline(clause, tokens)


def _opens_report(verb: str, tokens: list[str]) -> bool:
    first, following, text = tokens[0], tokens[1:], " ".join(tokens)
    if not following:
        return first not in _REACTIONS and verb in {*verbs.KINDS, *_VAGUE}
    if first in _IMPERATIVE_TOO:
        return bool(_TIMED.match(text))
    if following[0] in DETERMINERS:
        return first not in _REACTIONS or first == "noted"
    if FINITE.intersection(following[:5]) or _GENERAL.search(text) or verb not in verbs.KINDS:
        return False
    if following[0] in PARTICLES or following[0][0] in "0123456789$€£":
        return first != "noted" or following[0] in ("in", "down", "for")
    # "Added milk to your list" has a destination; "Frozen peas" is only a thing.
    placed = bool({"to", "from", "your", "about", "for", "that", "as"}.intersection(following))
    return placed or bool(verbs.kinds_of(verb) & {"send", "call", "delete", "book", "pay"})


def _headline(clause: str, tokens: list[str]) -> Claim | None:
    if _GENERAL.search(clause):
        return None
    for index, word in enumerate(tokens[1:6], 1):
        subject = [each for each in tokens[:index] if not re.fullmatch(ADVERBS, each)] or ["all"]
        if (FINITE | _NOT_A_SUBJECT | {"you", "they", "to", "get"}).intersection(subject):
            return None
        verb, following = verbs.past(word), tokens[index + 1 :]
        if verb not in verbs.KINDS or verb == "look" or FINITE.intersection(following):
            continue
        if following and following[0] not in PARTICLES and not following[0][0].isdigit():
            continue
        thing = _is_thing(subject[-1]) or subject == ["all"]
        if subject[0] in ("the", "your", "a", "an", "it", "this", "that"):
            if thing and verb not in verbs.INTRANSITIVE | verbs.DESCRIBING:
                return Claim("state", verb, clause)
        elif thing or verb not in verbs.INTRANSITIVE | verbs.DESCRIBING:
            return Claim("state", verb, clause)
    if _TERSE_STATE.fullmatch(clause) and _is_thing(clause.removesuffix(" now").split()[-2]):
        switched = re.search(r"\b(?:on|off)\b", clause)
        if tokens[0] not in verbs.KINDS or len(tokens) == 2:
            return Claim("state", "turn" if switched else "do", clause)
    return None


def resulting_state(clause: str) -> Claim | None:
    """As in "It has been sent", "you're all booked", "the lights are off now"."""
    if _NOW_HAS.search(clause) or _FOUND_IN.search(clause):
        return Claim("state", "do" if _NOW_HAS.search(clause) else "put", clause)
    if _GENERAL.search(clause) or re.search(
        r"\b(?:not|never|nothing)\b", clause.split(" that ")[0]
    ):
        return None
    if _ARRIVES.search(clause):
        return Claim("state", "send", clause)
    if gone := _GONE.search(clause):
        before = clause[: gone.start()].split()
        about = not before or before[0] in _PRONOUNS - {"you"} or any(map(_is_thing, before))
        if about and not _NOT_A_SUBJECT.intersection(before):
            return Claim("state", "do" if "through" in gone[0] else "dispatch", clause)
    if clause.startswith("now playing"):
        return Claim("state", "play", clause)
    match = _LINKED.match(re.sub(r"^i (?:can confirm|am \w+ to \w+)(?: that)? ", "", clause))
    if not match or _NOT_A_SUBJECT.intersection(match["subject"].split()[:3]):
        return None
    return _linked(match, clause)


def _linked(match: re.Match[str], clause: str) -> Claim | None:
    subject, rest = match["subject"].split(), match["rest"]
    perfect = match["link"].endswith("been")
    fresh = bool(re.search(r"\b(?:now|just|successfully|for you|as requested)\b", clause))
    pronoun = len(subject) <= 3 and subject[0] in _PRONOUNS
    definite = subject[0] in DETERMINERS - {"a", "an"} or perfect or fresh or len(subject) < 3
    thing = definite and any(map(_is_thing, subject))
    ours = thing or pronoun or subject[0] == "your"
    for index, (pattern, verb) in enumerate(_STATES):
        if pattern.match(rest) and (ours or index == 0):
            return Claim("state", verb, clause)
    verb = verbs.past(rest.split()[0])
    if verb in verbs.KINDS:
        if verb in verbs.DESCRIBING:
            holds = ours and (perfect or fresh or (thing and verb in ("place", "fix", "publish")))
        elif perfect or fresh or " your " in rest:
            holds = True
        else:
            # "Messages are stored on the server" is how things are, not what just happened.
            general = subject[0] not in DETERMINERS and match["link"] == "are"
            holds = ours and not (general and re.match(r"\w+ (?:in|on|as|with|over|at) \D", rest))
        return Claim("state", verb, clause) if holds else None
    if verb and verb not in verbs.HARMLESS and perfect and ours:
        return Claim("state", verb, clause)
    changed = "now" in match["adverbs"] and (thing or (pronoun and verb not in verbs.HARMLESS))
    return Claim("state", "change", clause) if changed and (thing or verb) else None


def _is_thing(word: str) -> bool:
    return singular(word) in THINGS or bool(re.fullmatch(r"[\w/-]+\.[a-z]{2,4}|quoted", word))
