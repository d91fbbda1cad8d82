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
_REWORDED = [
    (re.compile(pattern, re.I), plain)
    for pattern, plain in {
        r"\bwon['’]t\b|n['’]t\b|\b(?:no longer|no more|never|no|dont|doesnt)\b": f" {NOT} ",
        r"\bcannot\b": f"can {NOT}",
        r"\b(?:hate|dislike)[sd]?\b": f"{NOT} like",
        r"\b(?:love[sd]?|enjoy(?:s|ed)?|adores?)\b": "like",
        r"\bfavorite": "favourite",
        r"\bgoes\b": "go",
        r"\bthese days\b|\bfrom now on\b|\bo['’]clock\b|(?<=\d):00\b": "",
        r"(?<=\d) ?([ap])\.?m\b": r" \1meridiem",
    }.items()
]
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
        |\b(?:favou?rite(?:\ \w+){{1,2}}|birthday|address|email|phone(?:\ number)?|job)\ is)\ .+
    """,
    re.I | re.X,
)
_NAME = re.compile(r"(?<=[\w,] )[A-Z][^\W\d_]+")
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
    """Statements with one `slot` differ at most in a value, or in being denied."""

    terms: tuple[str, ...]
    slot: str

    def repeats(self, old: "Wording") -> bool:
        """It says nothing that the old one does not."""
        return self.terms == old.terms or self._is_most_of(old)

    def corrects(self, old: "Wording") -> bool:
        if self.repeats(old):
            return False
        # The same words in another order may say the same or the opposite. Either way, newer wins.
        reordered = sorted(self.terms) == sorted(old.terms)
        return reordered or self.slot == old.slot or old._is_most_of(self)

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
    said = tuple(terms(text)) or (text.casefold(),)
    frame = _VALUE.sub(lambda value: f"{value[value.lastindex or 0]} {_BLANK} ", _plain(text))
    slot = [term for term in terms(frame) if term != NOT]
    # With no subject left, as in "It is 7", there is no telling what a value belongs to.
    return Wording(said, " ".join(slot if set(slot) - {_BLANK} else said))
