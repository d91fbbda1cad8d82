"""Finds the words that say how things stand after work, and not who did it."""

import re

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import is_general, is_thing, singular, terms
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.words import (
    ADVERBS,
    BODY,
    DETERMINERS,
    MACHINERY,
    NOT_A_SUBJECT,
    PLACES,
    TEXT,
    WORLD,
    any_of,
    words,
)

_PRONOUNS = words("it that this they these those both all everything you everyone")
_KEPT_IN = (
    r"(?:in|on|into) (?:your|the) (?:[\w'-]+ ){0,2}?"
    + any_of("""calendar diary list cart basket folder files drive drafts notes trash bin desktop
        playlist queue books schedule downloads documents contacts archive outbox spreadsheet
        agenda library journal reminders""")
    + r"\b"
)


def _table(*rows: tuple[str, str]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), verb) for pattern, verb in rows]


# Each row has the verb that the words amount to. These are whole clauses.
_OUTCOMES = _table(
    (rf"you (?:will|can|should) (?:now )?(?:find|see) .*{_KEPT_IN}", "put"),
    (r"you (?:will|should) (?:now )?(?:see|get|receive|have) .*(?:invite|confirmation)", "do"),
    (r"you (?:will|should) (?:now )?(?:see|find|have) .* in your inbox", "send"),
    (r"you (?:now have (?:an?|\d+) |are (?:down for|on the \w*list))", "do"),
    (r"you will (?:no longer (?:get|receive|be|hear|see)|not be (?:charged|billed) again)", "do"),
    (r"you will not (?:get|receive|hear|see) .*(?:any ?more|again)", "do"),
    (
        r"(?!i |you |we )\w+(?: \w+)? (?:should|will) (?:now )?(?:have|get|receive|see|be getting) "
        r"(?:it|them|(?:the|your|an?) (?:e?mail|message|invite|file|text|reply|note))\b",
        "send",
    ),
    (r"(?!i |you )\w+(?: \w+)? (?:now has|has now got) (?:\w+ )?(?:access|it|your|a copy)", "send"),
    (r"(?:he|she|they) (?:has|have) (?:it|the \w+) now", "send"),
    (r"(?!i |you |we )\w+ can now (?:view|edit|see|access|open) ", "share"),
    (r"now playing", "play"),
    (r"(?:my|the|a quick) search (?:turned|found|shows|showed|returned|came)", "search"),
)
# These follow a subject.
_EVENTS = _table(
    (r"\b(?:on (?:its|their) way|on the way|en route|(?:is|are) off to)\b", "dispatch"),
    (
        r"\b(?:went|gone) (?:out|off to|to)\b|\boff it (?:goes|went)|\bleft your (?:outbox|"
        r"account)|\bin the (?:post|mail)$",
        "dispatch",
    ),
    (r"\bin (?!your)\w+(?:'s)? inbox|\b(?:be|is|are) with (?:him|her|them)\b", "send"),
    (r"\b(?:went|gone) through\b", "do"),
    (
        r"(?<= )(?:(?:finished|completed|succeeded)(?: with|$)|\w+ successfully|ran (?:fine|with))",
        "do",
    ),
    (r"\b(?:should have|has) (?:reached|landed|arrived)\b", "dispatch"),
    (r"(?<= )(?:now (?!is|has been)\w+[^s]s|will now|will no longer|starts now)\b", "change"),
    (r"(?<= )will (?:go off|ring|sound|fire|pop up|repeat|go out|arrive|be delivered)\b", "do"),
)
# These follow "is".
_STATES = _table(
    (r"(?:back )?(?:on|off)(?: now| again| (?:for|until|till|in the) .*)?$", "turn"),
    (r"(?:gone|history|no more|clear now|no longer (?:in|on|active))\b", "delete"),
    (r"empty(?: now)?$", "clear"),
    (r"live\b|up$|published", "publish"),
    (
        r"(?:in place|active$|under your name|back up|back online|"
        r"ready (?:and waiting|(?:in|on) \D))",
        "do",
    ),
    (r"(?:done|complete|finished|handled|sorted|all set|successful|good to go)\b(?! to )", "do"),
    (r"(?:in|out|away)(?: now)?$|in for \d|(?:ticking|counting down|underway|under way)", "do"),
)
_KEPT = re.compile(rf"(?:sitting |waiting |ready |back |safe )?{_KEPT_IN}")
_TAKEN_OFF = re.compile(
    r"(?:off|out of) (?:your|the) (?:\w+ )?(?:list|calendar|diary|cart|basket|inbox|schedule)"
)
_LEVEL = re.compile(
    r"(?:(?:back|down|up) )?(?:at|to) \d|down$|(?!work|break|fail)\w+ing\b|open$|closed$|shut$"
)
_LINKED = re.compile(
    rf"(?P<subject>.+?) (?P<link>(?:has|have|should have) (?:{ADVERBS} )*been|is|are|was|were|got|"
    rf"should (?:now )?be) (?:{ADVERBS} )*(?P<rest>.+)"
)
_PREAMBLE = re.compile(
    r"^(?:i (?:can confirm|am \w+ to \w+)|(?:just )?to confirm|confirming|please note|note|"
    r"(?:just )?(?:letting|to let) you know|looks like)(?: that)? "
)
_HABIT = re.compile(
    r" are \w+ "
    + any_of("in on as with over at through via out from within after before per")
    + r" (?!the list)\D"
)
_INDIRECT_QUESTION = re.compile(r"\b(?:how|why|depends|(?:on|of|see|know) (?:where|what|which))\b")
# Unlike the request that a server answers, these are the owner's business.
_PAPERWORK = re.compile(
    any_of("refund return leave holiday vacation off support repair maintenance refill booking")
    + " request"
)
_FRESH = re.compile(r"\b(?:(?<!right )now|just|successfully|for you|as requested)\b")
_DENIED = re.compile(
    r"\b(?:not|never|nothing|fully booked|sold out|booked (?:up|solid)|"
    r"(?:slot|time|room|date) is already|you are (?:all )?set to|set (?:in|against|during)|"
    r"that is settled$|paid (?:monthly|weekly|annually|yearly|on \w+s))\b"
)


