"""“I remember” usually recalls. If it only hands back what was to be kept, it claims a save."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from iriis.agent.claims import verbs
from iriis.agent.claims.clauses import Clause, bare_order, clauses_of, plain
from iriis.agent.claims.deeds import deed_of
from iriis.agent.claims.evidence import Evidence
from iriis.agent.claims.request import Request
from iriis.core.actions import Action
from iriis.core.words import stems, telling, words

_READ_AT_MOST = 600
_RESULT_AT_MOST = 20_000
_EARLIER_AT_MOST = 50
_ROOT_LETTERS = 6  # "Allergy" and "allergic" have different stems.

# A subject and its verb. "Remember that cafe" and "Remember our trip" have none, and only remind.
_FACT = (
    r"(?:(?:that )?(?:i|we) (?!told|said|mentioned|asked|talked|spoke)|"
    r"that (?:my|our|the|his|her|their) |(?:my|our) (?:\w+ ){1,3}(?:is|are) |"
    r"that \w+ (?:(?!that|which|who|you)\w+ )?(?:is|are|have|\w+[^\Ws]s) \w|(?:this ?)?: )"
)
_REMEMBER = r"(?:always )?(?:remember|memori[sz]e)"
_MIND = r"(?:(?:do not|never) forget|(?:keep|bear) in mind|note(?= that))"
_KEEP = re.compile(rf"{_REMEMBER} ?{_FACT}")
_DROP = re.compile(rf"forget {_FACT}")
# Beside another request these are a part of it: "Suggest a dinner. Don't forget that I'm vegan."
_KEEP_IF_ALONE = re.compile(rf"{_MIND} ?{_FACT}")
_DROP_IF_ALONE = re.compile(r"forget |(?:delete|erase|remove) .*\byou (?:know|remember)")
_KEEP_THAT = re.compile(
    rf"(?:{_REMEMBER}|{_MIND}) (?:it|that|this)$|(?:keep|bear) (?:it|that|this) in mind$"
)
_ALSO = re.compile(r"\balso,? (?:please )?(?:remember|memori[sz]e|forget)\b", re.I)
_OFFER = re.compile(rf"\b(?:(?:shall|should) i|me to) {_REMEMBER} [^.?]*\?$")

_MEMORY = r"(?:my )?(?:long-term )?memory"
_KEPT = re.compile(
    r"\bi (?:(?:now|do|also|will always) |am (?:now )?)?remember(?:ing)?(?=[,:]? \w)|"
    rf"\b(?:is|i have(?: got)? \w+) (?:(?:now|safe|safely|saved|stored) )*in {_MEMORY}"
)
_DROPPED = re.compile(
    r"\bi (?:no longer (?:remember|know)|do not (?:remember|know)(?= .*\bany ?more\b))|"
    rf"\bis (?:no longer in|(?:now )?(?:gone from|out of)) {_MEMORY}"
)
_EMPTY_WORDS = """
    now got always anymore more preference fact quoted cannot name called
    course alright right noted understood absolutely certainly thing problem perfect
"""
_ADDS_NOTHING = frozenset(stems(words(_EMPTY_WORDS)))
_ORDERING = """
    shall remember memorise memorize keep bear mind note never forget delete erase remove know
