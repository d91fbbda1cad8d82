"""Orders items by their words and meaning. Recency and importance only settle close calls."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from iriis.store.search_items import Candidate

# Unrelated sentences seldom come this close.
_LEAST_LIKENESS = 0.2
_MEANING = 2.0
_RECENCY = 0.06
_IMPORTANCE = 0.06
_HALF_LIFE = timedelta(days=30)


def rank_items(
    candidates: Iterable[Candidate], words: Mapping[int, float], now: datetime
) -> list[Candidate]:
    """Those that share a word with the query or lie near it, best first."""
    bearing = [
        each for each in candidates if each.id in words or (each.likeness or 0) >= _LEAST_LIKENESS
    ]
    best = max((words.get(each.id, 0) for each in bearing), default=0) or 1
    closest = max((each.likeness or 0 for each in bearing), default=0)

    def score(item: Candidate) -> tuple[float, int]:
        shared = words.get(item.id, 0) / best
        # An item that was learned a moment ago has no vector yet, and must not lose by that.
        likeness = shared * closest if item.likeness is None else item.likeness
        recency = 0.5 ** max((now - item.last_used) / _HALF_LIFE, 0)
        ties = _RECENCY * recency + _IMPORTANCE * item.importance / 10
        return shared + _MEANING * likeness + ties, item.id

    return sorted(bearing, key=score, reverse=True)
