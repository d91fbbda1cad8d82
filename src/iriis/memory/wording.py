"""Whether one statement repeats another, corrects it, or has nothing to do with it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from iriis.core.words import stems, words

NOT = "not"

# Far fewer than a search would drop: in a fact, "like", "before" and "7" are the point.
_LIGHT = frozenset(
    """
    a an the and or of to in on at by for with as is are was were be been being am do does did has
    have had i me my mine we our you your he she him his her they them their it its this that these
    those s m d ll re ve will would who which there so just really very quite also too much now
    currently actually still again instead anymore nowadays owner user please remember
    """.split()  # noqa: SIM905
)
_PLAIN: dict[str, str] = {
    r"\bwon['’]t\b|n['’]t\b|\b(?:no longer|no more|never|no|without|dont|doesnt)\b": f" {NOT} ",
    r"\bcannot\b": f"can {NOT}",
    r"\b(?:hate|dislike)[sd]?\b": f"{NOT} like",
    r"\b(?:love[sd]?|enjoy(?:s|ed)?|adores?)\b": "like",
    r"\bfavorite": "favourite",
    r"\bgoes\b": "go",
    r"(?<=\w )named\b": "called",
    r"\b(?:noon|midday)\b": "12",
    # These would be lost as punctuation, or as what is left of "I'd" and "it's".
    r"\bc\+\+": "cplusplus",
    r"\b([a-z]|ab)\+(?!\w)": r"\1plus",
    r"\b([a-z])#": r"\1sharp",
    r"(?<=vitamin )[ad]\b|(?<=[a-z] )(?-i:[ADMS])(?![\w'’])": r"letter\g<0>",
    r"\bthese days\b|\bfrom now on\b|\bo['’]clock\b|(?<=\d):00\b": "",
    r"(?<=\d) ?([ap])\.?m\b": r" \1meridiem",
}
_REWORDED = [(re.compile(pattern, re.I), plain) for pattern, plain in _PLAIN.items()]
_NUMBERS = "two three four five six seven eight nine ten eleven twelve"
_DIGITS = {word: str(value) for value, word in enumerate(_NUMBERS.split(), 2)}
_NUMBER = rf"[$€£]?(?:\d[\d.,:/-]*|(?:{_NUMBERS.replace(' ', '|')})\b)"
# Values of which only one holds at a time. A number after a noun, as in "room 12", is a name.
_VALUE = re.compile(
    rf"""
      \b(at|by|until|from|before|after|around|every
        |is|are|am|has|have|weighs?|takes?|costs?|earns?|pays?|wears?(?:\ size)?)\ {_NUMBER}
    | \b(lives?\ in|works?\ (?:at|for))\ (?-i:[A-Z]).*
    | (\bworks?\ as|^(?:my|(?:the\ )?(?:owner|user)['’]s)\ name\ is
        |\b(?:favou?rite(?:\ \w+){{1,2}}|birthday|address|email|phone(?:\ number)?|job
            |blood\ (?:type|group))\ is)\ .+
    """,
    re.I | re.X,
)
_NAME = re.compile(r"(?<=[\w,] )[A-Z][^\W\d_]+")
_FIGURE = re.compile(r"(?<!\d)\d+(?:[.:,]\d+)+|(?<!\S)[^\s@]+@\S+")
_FORMER = re.compile(
    rf"(?i)(?: instead of| rather than|, not| \((?:was|not))(?: at)? {_NUMBER}(?: ?[ap]m\b)?"
)
_MOVED = re.compile(r"(?i)\b(?:moved|changed) (?:from \S+ )?to(?= \d[\d:]*(?: ?[ap]m)?\W*$)")
_DETAILS = re.compile(r"(?i)(?:,| with| and| as| since| near| but) .*")
_PAST = re.compile(r"(?i)\b(?:was|were|had)\b")
_PRESENT = re.compile(r"(?i)\b(?:is|are|am|has|have)\b")
_BESIDES = re.compile(r"(?i)\b(?:also|as well)\b|\btoo\W*$")
_HALVES = frozenset(stems(["ameridiem", "pmeridiem"]))
# To leave out one of these is to say something else.
_HEDGES = frozenset(
    stems(
        """
        rarely seldom hardly sometimes stopped quit former formerly ex used want plan hope might
        considering almost except
        """.split()  # noqa: SIM905
    )
)
_BLANK = "0x0"
_ALIKE = 0.75


def terms(text: str) -> list[str]:
    """The stems that carry its sense, in order."""
    return stems([_DIGITS.get(word, word) for word in words(_plain(text)) if word not in _LIGHT])


def _plain(text: str) -> str:
    for pattern, plain in _REWORDED:
        text = pattern.sub(plain, text)
    return text


def names(text: str) -> set[str]:
    """The terms that are capitalised in mid-sentence."""
    return set(terms(" ".join(_NAME.findall(text))))


@dataclass(frozen=True)
class Wording:
    """Statements with one `slot` differ at most in a value, or in being denied.

    `head` is its terms up to the first added detail. `figures` are the values that make several
    terms, such as 7:30. `tense` is -1 for the past, 1 for the present, and 0 if it does not show.
    `besides` means that it says "also".
    """

    terms: tuple[str, ...]
    slot: str
    head: tuple[str, ...]
    figures: frozenset[str]
    tense: int
    besides: bool

    def repeats(self, old: "Wording") -> bool:
        """It says nothing that the old one does not."""
        if self.tense * old.tense < 0:
            return False
        if self.terms == old.terms:
            return True
        left_out = set(old.terms) - set(self.terms)
        cut = any(left_out & {*p} and {*p} & {*self.terms} for p in map(terms, old.figures))
        if cut or left_out & _HEDGES:
            return False
        # "Lives in Porto" is no news after "Lives in Porto with Ana".
        is_head = self.terms in (old.head, tuple(t for t in old.terms if t not in _HALVES))
        return self._is_most_of(old) or (self.slot == old.slot and is_head)

    def corrects(self, old: "Wording") -> bool:
        if self.repeats(old):
            return False
        # The same words in another order may say the same or the opposite. Either way, newer wins.
        if sorted(self.terms) == sorted(old.terms):
            return True
        return self._takes_slot_of(old) or old._is_most_of(self) or self._is_most_of(old)

    def _takes_slot_of(self, old: "Wording") -> bool:
        mine, its = set(self.terms), set(old.terms)
        if self.slot != old.slot or (mine & _HALVES and its & _HALVES and (mine ^ its) & _HALVES):
            return False
        if (NOT in mine) != (NOT in its):  # Not living in Berlin says nothing against Porto.
            return mine - {NOT} <= its or its - {NOT} <= mine
        return not self.besides or its <= mine

    def _is_most_of(self, other: "Wording") -> bool:
        rest = iter(other.terms)
        return (
            len(self.terms) > _ALIKE * len(other.terms)
            and self.terms[0] == other.terms[0]  # "Her sister is allergic…" is about someone else.
            and self.terms.count(NOT) == other.terms.count(NOT)
            and all(term in rest for term in self.terms)
        )


@lru_cache(maxsize=1024)
def wording_of(text: str) -> Wording:
    text = _MOVED.sub("at", _FORMER.sub("", text))
    said, plain = tuple(terms(text)) or (text.casefold(),), _plain(text)
    frame = _VALUE.sub(lambda value: f"{value[value.lastindex or 0]} {_BLANK} ", plain)
    slot = [term for term in terms(frame) if term != NOT and term not in _HALVES]
    return Wording(
        said,
        # With no subject left, as in "It is 7", there is no telling what a value belongs to.
        " ".join(slot if set(slot) - {_BLANK} else said),
        tuple(terms(_DETAILS.sub("", text))),
        frozenset(_FIGURE.findall(plain)),
        bool(_PRESENT.search(text)) - bool(_PAST.search(text)),
        bool(_BESIDES.search(text)),
    )
