"""Names the unit of a scale from the words on its face."""

import re

from iriis.vision.dials.numbers import Word
from iriis.vision.dials.scales import Run

# What one of each is worth in the first of its kind.
_SIZES = (
    {"kPa": 1, "Pa": 0.001, "hPa": 0.1, "mbar": 0.1, "MPa": 1000, "bar": 100, "psi": 6.895}
    | {"kg/cm²": 98.07, "mmHg": 0.1333, "inHg": 3.386},
    {"km/h": 1, "mph": 1.609, "knots": 1.852},
    {"kg": 1, "g": 0.001, "lb": 0.4536, "oz": 0.02835},
    {"°C": 1, "°F": 5 / 9},
)
_OTHERS = ("rpm", "V", "mV", "kV", "A", "mA", "µA", "Hz", "W", "kW", "dB", "%")


def _key(text: str) -> str:
    return re.sub(r"[\s().²2]", "", text).casefold()


_SPELLINGS = {_key(unit): unit for units in (*_SIZES, _OTHERS) for unit in units} | {
    "lb/in": "psi",
    "kgf/cm": "kg/cm²",
    "℃": "°C",
    "℉": "°F",
    "volts": "V",
    "amperes": "A",
}


def unit_of(run: Run, runs: list[Run], words: list[Word]) -> str:
    """Empty if in doubt. Of two scales, the ratio of their numbers tells which is which."""
    units = {_SPELLINGS.get(_key(word.text), "") for word in words if word.confidence > 0.85} - {""}
    if len(units) > 1:
        units = {unit for unit in units if len(unit) > 1}
    others = [other for other in runs if other is not run and other.score > 1.8]
    if not others:
        return units.pop() if len(units) == 1 else ""
    ratio = _slope(others[0]) / _slope(run)
    pairs = [
        (abs(sizes[own] / sizes[other] / ratio - 1), len({own, other} & units), own)
        for sizes in _SIZES
        for own in sizes
        for other in sizes
    ]
    fitting = [(named, own) for miss, named, own in pairs if miss < 0.08 and named]
    best = {own for named, own in fitting if named == max(fitting)[0]}
    return best.pop() if len(best) == 1 else ""


def _slope(run: Run) -> float:
    return (run.values[-1] - run.values[0]) / run.places[-1]
