"""Whether a call is the kind of thing that a claim speaks of."""

import re

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import terms
from iriis.agent.claims.deeds import Deed, places_of
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.making import is_file, makes
from iriis.agent.claims.offering import is_workspace, works
from iriis.agent.claims.scheduling import is_own, keeps_own, schedules
from iriis.agent.claims.words import DEVICES, PLACES, TEXT, THINGS, words

_TOPIC = re.compile(r" (?:about|that|saying|called|titled|named|regarding|to say|with|for|of) .*")
_DETAIL = re.compile(r"\b(?:e?mail|home) address|\bnote\b(?! (?:in|to))")
_FILE_NAME = re.compile(
    r"(?<![\w@./-])[\w/-]+\.(?:md|txt|csv|json|ya?ml|py|docx?|xlsx|sh|html|[jt]s|toml)\b"
)
_STORING = words("remember memorise memorize note save store record log add update jot put write")
# "Set" and "made" say little: their object says what was done.
_LIGHT = words("set make create add put place setup schedule arrange")
_KIND_OF_OBJECT = {
    "remind": words("reminder alarm timer"),
    "book": words("reservation booking"),
    "pay": words("payment order purchase transfer"),
    "call": words("call"),
}
# One thing is often spoken of by the other's name.
_NEIGHBOURS = {
    "calendar": words("bookings"),
    "bookings": words("calendar money"),
    "money": words("bookings lists"),
    "reminders": words("lists"),
    "lists": words("reminders money"),
    "code": words("files lists"),
    "home": words("music"),
    "files": words("code"),
}
_OPPOSITES = (
    ("on", "off"),
    ("lock", "unlock"),
    ("open", "close"),
    ("enable", "disable"),
    ("start", "stop"),
    ("arm", "disarm"),
)
_MAIL = words("email emailed mail gmail outlook smtp")
_CHAT = words("post posted texted tweet tweeted slack sms whatsapp telegram discord twitter chat")
_ON_OR_OFF = re.compile(r"\b(on|off)\b")
_MONEY = re.compile(r"[$€£]|\d|\b(?:money|payment|rent|deposit|refund|funds)\b")
_IN_ANY_PLACE = words("change detail entry spot slot call number")
_REMINDS = re.compile(
    r"you will|expect|remind|nudge|wake|(?:ping|notify|alert) you|let you know (?:at|in|on)\b|"
    r"(?:give|send) you an? (?:\w+ )?(?:nudge|reminder|heads|ping|buzz|shout|alert|notification)"
)
_NOT_LOOKING = words("get_time calculate")


def fits(claim: Claim, deed: Deed) -> bool:
    if is_own(deed):
        return schedules(claim, deed)
    if is_file(deed):
        return makes(claim, deed)
    if is_workspace(deed):
        return works(claim, deed)
    if claim.verb == "do":
        if deed.is_memory:
            return deed.action.writes and not _places(claim)
        return deed.action.writes and _same_place(claim, deed, frozenset())
    kinds = _kinds(claim)
    if "look" in kinds and _looked(claim, deed):
        return True
    if not deed.action.writes:
        return False
    if deed.is_memory:
        return _fits_memory(claim, deed)
    if kinds == {"look"} or claim.verb in ("remember", "memorise", "memorize"):
        return False
    kinds -= {"look"}
    return (
        _same_place(claim, deed, kinds)
        and not _contradicts(claim, deed)
        and not _is_other_service(claim, deed, kinds)
        and _same_work(claim, deed, kinds)
    )


def could_serve(ask: Claim, deed: Deed) -> bool:
    """Owners ask loosely, so this is kinder than `fits`: “book” may mean the calendar."""
    if deed.is_open and not deed.kinds:
        return True  # Nothing says what it does.
    related = bool(terms(ask.text.partition(" ")[2]) & deed.terms)
    exact = ask.verb in ("send", "email", "pay", "delete", "cancel", "post", "text", "book")
    return fits(ask, deed) or (related and not exact and not _contradicts(ask, deed))


def _same_work(claim: Claim, deed: Deed, kinds: frozenset[str]) -> bool:
    about = terms(claim.text if claim.form == "state" else claim.text.partition(" ")[2])
    related = bool(about & deed.terms)
    if kinds & deed.kinds:
        return True
    if any(kinds & verbs.ALSO_REPORTED_AS.get(each, frozenset()) for each in deed.kinds):
        is_rescheduled = "move" in kinds and bool(deed.places & {"calendar", "bookings"})
        if related or is_rescheduled or _places(claim) or not deed.places:
            return True
        if "switch" in kinds or "home" in deed.places:
            return bool(deed.places & {"home", "music"}) and not about & THINGS
        return not about & (THINGS | TEXT) or bool(about & _IN_ANY_PLACE)
    if kinds and kinds <= verbs.STRICT:
        if claim.verb == "dispatch" and deed.kinds & {"pay", "book"}:
            # An order or a taxi is "on its way" too.
            return "pay" in deed.kinds or bool(deed.terms & {"ride", "taxi", "cab", "courier"})
        if claim.verb == "send" and "pay" in deed.kinds:
            return related and bool(_MONEY.search(claim.text))
        # Editing a thing can remove a part of it.
        trims = claim.verb in ("remove", "clear", "drop") and bool(deed.kinds & {"edit", "move"})
        return related and (trims or (deed.is_open and not deed.kinds & verbs.STRICT - {"look"}))
    if deed.is_open:
        return related or not kinds & verbs.STRICT
    if deed.kinds & verbs.STRICT:
        does = claim.verb in ("confirm", "place", "process", "change", "create", "make", "write")
        return (related or bool(_places(claim) & deed.places)) and (not kinds or does)
    if "schedule" in kinds and "files" in deed.places:
        return False
    return not deed.is_draft and (related or not kinds) and not kinds & {"send", "book", "pay"}


