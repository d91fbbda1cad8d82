"""Matching by words: stems, phrases and BM25."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from iriis.core.words import stems, telling, words

_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
# The BM25 score that counts as half a match.
_HALF = 10


def spaced(name: str) -> str:
    """`getHTTPStatus` and `get_http_status` as three words."""
    return " ".join(words(_HUMP.sub(" ", name)))


def terms(text: str) -> list[str]:
    """The stems of the words that say something. `GitHub` gives `github`, `git` and `hub`."""
    parts = [spaced(word) for word in _WORD.findall(text) if _HUMP.search(word)]
    return stems(telling(words(" ".join([text, *parts]))))


def phrase(text: str) -> str:
    """A form in which `in` finds one run of whole words in another, whatever their endings."""
    return f" {' '.join(stems(words(text)))} "


class WordIndex:
    def __init__(self, documents: Sequence[str]) -> None:
        counts = [Counter(terms(document)) for document in documents]
        usual = max(1, sum(each.total() for each in counts)) / max(1, len(counts))
        holders = Counter(term for each in counts for term in each)
        self._size = len(counts)
        self._weights: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for place, each in enumerate(counts):
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * each.total() / usual)
            for term, count in each.items():
                rarity = math.log((self._size + 1) / (holders[term] + 0.5))
                weight = rarity * count * (_SATURATION + 1) / (count + damping)
                self._weights[term].append((place, weight))

    def scores(self, query: Sequence[str]) -> list[float]:
        """For each document, from 0 (none of these terms) towards 1."""
        totals = [0.0] * self._size
        for term in dict.fromkeys(query):
            for place, weight in self._weights.get(term, ()):
                totals[place] += weight
        return [total / (total + _HALF) for total in totals]
