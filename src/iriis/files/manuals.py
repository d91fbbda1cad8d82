"""Cuts a manual into passages, and finds the ones that bear on a question."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from iriis.core.text import shorten
from iriis.files.passages import cut, from_best_sentence
from iriis.store import manuals
from iriis.store.database import Db
from iriis.store.manuals import ManualPassage

# How a question is put, whatever it is about.
_FILLER = """
    could would please hi hello hey thanks ok okay yes need want like help mean say said tell show
    see look read know think get go right next thing something anything much many time today manual
    m d ll re ve
"""
_LONGEST_QUERY = 2_000
_MOST_TERMS = 24
_CANDIDATES = 24
# A match this far behind the best is chance.
_WEAKEST_MATCH = 0.4
_HEADING = re.compile(r"^## +(.*)\n?", re.MULTILINE)
_CODE = re.compile(r"[a-z]+\d\w*")
_IDEOGRAPH = re.compile(r"[\u0e00-\u0eff\u3041-\u30fc\u3400-\u9fff\uac00-\ud7a3]")
_BLANK_PAGE = "[No text was found.]"


@dataclass(frozen=True)
class Excerpt:
    file: int
    text: str


def passages_of(text: str) -> Iterator[tuple[str, str]]:
    """Each with its page or heading. None runs over into the next page."""
    parts = ["", *_HEADING.split(text)]
    for place, section in zip(parts[::2], parts[1::2], strict=True):
        for passage in cut(section):
            if (words := passage.text.strip()) and words != _BLANK_PAGE:
                yield shorten(place.strip(), 200), words


async def search(db: Db, query: str, count: int, characters: int) -> list[Excerpt]:
    """The best first. The work is bounded by the query, not by the size of the manuals."""
    terms, total = await manuals.terms_of(db, query[:_LONGEST_QUERY], _FILLER)
    # In a script without spaces, single characters match by chance and their pairs do not.
    terms = ([each for each in terms if not _IDEOGRAPH.fullmatch(each)] or terms)[:_MOST_TERMS]
    if not (terms and total):
        return []

    def rarity(hits: list[int]) -> float:
        is_common = len(hits) >= manuals.MOST_HITS
        return math.log(1 + total / (max(len(hits), total / 4) if is_common else len(hits)))

    found = await manuals.having(db, [[term] for term in terms])
    weights = {term: rarity(hits) for term, hits in zip(terms, found, strict=True) if hits}
    if any(len(hits) >= manuals.MOST_HITS for hits in found) and len(weights) > 1:
        # Common words may be rare together.
        found += await manuals.having(db, [*{*pairwise(weights), tuple(weights)}])
    likely: dict[int, float] = {}
    for hits in filter(None, found):
        weight = rarity(hits)
        for id in hits:
            likely[id] = likely.get(id, 0) + weight
    ids = sorted(likely, key=lambda id: -likely[id])[:_CANDIDATES]
    scored = [(_score(each, weights, len(terms)), each) for each in await manuals.passages(db, ids)]
    scored.sort(key=lambda pair: -pair[0])
    best = {each.text: each for score, each in scored if score > scored[0][0] * _WEAKEST_MATCH}
    return [_excerpt(each, " ".join(weights), characters) for each in [*best.values()][:count]]


def _score(passage: ManualPassage, weights: dict[str, float], asked: int) -> float:
    """0 if it has no bearing: one shared word is chance, unless it is a code or all there is."""
    counts = Counter(term for term in passage.terms if term in weights)
    enough = min(asked, 2 if asked <= 6 else 3)
    if len(counts) < enough and not any(map(_CODE.fullmatch, counts)):
        return 0
    phrases = set(pairwise(weights)).intersection(pairwise(passage.terms))
    return sum(weights[term] * count / (count + 0.3) for term, count in counts.items()) + sum(
        min(weights[a], weights[b]) / 2 for a, b in phrases
    )


def _excerpt(passage: ManualPassage, terms: str, characters: int) -> Excerpt:
    place = re.sub(r"^Page (?=\d+$)", "page ", passage.place)
    label = ", ".join(shorten(each, 50) for each in (passage.name, place) if each)
    text = passage.text
    if len(label) + 2 + len(text) > characters:
        text = from_best_sentence(text, terms)
    return Excerpt(passage.file, shorten(f"{label}: {' '.join(text.split())}", characters))