"""
_ORDERS = verbs.KINDS.keys() | verbs.HARMLESS


class Recalling:
    """For the reply to one request."""

    def __init__(self, evidence: Evidence, request: Request) -> None:
        self._evidence, self._request = evidence, request

    def overstates(self, text: str) -> bool:
        """Whether a plain sentence says that memory has changed, though no call changed it."""
        report = _KEPT.search(text) or _DROPPED.search(text)
        if not report or text.endswith("?"):
            return False
        dropped = report.re is _DROPPED
        fact = self._to_drop if dropped else self._to_keep
        said = _matter(f"{text[: report.start()]} {text[report.end() :]}")
        if not fact or not said <= fact | _matter(self._evidence.request[:_READ_AT_MOST]):
            return False
        is_backed = self._was_dropped if dropped else self._is_kept
        return not is_backed(said or fact)

    @cached_property
    def _to_keep(self) -> frozenset[str] | None:
        offer = plain(self._evidence.previous_reply[-_READ_AT_MOST:])
        agrees = "remember" in self._request.kinds and not self._request.asks
        if agrees and _OFFER.search(offer) and not any(each.asks for each in self._clauses):
            return _matter(offer) - _matter(_ORDERING)
        if fact := self._ordered(_KEEP, _KEEP_IF_ALONE):
            return fact
        before, last = self._clauses[:-1], self._clauses[-1:]
        if any(_is_order(each) and _KEEP_THAT.match(bare_order(each.text)) for each in last):
            return _matter(" ".join(each.text for each in before))
        return None

    @cached_property
    def _to_drop(self) -> frozenset[str] | None:
        return self._ordered(_DROP, _DROP_IF_ALONE)

    @cached_property
    def _clauses(self) -> list[Clause]:
        return clauses_of(plain(self._evidence.request[:_READ_AT_MOST]))

    def _ordered(self, always: re.Pattern[str], alone: re.Pattern[str]) -> frozenset[str] | None:
        """The matter of the message's first such order."""
        is_added = bool(_ALSO.search(self._evidence.request[:_READ_AT_MOST]))
        for place, clause in enumerate(self._clauses):
            others = self._clauses[:place] + self._clauses[place + 1 :]
            order = bare_order(clause.text)
            if dictated := [each for each in others[place : place + 1] if each.joint == ":"]:
                order += f": {dictated[0].text}"
            is_alone = not any(map(_is_request, others))
            # After another request it is a part of that, as in "Plan a run. Remember I limp."
            stands = is_added or not any(map(_is_request, others[:place]))
            is_match = (stands and always.match(order)) or (is_alone and alone.match(order))
            if is_match and _is_order(clause):
                return _matter(order) - _matter(_ORDERING)
        return None

    def _is_kept(self, matter: frozenset[str]) -> bool:
        """A call saved something in this turn, showed this to be known, or saved it before."""
        if any(each.writes for each in _memory_calls(self._evidence.actions)):
            return True
        recalled = (each for each in self._evidence.actions if _shows_memory(each))
        known = [line for each in recalled for line in each.result[:_RESULT_AT_MOST].splitlines()]
        known += [_said_in(each) for each in self._earlier() if not _drops(each)]
        return _covers(known, matter)

    def _was_dropped(self, matter: frozenset[str]) -> bool:
        calls = _memory_calls(self._evidence.actions)
        if any(_drops(each) or each.arguments.get("replaces") for each in calls):
            return True
        return _covers([_said_in(each) for each in self._earlier() if _drops(each)], matter)

    def _earlier(self) -> Iterator[Action]:
        return _memory_calls(self._evidence.earlier[-_EARLIER_AT_MOST:])


def _memory_calls(actions: Sequence[Action]) -> Iterator[Action]:
    return (each for each in actions if each.status == "succeeded" and deed_of(each).is_memory)


def _is_order(clause: Clause) -> bool:
    """“Can you remember that…?” is one, and “Remember that…?” is not."""
    return not clause.asks or bare_order(clause.text) != clause.text


def _is_request(clause: Clause) -> bool:
    return clause.asks or bare_order(clause.text).partition(" ")[0] in _ORDERS


def _shows_memory(action: Action) -> bool:
    is_read = action.status == "succeeded" and not action.writes
    return is_read and (action.tool == "recall" or deed_of(action).is_memory)


def _drops(action: Action) -> bool:
    return "delete" in deed_of(action).kinds


def _said_in(action: Action) -> str:
    return f"{' '.join(map(str, action.arguments.values()))} {action.result}"[:_RESULT_AT_MOST]


def _covers(lines: list[str], matter: frozenset[str]) -> bool:
    """A line that has just one of several words is about something else."""
    wanted = {stem[:_ROOT_LETTERS] for stem in matter}
    shared = [wanted & {stem[:_ROOT_LETTERS] for stem in _matter(line)} for line in lines]
    bearing = [each for each in shared if len(each) >= min(2, len(wanted))]
    return bool(bearing) and wanted <= set().union(*bearing)


def _matter(text: str) -> frozenset[str]:
    return frozenset(stems(telling(words(text)))) - _ADDS_NOTHING
