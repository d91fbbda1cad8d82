"""Readings in words, and in one another's units."""

import re

from iriis.core.camera import Instrument, Measurement

# For each unit: its quantity, and the factor and the offset that bring it to that one's base.
_UNITS = {
    name: (quantity, factor, offset)
    for quantity, names, factor, offset in (
        ("pressure", "kpa kilopascal", 1, 0),
        ("pressure", "mpa megapascal", 1000, 0),
        ("pressure", "bar", 100, 0),
        ("pressure", "mbar millibar hpa hectopascal", 0.1, 0),
        ("pressure", "psi psig lb/in2", 6.894757, 0),
        ("pressure", "kg/cm2 kgf/cm2", 98.0665, 0),
        ("pressure", "mmhg", 0.133322, 0),
        ("pressure", "inhg", 3.386389, 0),
        ("temperature", "c celsius", 1, 0),
        ("temperature", "f fahrenheit", 5 / 9, -160 / 9),
        ("speed", "km/h kmh kph", 1, 0),
        ("speed", "mph", 1.609344, 0),
        ("voltage", "v volt", 1, 0),
        ("voltage", "mv millivolt", 0.001, 0),
        ("current", "a amp ampere", 1, 0),
        ("current", "ma milliamp", 0.001, 0),
    )
    for name in names.split()
}


def converted(value: float, unit: str, wanted: str) -> float | None:
    """None if the two are known to measure different things. An unknown unit may be any."""
    given, target = _known(unit), _known(wanted)
    if not (given and target):
        return value
    if given[0] != target[0]:
        return None
    return value if given == target else (value * given[1] + given[2] - target[2]) / target[1]


def _known(unit: str) -> tuple[str, float, float] | None:
    name = re.sub(r"degrees?|deg|[°º\s.]", "", unit.casefold()).replace("²", "2")
    return _UNITS.get(name) or _UNITS.get(name.removesuffix("s"))


def amount(value: float, unit: str) -> str:
    return f"{round(value, 6):.10g} {unit}".strip()


def on_a_dial(value: float, span: float) -> float:
    """To the digits that a needle can show: about a part in a thousand of its span."""
    return round(value, 2 - int(f"{span:e}".partition("e")[2]))


def range_of(instrument: Instrument) -> str:
    low, high, unit = instrument.low, instrument.high, instrument.unit
    if low is not None and high is not None:
        return f"from {amount(low, '')} to {amount(high, unit)}"
    if low is not None:
        return f"at least {amount(low, unit)}"
    return "" if high is None else f"at most {amount(high, unit)}"


def out_of_range(reading: Measurement, instrument: Instrument) -> str:
    value = amount(reading.value, reading.unit)
    return f"{instrument.name} reads {value}, and should be {range_of(instrument)}."
