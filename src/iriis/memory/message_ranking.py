"""Orders past messages by words, meaning, the turns around them and the time that was asked for.

The weights were fitted on two of the conversations that `benchmarks/recall.py` reads.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from iriis.core.words import stems, words
from iriis.memory.periods import NamedTime
from iriis.store.search_messages import PAUSE, Hit, Neighbour

_MEANING = 2.0
_LEAST_LIKENESS = 0.15
# What a match lends to the messages at each distance, since an answer seldom repeats its question.
_LENT = {-2: 0.25, -1: 0.3, 1: 0.35, 2: 0.38}
_LENT_TO_AN_ANSWER = 0.6
_LENT_TO_ITS_SITTING = 0.28
# A match lends only what it has over the one in this place.
_ORDINARY_PLACE = 200
_LENGTH = 0.08
_LONG_ENOUGH = 300
_ASKS = -0.2
_OF_ONESELF = 0.12
_SAYS_WHEN = 0.5
_FIRM_TIME = 2.2
_LOOSE_TIME = 0.15
# Things are often told some days after they happen.
_AFTERMATH = timedelta(days=7)
_CROSS_ENCODER = 0.13
_RESERVED_EVERY = 4

_FIRST_PERSON = re.compile(r"\b(?:i|me|my|we|our)\b", re.I)
_ASKS_WHEN = re.compile(r"(?:when|what (?:day|date|time|month|year)|how long ago)\b", re.I)
_TIME_WORD = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|last|next|ago|just|recently|week(?:end)?|month|year"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b",
    re.I,
)

# Words that ask what was said, and not what it was about.
_ASKING = frozenset(
    stems(
        words(
            """
            a about again agree all an and any anything are ask at back been by can chat come
            conclude conversation could cover decide decision did discuss discussion do everything
            find for from go had happen has have how i in is it me mention message my of on our over
            please recap remember remind s said say settle show speak spoke summarise summarize
            summary talk tell that the there thing to told topic up us was we went were what when
            which with write wrote you your
            """
        )
    )
)


@dataclass(frozen=True)
class Scored:
    message: int
    # Which of its passages matched best.
    part: int
    created: datetime
    score: float


def matches(worded: Sequence[Hit], meant: Sequence[Hit], timed: Sequence[Hit]) -> list[Scored]:
    """Each message by its own best passage, best first."""
    best = max((hit.score for hit in worded), default=0) or 1
    shared = {hit.passage: hit.score / best for hit in worded}
    likeness = {hit.passage: hit.score for hit in meant}
    closest = max(likeness.values(), default=0)
    found: dict[int, Scored] = {}
    for hit in (*worded, *(hit for hit in meant if hit.score >= _LEAST_LIKENESS), *timed):
        by_words = shared.get(hit.passage, 0)
        # A passage that has no vector yet must not lose by that.
        score = by_words + _MEANING * likeness.get(hit.passage, by_words * closest)
        if hit.message not in found or score > found[hit.message].score:
            found[hit.message] = Scored(hit.message, hit.part, hit.created, score)
    return _best_first(found.values())


def with_context(query: str, own: Sequence[Scored], around: Sequence[Neighbour]) -> list[Scored]:
    """The messages of `around`, each with what the matches beside it lend."""
    known = {each.message: each for each in own}
    ordinary = own[_ORDINARY_PLACE].score if len(own) > _ORDINARY_PLACE else 0
    asks = {each.id: each.asks for each in around}
    lent: defaultdict[int, float] = defaultdict(float)
    for each in around:
        answers = each.distance == 1 and asks.get(each.of, False)
        share = _LENT.get(each.distance, 0) + _LENT_TO_AN_ANSWER * answers
        lent[each.id] += share * max(known[each.of].score - ordinary, 0)

    def scored(each: Neighbour) -> Scored:
        match = known.get(each.id) or Scored(each.id, 0, each.created, ordinary)
        sitting = (other for other in own if abs(other.created - each.created) <= PAUSE)
        topical = max(next(sitting, match).score - ordinary, 0)
        context = lent[each.id] + _LENT_TO_ITS_SITTING * topical
        return replace(match, score=match.score + context + _promise(query, each))

    return _best_first(map(scored, {each.id: each for each in around}.values()))


def _promise(query: str, message: Neighbour) -> float:
    """People look for what was told, more than for questions and short remarks."""
    text = message.opening
    return (
        _LENGTH * math.log(min(len(text), _LONG_ENOUGH))
        + _ASKS * message.asks
        + _OF_ONESELF * math.log1p(len(_FIRST_PERSON.findall(text)))
        + _SAYS_WHEN * bool(_ASKS_WHEN.match(query) and _TIME_WORD.search(text))
    )


def reranked(found: Sequence[Scored], verdicts: Mapping[int, float]) -> list[Scored]:
    """The cross-encoder sees no context, so its verdicts join the scores and do not replace them.

    Measured from the worst, they keep those that it read above those that it did not.
    """
    worst = min(verdicts.values(), default=0)
    return [
        replace(
            each, score=each.score + _CROSS_ENCODER * (verdicts.get(each.message, worst) - worst)
        )
        for each in found
    ]


def in_order(found: Iterable[Scored], named: NamedTime | None) -> list[Scored]:
    """Best first, with regard to the time that the query named."""
    if named is None:
        return _best_first(found)
    period = named.period

    def bonus(each: Scored) -> float:
        if each.created in period:
            return _FIRM_TIME if named.firm else _LOOSE_TIME
        soon_after = period.end <= each.created < period.end + _AFTERMATH
        return _FIRM_TIME / 2 if named.firm and soon_after else 0

    timeless = _best_first(found)
    ranked = sorted(timeless, key=lambda each: each.score + bonus(each), reverse=True)
    if not named.firm:
        return ranked
    if _ASKING.issuperset(stems(words(named.rest))):
        return sorted(ranked, key=lambda each: each.created not in period)
    # “The dentist on Monday” may be said on Monday or of it, so each reading keeps some places.
    inside = [each for each in ranked if each.created in period]
    places = {each.message: float(place) for place, each in enumerate(ranked)}
    for first, reserved in ((1, timeless), (2, inside)):
        for number, each in enumerate(reserved):
            places[each.message] = min(places[each.message], first + number * _RESERVED_EVERY - 0.5)
    return sorted(ranked, key=lambda each: places[each.message])


def _best_first(found: Iterable[Scored]) -> list[Scored]:
    return sorted(found, key=lambda each: (each.score, each.created, each.message), reverse=True)
