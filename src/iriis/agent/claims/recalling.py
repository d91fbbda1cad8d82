"""“I remember” usually recalls. If it only hands back what was to be kept, it claims a save."""

import re

from iriis.agent.claims.clauses import Clause, bare_order, clauses_of, plain
from iriis.agent.claims.deeds import deed_of
from iriis.agent.claims.evidence import Evidence
from iriis.agent.claims.request import Request
from iriis.core.words import stems, telling, words

_READ_AT_MOST = 600
_EARLIER_AT_MOST = 50
_KEEP = r"(?:always )?(?:remember|memori[sz]e|(?:do not|never) forget|(?:keep|bear)(?= .*in mind))"
# These open a message. Later in one, "Don't forget the gym" is a part of some other request.
_KEEP_THIS = re.compile(rf"(?:{_KEEP}|note(?= that)) (?!(?:wh\w+|how|if|(?:the|that) time)\b)")
_DROP_THIS = re.compile(r"forget |(?:delete|erase|remove) .*\byou (?:know|remember)")
_KEEP_THAT = re.compile(rf"{_KEEP} (?:it|that|this)(?: in mind)?$")
# "Can you remember that cafe?" is a question. "Can you remember that Ana is vegan?" is not.
_STATES_A_FACT = re.compile(r"memori|remember (?:this$|(?:that )?(?:i|we) |that .*\b(?:is|are)\b)")
_MEMORY = r"(?:my )?(?:long-term )?memory"
_KEPT = re.compile(
    r"\bi (?:(?:now|do|also|will always) |am (?:now )?)?remember(?:ing)?(?= \w)|"
    rf"\b(?:is|i have(?: got)? \w+) (?:(?:now|safe|safely|saved|stored) )*in {_MEMORY}"
)
_DROPPED = re.compile(
    r"\bi (?:no longer (?:remember|know)|do not (?:remember|know)(?= .*\bany ?more\b))|"
    rf"\bis (?:no longer in|(?:now )?(?:gone from|out of)) {_MEMORY}"
)
_ADDS_NOTHING = frozenset(stems(words("now got always anymore more preference fact")))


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
        told = self._told_to_drop() if dropped else self._told_to_keep()
        said = _matter(f"{text[: report.start()]} {text[report.end() :]}")
        return told is not None and said <= told and not self._is_so(said or told, dropped)

    def _told_to_keep(self) -> frozenset[str] | None:
        if "remember" in self._request.kinds and not self._request.asks:  # A yes to an offer.
            return _matter(self._evidence.previous_reply[-_READ_AT_MOST:])
        clauses = self._clauses()
        orders = [bare_order(each.text) for each in clauses if _is_order(each)]
        opens = bool(orders) and _is_order(clauses[0]) and _KEEP_THIS.match(orders[0])
        return self._told() if opens or any(map(_KEEP_THAT.match, orders)) else None

    def _told_to_drop(self) -> frozenset[str] | None:
        opens = any(_DROP_THIS.match(bare_order(each.text)) for each in self._clauses()[:1])
        return self._told() if opens else None

    def _told(self) -> frozenset[str]:
        return _matter(self._evidence.request[:_READ_AT_MOST])

    def _clauses(self) -> list[Clause]:
        """Without greetings."""
        clauses = clauses_of(plain(self._evidence.request[:_READ_AT_MOST]))
        return [each for each in clauses if _matter(each.text) - {"iriis"}]

    def _is_so(self, matter: frozenset[str], dropped: bool) -> bool:
        """A call changed memory in this turn, showed this to be known, or did the same before."""
        done = [each for each in self._evidence.actions if each.status == "succeeded"]
        if any(each.writes and deed_of(each).is_memory for each in done):
            return True
        past = map(deed_of, self._evidence.earlier[-_EARLIER_AT_MOST:])
        earlier = [deed for deed in past if deed.is_memory]
        if dropped:
            return any("delete" in deed.kinds for deed in earlier)
        known = [each.result for each in done if not each.writes]
        known += [str(value) for deed in earlier for value in deed.action.arguments.values()]
        return any(matter & _matter(text[:_READ_AT_MOST]) for text in known)


def _is_order(clause: Clause) -> bool:
    order = bare_order(clause.text)
    return not clause.asks or (order != clause.text and bool(_STATES_A_FACT.match(order)))


def _matter(text: str) -> frozenset[str]:
    return frozenset(stems(telling(words(text)))) - _ADDS_NOTHING