def _is_other_service(claim: Claim, deed: Deed, kinds: frozenset[str]) -> bool:
    """A chat message is no email, and a calendar entry reserves no table."""
    said, tool = terms(_TOPIC.sub("", claim.text)), terms(deed.action.tool)
    if "send" in kinds and "send" in deed.kinds:
        by_mail, by_chat = bool(tool & _MAIL), bool(tool & _CHAT)
        if said & _MAIL:
            return by_chat and not by_mail and not said & _CHAT
        return by_mail and not by_chat and claim.verb in ("post", "tweet", "text")
    if deed.places == {"calendar"}:
        return "book" in kinds and _places(claim) == {"bookings"}
    return deed.places == {"bookings"} and bool(said & {"calendar", "diary"})


def _contradicts(claim: Claim, deed: Deed) -> bool:
    """Whether the call worked another device, or worked it the other way."""
    if "switch" not in deed.kinds and "home" not in deed.places:
        return False
    said = _devices(terms(claim.text))
    done = _devices(terms(deed.action.tool)) or _devices(deed.terms)
    if said and done and not said & done:
        return True
    ways = {claim.verb, *_ON_OR_OFF.findall(claim.text)}
    return any(
        (one in ways and other not in ways and other in deed.ways and one not in deed.ways)
        for pair in _OPPOSITES
        for one, other in (pair, pair[::-1])
    )


def _devices(nouns: frozenset[str]) -> set[frozenset[str]]:
    return {group for group in DEVICES if group & nouns}


def _kinds(claim: Claim) -> frozenset[str]:
    if claim.verb in _LIGHT:
        head = terms(" ".join(_TOPIC.sub("", claim.text).split()[:4]))
        for kind, nouns in _KIND_OF_OBJECT.items():
            if head & nouns and kind != "call":
                return frozenset({kind})
    return verbs.kinds_of(claim.verb)


def _places(claim: Claim) -> frozenset[str]:
    text = _FILE_NAME.sub("file", _DETAIL.sub("", claim.text))
    destinations = re.findall(r"\b(?:to|in|on|into|from) your (?:\w+ )?\w+", text)
    spoken = text if claim.form == "state" else text.partition(" ")[2]
    return places_of(terms(" ".join(destinations))) or places_of(
        terms(_TOPIC.sub("", " " + spoken))
    )


def _same_place(claim: Claim, deed: Deed, kinds: frozenset[str]) -> bool:
    places = _places(claim)
    if not places or not deed.places or kinds & deed.kinds & {"send", "attach", "remind", "pay"}:
        return True
    if places & deed.places.union(*(_NEIGHBOURS.get(each, ()) for each in deed.places)):
        return True
    # "I deleted the meeting notes" may be a file of that name, but "in your calendar" is not.
    placed = re.search(r"\b(?:to|in|on|into|from) your ", claim.text)
    return not placed and bool(places & places_of(deed.terms))


def _looked(claim: Claim, deed: Deed) -> bool:
    places = _places(claim)
    if deed.action.tool in _NOT_LOOKING:
        return not places and claim.verb != "search"
    if deed.action.writes:
        return deed.is_open
    if deed.is_memory:
        return not places or "my " in claim.text
    private = places & {"messages", "calendar", "files"} if "your" in claim.text else frozenset()
    if "web" in places and deed.places:
        return "web" in deed.places
    return not private or not deed.places or bool(private & deed.places)


def _fits_memory(claim: Claim, deed: Deed) -> bool:
    if "delete" in deed.kinds:
        return "delete" in verbs.kinds_of(claim.verb) and not _places(claim)
    if claim.verb in ("remember", "memorise", "memorize") or "memory" in claim.text:
        return True
    if claim.verb == "note":
        return not re.search(r"\b(?:in|on) your (?:calendar|diary|file)", claim.text)
    return claim.verb in _STORING and not _places(claim) and _kinds(claim) != {"remind"}


def keeps(promise: Claim, deed: Deed) -> bool:
    """A reminder keeps a promise to remind. Other later work needs a scheduled job."""
    if is_own(deed):
        return keeps_own(promise, deed, bool(_REMINDS.match(promise.text)))
    undoes = deed.kinds & {"delete", "cancel"} or "complete" in deed.ways
    if not deed.action.writes or deed.is_memory or undoes:
        return False
    tool = terms(re.sub("(?<=[a-z])(?=[A-Z])", " ", deed.action.tool))
    if tool & {"schedule", "scheduled", "cron"} and tool & {"task", "job"}:
        return True
    if _REMINDS.match(promise.text) and "from me" not in promise.text:
        return "remind" in deed.kinds or ("add" in deed.kinds and bool(tool & {"task", "todo"}))
    sends_later = "schedule" in tool and bool(tool & PLACES["messages"])
    return sends_later and "send" in verbs.kinds_of(promise.verb)


def opens_to_read(claim: Claim) -> bool:
    """“I opened the file” reports a read. “I opened the door” and “opened an issue” do not."""
    if claim.verb not in ("open", "loaded") or re.match(r"\S+ an? ", claim.text):
        return False
    places = _places(claim)
    readable = terms(claim.text) & {"page", "link", "attachment", "log"} or claim.text[-3:] == " it"
    return places <= {"files", "messages", "calendar", "lists", "web"} and bool(places or readable)


def informs(deed: Deed) -> bool:
    """Whether a call may have shown how things stand."""
    shows = not deed.action.writes or (deed.is_open and "look" in deed.kinds)
    return shows and deed.action.tool not in _NOT_LOOKING
