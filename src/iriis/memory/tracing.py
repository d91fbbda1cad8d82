"""Whether something that a model proposes to remember comes from the owner's own words.

A model that is shown memories hands them back reworded, and one that has read a page passes the
page's wishes off as the owner's. No prompt prevents either, so it is checked here.
"""

import calendar
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from iriis.core.mind import Item
from iriis.memory.wording import NOT, names, terms, wording_of

_SENTENCE = re.compile(r"(?:[^.!?？。\n]|\.(?=\S))+[.!?？。]*")
# These ask, and tell nothing. A request such as "Can you find a vet for my dog?" does tell.
_ASKS = re.compile(
    r"""\W*(?:(?:hey|hi|so|and|but|ok|okay|please|iriis|(?:can|could|would)\ you)\W+)*(?:
        (?:what|who|where|which|why|how|when)\b(?=[^,]*$|.*\?)
      | (?:do|does|did|am|is|are|was|were|have|has)\ (?:i|my|we|you|it|there|that|the)\b
      | (?:tell|show|remind)\ me\ (?!to\b|at\b|in\b|on\b|tomorrow) | (?:list|recall|describe)\b)
    """,
    re.I | re.X,
)
_REQUEST = re.compile(r"(?i)\b(?:can|could|would|will) you\b|\bplease\b|, ")
_DATES = frozenset(terms(" ".join([*calendar.month_name, *calendar.day_name, "Iriis"])))
_NAMING = frozenset(terms("named called"))


def _terms(texts: Iterable[str]) -> set[str]:
    return {term for text in texts for term in terms(text)}


@dataclass(frozen=True)
class Hearing:
    """`question` is what Iriis had just said, and `echoes` its reply and the tools' results."""

    message: str
    question: str = ""
    echoes: Sequence[str] = ()
    known: Sequence[Item] = ()

    @cached_property
    def said(self) -> set[str]:
        return set(terms(self.message))

    @cached_property
    def stated(self) -> set[str]:
        return _terms(each for each in _SENTENCE.findall(self.message) if not _asks(each.strip()))

    def says_all_of(self, text: str) -> bool:
        """Every word is the owner's, so nothing else can have put it there."""
        own = set(terms(text)) - _NAMING
        # A question may introduce someone: "What would my brother Tom like?"
        introduced = own <= self.said and own & names(self.message)
        return bool(own and (own <= self.stated or introduced))

    def bears_out(self, text: str, old: Item | None = None) -> bool:
        """Enough of what is new in it was stated. `old` is the item that it would replace."""
        if self.says_all_of(text):
            return True
        given, asked = set(terms(text)), set(terms(self.question))
        known = _terms(each.text for each in self.known)
        if names(text) - self.said - known - asked - _DATES:
            return False
        closest = old or max(self.known, key=lambda each: _overlap(given, each), default=None)
        base = set(terms(closest.text)) if closest else set()
        new = given - base - ((known | asked) - self.stated)
        if old or (closest and wording_of(text).corrects(wording_of(closest.text))):
            new = new or base - given  # It only takes something away.
        if given & base - self.said and not any(term.isdigit() for term in base - given):
            new = {term for term in new if not term.isdigit()}  # A stray number is no news.
        borrows = (given - self.said) & (known | _terms(self.echoes))
        return bool(new) and len(new & self.stated) >= len(new) * (1 / 2 if borrows else 1 / 3)

    def speaks_of(self, item: Item) -> bool:
        return bool(self.stated & set(terms(item.text)) - {NOT})


def drawn_from(text: str, items: Sequence[Item]) -> tuple[int, ...]:
    """The items that a conclusion may be quoting: those that it shares an uncommon word with."""
    given = set(terms(text)) - {NOT}
    sharing = [[each.id for each in items if term in wording_of(each.text).terms] for term in given]
    rare = [ids for ids in sharing if len(ids) <= max(3, len(items) // 10)]
    quoted = [each.id for each in items if _overlap(given, each) >= 2]
    return tuple(sorted({*quoted, *(id for ids in rare for id in ids)}))


def _asks(sentence: str) -> bool:
    is_question = sentence.endswith(("?", "？"))
    return bool(_ASKS.match(sentence)) or (is_question and not _REQUEST.search(sentence))


def _overlap(given: set[str], item: Item) -> int:
    return len(given.intersection(wording_of(item.text).terms))
