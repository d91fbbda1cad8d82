"""Finds the words that say that Iriis has done something."""

import re

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import is_general, is_thing
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.words import ADVERBS, DETERMINERS, FINITE, NOT_A_SUBJECT, PARTICLES, words

_OWN = re.compile(
    rf"(?<!had )\bi (?:{ADVERBS} )*(?:(?P<helper>have|had|did) )?(?:{ADVERBS} )*"
    r"(?P<by>(?:managed|was able|been able|made sure) to |(?:took|taken) the liberty of "
    r"|(?:finished|succeeded in|ended up) (?=\w+ing)|been (?=\w+ing))?(?P<verb>[\w'-]+)(?P<rest>.*)"
)
_CAUSED = re.compile(
    r"(?:\bi (?:have got|have had|have|had|got)|^got|^you (?:now )?have(?: got)?|^that is) (?:it|"
    r"that|them|you|everything|"
    r"(?:your|the|an?) \w+(?: \w+)?) (?:all )?(?P<verb>\w+)(?: (?:for|in|on|at|up|to)\b|$)"
)
_DONE = re.compile(
    r"(?:(?:that|it|this|everything|i|you|we|both|they) (?:is|am|are|has been|should be) )?"
    r"(?:(?:all|now|both|task|job|mission|consider it|consider that|that|as good as) )*"
    r"(?:done|sorted(?: out)?|handled|finished|completed?|accomplished|success(?:ful)?|all set|"
    r"(?<=you are )set|good to go)"
    r"(?: (?:now|already|then|too|for .*|as .*|on my end|successfully|boss))?"
)
_TERSE_STATE = re.compile(
    r"(?P<subject>(?:[\w'-]+ ){1,3}?)(?:back )?"
    r"(?P<state>on|off|complete|successful|done|sorted|running|out|away|live|gone|(?:at|to) \d+%?)"
    r"(?: now| for .*)?"
)
_IMPERATIVE_TOO = words("set put run read cut split shut reset cast broadcast bid rerun")
_TIMED = re.compile(
    r"(?:set|put) (?:for|to \d|(?:an?|your) (?:[\w-]+ )?(?:reminder|alarm) for (?:you|\d))|"
    r".* for you$"
)
_MESSAGE = re.compile(r" (?:(?:that|saying|to say) )?(?:you|we|i) .*| (?:saying|to say) .*")
_ONLY_DEEDS = words("send call delete book pay")
_DESTINATION = words("to for from in on at as under until via successfully now and")
_VAGUE = words("handled handle finish complete")
_CAUSABLE = {*verbs.KINDS, "do", "handle"} - (verbs.DESCRIBING - verbs.DONE_TO_THINGS)
_TO_THE_OWNER = words("you that because about above earlier before is was too in what whether if")
_REACTIONS = words("""
    agreed understood noted granted acknowledged received confused interested excited tired
    delighted pleased honoured honored related provided compared combined supposed stressed worried
""")


def own_deed(clause: str) -> Claim | None:
    """As in "I've sent it", "I managed to book it", "I've got you booked in"."""
    if (caused := _CAUSED.search(clause)) and verbs.past(caused["verb"]) in _CAUSABLE:
        verb = verbs.past(caused["verb"])
        return Claim("state" if clause.startswith(("you", "that")) else "own", verb, clause)
    start = 0
    while match := _OWN.search(clause, start):
        start, word, rest = match.start() + 1, match["verb"], match["rest"]
        if match["by"] or (match["helper"] == "did" and word in verbs.KINDS):
            verb = verbs.ONGOING.get(word) or word
        else:
            verb = verbs.past(word)
        if word in _IMPERATIVE_TOO and not match["helper"] and is_general(rest):
            continue
        if match["helper"] == "have" and rest.split()[:1] and not _takes_object(verb, rest):
            continue
        if verb == "do" and re.match(r" (?:the|your) ", rest):
            return Claim("own", "complete", word + rest)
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
        if following[:1] == ["your"]:
            return not re.search(r"question|point|\bown\b", rest)
        if verb in ("reply", "respond") and not re.search(r"above|to you\b", rest):
            return True
        if not following:
            return verb == "confirm"
        return following[0] not in _TO_THE_OWNER
    if verb == "forget":
        return following[:1] in (["it"], ["your"], ["everything"], ["that"]) and len(following) < 3
    return verb not in verbs.HARMLESS and not verb.startswith("mis")


