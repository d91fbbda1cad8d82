"""What is worth a look or an alert in a stream of percepts. Times are in seconds."""

import math
from contextlib import suppress

from iriis.core.camera import Instrument, Source
from iriis.core.recent import Recent
from iriis.core.sight import Percept
from iriis.core.words import words
from iriis.looking.amounts import converted, on_a_dial

_STEADY_SECONDS = 2
_NOTICE_EVERY_SECONDS = 15
_MEASURE_EVERY_SECONDS = 10
_LEAST_WORDS = 3


class Noticing:
    """New writing: three words or more, mostly unseen, that have stayed for two seconds."""

    def __init__(self) -> None:
        self._seen: Recent[str, bool] = Recent(5000)
        self._candidate: set[str] = set()
        self._since = 0.0
        self._last = -math.inf

    def is_due(self, percept: Percept, now: float) -> bool:
        lines = [set(words(line.text)) for line in percept.lines]
        # By line, so that a note counts even when it is held up before a page of old text.
        fresh = set().union(*(line for line in lines if self._is_mostly_unseen(line)))
        # OCR misreads a word now and then, and the writing is still the same.
        if len(fresh & self._candidate) < 0.7 * len(fresh | self._candidate) or not self._candidate:
            self._candidate, self._since = fresh, now
        return (
            len(fresh) >= _LEAST_WORDS
            and now - self._since >= _STEADY_SECONDS
            and now - self._last >= _NOTICE_EVERY_SECONDS
        )

    def noticed(self, percept: Percept, now: float) -> None:
        for word in words(percept.text):
            self._seen.put(word, True)
        self._candidate, self._last = set(), now

    def _is_mostly_unseen(self, line: set[str]) -> bool:
        return sum(not self._seen.get(word) for word in line) > len(line) / 2


class Measuring:
    """Readings of the chosen instrument, once they have held still and are news."""

    def __init__(self) -> None:
        self._instrument: Instrument | None = None
        self._steady: tuple[float, float] | None = None
        self._kept: tuple[float, float] | None = None
        self._step: object = None

    def take(
        self, percept: Percept, instrument: Instrument, step: object, now: float
    ) -> tuple[float, Source, bool] | None:
        """The value, its source, and whether it has just left the range."""
        if (instrument, step) != (self._instrument, self._step):
            self._instrument, self._step, self._steady, self._kept = instrument, step, None, None
        if not (found := _reading(percept, instrument)):
            self._steady = None
            return None
        value, source, slack = found
        if not self._steady or abs(value - self._steady[0]) > slack:
            self._steady = (value, now)
        if now - self._steady[1] < _STEADY_SECONDS:
            return None
        was = instrument.allows(self._kept[0]) if self._kept else None
        has_left = instrument.allows(value) is False and was is not False
        # A needle that trembles on a limit comes back in only by more than its trembling.
        is_news = not self._kept or (
            abs(value - self._kept[0]) > slack and now - self._kept[1] >= _MEASURE_EVERY_SECONDS
        )
        if not (is_news or has_left):
            return None
        self._kept = (value, now)
        return value, source, has_left


def _reading(percept: Percept, instrument: Instrument) -> tuple[float, Source, float] | None:
    """With how far it may waver and still be the same."""
    if dial := percept.dial:
        unit = instrument.unit if dial.scale == instrument.scale else dial.unit
        if (value := converted(dial.value, unit, instrument.unit)) is not None:
            end = converted(dial.value + dial.scale.span, unit, instrument.unit) or 0
            return on_a_dial(value, abs(end - value)), "dial", 0.02 * abs(end - value)
    if percept.digits:
        with suppress(ValueError):  # A clock's.
            value = float(percept.digits.text)
            return value, "digits", 0.01 * abs(value)
    return None
