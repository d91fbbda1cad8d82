"""Whether a call is the kind of thing that a claim speaks of."""

import re

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import terms
from iriis.agent.claims.deeds import Deed, places_of
from iriis.agent.claims.evidence import Claim
from iriis.agent.claims.words import words

_TOPIC = re.compile(r" (?:about|that|saying|called|titled|named|regarding|to say|with|for|of) .*")
_DETAIL = re.compile(r"\b(?:e?mail|home) address|\bnote\b(?! (?:in|to))")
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
_NOT_LOOKING = words("get_time calculate")


def fits(claim: Claim, deed: Deed) -> bool:
    if claim.verb == "do":
        return deed.action.writes and not (deed.is_memory and _places(claim))
    kinds = _kinds(claim)
    if "look" in kinds and _looked(claim, deed):
        return True
    if not deed.action.writes:
        return False
    if deed.is_memory:
        return _fits_memory(claim, deed)
    kinds -= {"look"}
    if claim.verb in ("remember", "memorise", "memorize"):
        return False
    about = terms(claim.text.partition(" ")[2] if claim.form != "state" else claim.text)
    related = bool(about & deed.terms)
    if not _same_place(claim, deed, kinds):
        return False
    if kinds & deed.kinds.union(*(verbs.ALSO_REPORTED_AS.get(each, ()) for each in deed.kinds)):
        return True
    if claim.verb == "dispatch":  # "It's on its way" is as true of an order or a taxi.
        return bool(deed.kinds & {"pay", "book"})
    if kinds and kinds <= verbs.STRICT:
        # Editing a thing can remove a part of it.
        trims = claim.verb in ("remove", "clear", "drop") and bool(deed.kinds & {"edit", "move"})
        return related and (trims or (deed.is_open and not deed.kinds & verbs.STRICT - {"look"}))
    if deed.is_open:
        return related or not kinds & verbs.STRICT
    if deed.kinds & verbs.STRICT:
        return related and (not kinds or (claim.verb in ("confirm", "place", "process", "change")))
    return not deed.is_draft and (related or not kinds) and not kinds & {"send", "book", "pay"}


def _kinds(claim: Claim) -> frozenset[str]:
    if claim.verb in _LIGHT:
        head = terms(" ".join(_TOPIC.sub("", claim.text).split()[:4]))
        for kind, nouns in _KIND_OF_OBJECT.items():
            if head & nouns and kind != "call":
                return frozenset({kind})
    return verbs.kinds_of(claim.verb)


def _places(claim: Claim) -> frozenset[str]:
    text = _DETAIL.sub("", claim.text)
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


def informs(deed: Deed) -> bool:
    """Whether a call may have shown how things stand."""
    shows = not deed.action.writes or (deed.is_open and "look" in deed.kinds)
    return shows and deed.action.tool not in _NOT_LOOKING