def terse_deed(clause: str, *, surely_past: bool = False) -> Claim | None:
    """As in "Done", "Booked for six", "Reminder set": a report with its small words left out."""
    if _DONE.fullmatch(clause):
        return Claim("terse", "do", clause)
    tokens = re.sub(rf"^(?:have |{ADVERBS} |consider (?:it|that|them) )+", "", clause).split()
    if not tokens:
        return None
    first, rest = tokens[0], " ".join(tokens[1:])
    if re.match(r"managed to |finished \w+ing |took the liberty", " ".join(tokens)):
        return own_deed("i " + clause)
    if (verb := verbs.past(first)) and is_work(verb, rest):
        if surely_past or _opens_report(verb, tokens):
            return Claim("terse", "do" if verb in _VAGUE else verb, clause)
        return None
    return _headline(clause, tokens) or _terse_state(clause)


def _opens_report(verb: str, tokens: list[str]) -> bool:
    first, following, text = tokens[0], tokens[1:], " ".join(tokens)
    if not following:
        return first not in _REACTIONS and verb in {*verbs.KINDS, *_VAGUE}
    if first in _IMPERATIVE_TOO:
        return bool(_TIMED.match(text))
    if following[0] in DETERMINERS:
        return first not in _REACTIONS or first == "noted"
    # In "Texted Mom that you are late", the second verb belongs to the message.
    own_part = _MESSAGE.sub("", text).split()[1:6] if "send" in verbs.kinds_of(verb) else following
    if FINITE.intersection(own_part[:5]) or is_general(text) or verb not in verbs.KINDS:
        return False
    if verb in verbs.DESCRIBING and following[0] in ("in", "on", "to", "from", "with", "for"):
        return "your" in following or any(map(is_thing, following))  # Not "Made in Portugal".
    if following[0] in PARTICLES or following[0][0] in "0123456789$€£":
        return first != "noted" or following[0] in ("in", "down", "for")
    is_plural = following[0].endswith("s")
    if is_plural and following[1:] and following[1] not in PARTICLES | DETERMINERS | {"about"}:
        return False  # "Paid plans include support."
    # "Added milk to your list" has a destination; "Frozen peas" is only a thing.
    placed = bool({"to", "from", "your", "about", "for", "that", "as"}.intersection(following))
    is_errand = (verb in verbs.ERRANDS or is_thing(following[-1])) and len(following) < 3
    return placed or is_errand or bool(verbs.kinds_of(verb) & _ONLY_DEEDS)


def _headline(clause: str, tokens: list[str]) -> Claim | None:
    """As in "Reminder set", "3 files deleted"."""
    is_order = tokens[0] in verbs.INSTRUCTING and not is_thing(tokens[0])
    if is_order or is_general(clause):
        return None
    for index, word in enumerate(tokens[1:6], 1):
        subject = [each for each in tokens[:index] if not re.fullmatch(ADVERBS, each)] or ["all"]
        if (FINITE | NOT_A_SUBJECT | {"you", "they", "to", "get", "getting"}).intersection(subject):
            return None
        verb, following = verbs.past(word), tokens[index + 1 :]
        if verb not in verbs.KINDS or verb == "look" or FINITE.intersection(following):
            continue
        if following and following[0] not in PARTICLES and not following[0][0].isdigit():
            continue
        thing = any(map(is_thing, subject[-2:])) or subject == ["all"]
        # "Edison filed over a thousand patents" is no headline.
        passive = verb not in verbs.INTRANSITIVE | verbs.DESCRIBING and (
            thing or not following or following[0] in _DESTINATION
        )
        has_article = subject[0] in ("the", "your", "a", "an", "it", "this", "that")
        if (thing and passive) if has_article else (thing or passive):
            return Claim("state", verb, clause)
    return None


def _terse_state(clause: str) -> Claim | None:
    """As in "Lights off", "Transfer complete"."""
    match = _TERSE_STATE.fullmatch(clause)
    if not match or is_general(clause):
        return None
    subject = match["subject"].split()
    is_order = subject[0] in verbs.INSTRUCTING and len(subject) > 1
    if DETERMINERS.intersection(subject[1:]):
        return None  # "It passes the request on."
    if is_order or not is_thing(subject[-1]) or (FINITE | NOT_A_SUBJECT).intersection(subject):
        return None
    return Claim("state", "turn" if match["state"] in ("on", "off", "out") else "do", clause)
