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
        (?:what|who|where|which|why|how|when)\b(?=(?!\ (?:i|we|my)\b)[^,]*$|.*\?)
      | (?:do|does|did|am|is|are|was|were|have|has)\ (?:i|my|we|you|it|there|that|the)\b
      | (?:tell|show|remind)\ me\ (?!to\b|at\b|in\b|on\b|tomorrow) | (?:list|recall|describe)\b)
    """,
    re.I | re.X,
)
_REQUEST = re.compile(r"(?i)\b(?:can|could|would|will) you\b|\bplease\b|, ")
# What a question tells in passing.
_ASIDE = re.compile(
    r"""(?:[,;:—–]|\b(?:since|because|as|given(?:\ that)?|now\ that
        |did\ i\ (?:tell\ you|mention)(?:\ that)?|did\ you\ know(?:\ that)?))
    \ ?((?:i|im|we|my)\b.*)""",
    re.I | re.X,
)
_WHETHER = re.compile(r"(?i)\W*(?:do|does|did|am|is|are|was|were|have|has|should) (?:i|we|my)\b")
_INTRODUCES = re.compile(r"\b(?:for|with|to) my [\w-]+ [\w-]+|\b[Mm]y [a-z]+ [A-Z]\w+")
_YES = re.compile(r"(?i)\W*(?:yes|yeah|yep|yup|correct|exactly|that['’]s right)\b")
_CHANGE = re.compile(
    r"""(?ix)\b(?:now|any\ ?more|no|not|never|instead|actually|new|just|only|these\ days|from
    |went|became|got|left|sold|quit|gave|(?:start|stopp|mov|chang|switch|swapp)(?:ed|ing))\b|n['’]t"""
)
_DATES = frozenset(terms(" ".join([*calendar.month_name, *calendar.day_name, "Iriis"])))
_NAMING = frozenset(terms("called"))
# A model frames any fact with these, so they show nothing either way.
_FRAMING = _NAMING | frozenset(terms("like prefer want usually"))
_SHORTEST_ROOT = 4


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
        agreed = _SENTENCE.findall(self.question)[-1:] if _YES.match(self.message) else []
        return _terms([*self._statements, *(each for each in agreed if each.endswith("?"))])

    @cached_property
    def _statements(self) -> list[str]:
        sentences = [each.strip() for each in _SENTENCE.findall(self.message)]
        return [told for s in sentences for told in (_ASIDE.findall(s) if _asks(s) else [s])]

    def quotes(self, text: str) -> bool:
        """The owner stated these words together, so no outside text can have arranged them."""
        wanted = [term for term in terms(text) if term not in _NAMING]
        own, span = set(wanted), len(wanted) + len(wanted) // 3
        # Only a long text may run on over the end of a sentence. Two words do that by chance.
        told = [" ".join(self._statements)] if len(wanted) > 3 else self._statements
        for statement in [*told, *_INTRODUCES.findall(self.message)]:
            said = [term for term in terms(statement) if term not in _NAMING]
            for start in (place for place, term in enumerate(said) if term in own):
                denied = NOT in said[max(0, start - 1) : start + span]
                if own <= set(said[start : start + span]) and denied == (NOT in own):
                    return True
        return False

    def _says_all_of(self, text: str) -> bool:
        own = set(terms(text)) - _NAMING
        # A question may introduce someone: "What would my brother Tom like?"
        open_ended = " ".join(s for s in _SENTENCE.findall(self.message) if not _WHETHER.match(s))
        introduced = own <= set(terms(open_ended)) and own & names(open_ended)
        return bool(own and (own <= self.stated or introduced or self.quotes(text)))

    def bears_out(self, text: str, old: Item | None = None) -> bool:
        """Enough of what is new in it was stated. `old` is the item that it would replace."""
        if self._says_all_of(text):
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
        new = new - _FRAMING or new
        heard = sum(map(self._has_root_of, new))
        return bool(new) and heard >= len(new) * (1 / 2 if borrows else 1 / 3)

    def _has_root_of(self, term: str) -> bool:
        """The stemmer keeps "teach" and "teacher" apart."""
        return term in self.stated or any(
            min(len(term), len(each)) >= _SHORTEST_ROOT
            and (term.startswith(each) or each.startswith(term))
            for each in self.stated
        )

    def changes(self, old: Item, text: str) -> bool:
        """Whether this can be its new version. A model may name the wrong item, or shorten it."""
        given, base = set(terms(text)), set(terms(old.text))
        if _CHANGE.search(self.message):
            return True
        return bool((base - given) & self.stated if given < base else base & (given | self.stated))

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