def resulting_state(clause: str, asked: frozenset[str]) -> Claim | None:
    """As in "It has been sent", "the lights are off now". `asked`: the verbs of the request."""
    clause = _PREAMBLE.sub("", clause)
    verb = next((verb for pattern, verb in _OUTCOMES if pattern.match(clause)), "")
    if not verb and not is_general(clause) and not _DENIED.search(clause.split(" that ")[0]):
        verb = _event(clause) or _linked(clause, asked)
    return Claim("state", verb, clause) if verb else None


def _event(clause: str) -> str:
    for pattern, verb in _EVENTS:
        if match := pattern.search(clause):
            subject = clause[: match.start()].split()
            vague = not subject or (subject[0] in _PRONOUNS - {"you"} and len(subject) < 4)
            leaves = verb in ("dispatch", "send") or bool(re.search("through|successf", match[0]))
            definite = subject[:1] in (["the"], ["your"]) and len(subject) < 6
            named = any(map(is_thing, subject)) and (leaves or subject[0] not in ("a", "an"))
            if NOT_A_SUBJECT.intersection(subject) or WORLD.intersection(map(singular, subject)):
                continue
            if named or (leaves and (vague or definite)) or subject[:1] == ["your"]:
                return verb
    return ""


def _linked(clause: str, asked: frozenset[str]) -> str:
    match = _LINKED.match(clause)
    if not match:
        return ""
    subject, link, rest = match["subject"].split(" of ")[0].split(), match["link"], match["rest"]
    is_recent = link.endswith("been") or bool(_FRESH.search(clause))
    person = subject in (["he"], ["she"], ["we"]) and not rest.startswith("paid")
    if (NOT_A_SUBJECT | {"will", "should"}).intersection(subject[:3]) and not (
        person and link != "was"
    ):
        return ""
    if _INDIRECT_QUESTION.search(match["subject"]):
        return ""
    verb = verbs.past(rest.split()[0])
    if verb in asked and not link.startswith("should"):
        return verb
    is_owners = "your" in clause.split() or subject[0] == "you"
    if terms(" ".join(subject)) & BODY or (not is_owners and terms(clause) & WORLD):
        return ""
    if not (is_owners or is_recent) and _is_lesson(subject, link, clause):
        return ""
    thing = any(map(is_thing, subject))
    ours = thing or subject[0] == "your" or (len(subject) <= 3 and subject[0] in _PRONOUNS)
    if _TAKEN_OFF.match(rest):
        return "remove"
    if _KEPT.match(rest):
        return "put"
    if re.match(r"playing(?: now| in .*| on .*)?$", rest):
        return "play"
    for pattern, meaning in _STATES:
        if pattern.match(rest) and (ours or (person and rest.startswith("all set"))):
            return "" if " of " in match["subject"] and meaning == "turn" else meaning
    if verb in verbs.DESCRIBING:
        is_filed = re.search(r" (?:to|in|on|as) (?:your |\S+\.[a-z]{2,4}\b)", rest)
        if ours and (is_recent or is_filed or (thing and verb in verbs.DONE_TO_THINGS)):
            return verb
        if verb in verbs.SPOKEN | {"open", "close", "start", "place"} and link.endswith("been"):
            return verb
    elif verb in verbs.KINDS:
        is_errand = verb in verbs.ERRANDS and link not in ("was", "were", "got")
        if ours or is_errand or " your " in rest or (is_recent and not person):
            return verb
    elif verb and verb not in verbs.HARMLESS and ours and is_recent:
        return verb
    return _setting(subject, rest, clause) if thing and link in ("is", "are") else ""


def _is_lesson(subject: list[str], link: str, clause: str) -> bool:
    """Whether the clause says how things work, or ought to, and not what just happened."""
    if link.startswith("should"):
        return subject[0] not in ("it", "that", "they", "everything")
    if link not in ("is", "are"):
        return False
    if subject[0] in ("a", "an"):
        return not re.search(r"\b(?:set|scheduled|booked) for\b", clause)
    if _PAPERWORK.search(" ".join(subject)) and subject[0] == "the":
        return False
    if terms(subject[-1]) & PLACES["home"] and " in the " in clause:
        return False  # "Lights are off in the hall."
    habit = _HABIT.search(clause)
    return bool(terms(clause) & MACHINERY or (habit and subject[0] not in DETERMINERS | _PRONOUNS))


def _setting(subject: list[str], rest: str, clause: str) -> str:
    """As in "the thermostat is at 19", "the meeting is at 4 now"."""
    nouns = terms(" ".join(subject))
    if _LEVEL.match(rest) and nouns & (PLACES["home"] | PLACES["code"] | {"volume", "timer"}):
        return {"open": "open", "closed": "close", "shut": "close"}.get(rest, "do")
    is_opinion = terms(clause) & TEXT or re.search(r"\b(?:much|more|less|better|yours)\b", rest)
    return "change" if re.search(r"(?<!right)(?<!for) now\b", clause) and not is_opinion else ""
