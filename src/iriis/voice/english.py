"""Writes out what espeak misreads in English: times, dates, money, units and short forms.

Plain numbers stay as digits, which it reads well. Hosted voices need none of this.
"""

import re
from collections.abc import Callable

_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# The unit, its plural, and its hundredths.
_CURRENCIES = {
    **dict.fromkeys(("$", "USD"), ("dollar", "dollars", "cents")),
    **dict.fromkeys(("€", "EUR"), ("euro", "euros", "cents")),
    **dict.fromkeys(("£", "GBP"), ("pound", "pounds", "pence")),
    **dict.fromkeys(("₹", "INR"), ("rupee", "rupees", "paise")),
    **dict.fromkeys(("¥", "JPY"), ("yen", "yen", "sen")),
}
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_UNITS = {
    short: unit
    for unit, *shorts in (
        *(("kilometers", "km"), ("meters", "m"), ("centimeters", "cm"), ("millimeters", "mm")),
        *(("miles", "mi"), ("feet", "ft"), ("ounces", "oz"), ("pounds", "lb", "lbs")),
        *(("kilometers per hour", "km/h"), ("miles per hour", "mph")),
        *(("kilograms", "kg"), ("grams", "g"), ("milligrams", "mg"), ("liters", "L")),
        *(("milliliters", "ml", "mL"), ("teaspoons", "tsp"), ("tablespoons", "tbsp")),
        *(("kilowatt hours", "kWh"), ("kilowatts", "kW"), ("kilobytes", "kB", "KB")),
        *(("megabytes", "MB"), ("gigabytes", "GB"), ("terabytes", "TB"), ("milliseconds", "ms")),
        *(("seconds", "sec"), ("minutes", "min", "mins"), ("hours", "h", "hr", "hrs")),
        *(("degrees Celsius", "°C"), ("degrees Fahrenheit", "°F")),
    )
    for short in shorts
}
_TITLES = {"Dr": "Doctor", "Mr": "Mister", "Mrs": "Missus", "Ms": "Miz", "Prof": "Professor"}
_FRACTIONS = {"1/2": "one half", "1/3": "one third", "1/4": "one quarter", "3/4": "three quarters"}

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_START = r"(?<![\w.,:/])"
_MONTH = rf"(?:{'|'.join(_MONTHS)})"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_CURRENCY = "|".join(map(re.escape, _CURRENCIES))
_SCALE = r"(?:(?P<scale>bn|[kKmMB]| (?:thousand|[mb]illion|trillion))\b)?"
_HALF_DAY = r"(?: ?(?P<half>[aApP])(?:[mM]\b|\.[mM]\b(?:\.(?= [a-z]|,))?))"


def _ordinal(day: str) -> str:
    number = int(day)
    ending = "th" if 11 <= number <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _time(found: re.Match[str]) -> str:
    hour, minute, half = int(found["hour"]), int(found["minute"]), found["half"]
    if not half and hour > 12:
        hour, half = hour - 12, "p"
    elif not half and hour == 0:
        hour, half = 12, "a"
    minutes = f" {minute}" if minute > 9 else f" oh {minute}" if minute else ""
    return f"{hour}{minutes}" + (f" {half.upper()}M" if half else "" if minute else " o'clock")


def _money(found: re.Match[str]) -> str:
    one, many, small = _CURRENCIES[found["currency"]]
    if scale := found["scale"]:
        return f"{found['amount']} {_SCALES.get(scale.lower(), scale.strip())} {many}"
    whole, _, part = found["amount"].partition(".")
    if len(part) > 2:
        return f"{found['amount']} {many}"
    cents, units = int(part.ljust(2, "0")), f"{whole} {one if whole == '1' else many}"
    if not cents:
        return units
    return f"{cents} {small}" if whole == "0" else f"{units} and {cents} {small}"


def _measure(found: re.Match[str]) -> str:
    unit = _UNITS[found[2]]
    if found[1] == "1":
        unit = re.sub(r"s\b", "", unit, count=1).replace("feet", "foot")
    return f"{found[1]} {unit} "


def _in_full(names: tuple[str, ...]) -> Callable[[re.Match[str]], str]:
    return lambda found: next(name for name in names if name.startswith(found[1]))


def _address(found: re.Match[str]) -> str:
    signs = {".": " dot ", "@": " at ", "_": " underscore ", "-": " dash ", "+": " plus "}
    return found[0].translate(str.maketrans(signs))


def _digits(found: re.Match[str]) -> str:
    return ", ".join(" ".join(group) for group in re.findall(r"\+?\d+", found[0]))


_SHORT_MONTH = r"(Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b"
_RULES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", _address),
    (r"(?<=-\d\d)T(\d\d:\d\d)(?::[\d.]*\d)?(Z?)", lambda m: f" at {m[1]}{m[2] and ' UTC'}"),
    (
        r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b",
        lambda m: f"{_MONTHS[int(m[2]) - 1]} {m[3]}, {m[1]}",
    ),
    (r"\+\d[\d -]{7,18}\d|(?:\(\d{3}\) |\b\d{3}-)\d{3}-\d{4}\b|\b\d{3}-(?!\d+00)\d{4}\b", _digits),
    (rf"\b{_SHORT_MONTH}\.?(?= \d)", _in_full(_MONTHS)),
    (rf"(?<=\d ){_SHORT_MONTH}", _in_full(_MONTHS)),
    (rf"\b(Mon|Tues?|Wed|Thu|Thurs?|Fri|Sat|Sun)\b\.?(?=,? (?:\d|{_MONTH}))", _in_full(_DAYS)),
    (
        r"(?<![\w-])([$€£]?\d[\d.,:]*(?: ?[apAP][mM])?)(?:-| ?– ?)(?=[$€£]?\d[\d.,:]*+(?!-))",
        r"\1 to ",
    ),
    (rf"\b({_MONTH}) ({_DAY})\b(?![:.,]\d)", lambda m: f"{m[1]} {_ordinal(m[2])}"),
    (rf"{_START}({_DAY}) ({_MONTH})\b", lambda m: f"the {_ordinal(m[1])} of {m[2]}"),
    (r"\b([Tt]he) the\b", r"\1"),
    (
        rf"\b((?:{_MONTH}(?: \d+\w\w)?,?|[Ii]n|[Ss]ince) )(1[1-9]|20)([1-9]\d)\b(?![.,]\d)",
        r"\1\2 \3",
    ),
    (rf"{_START}(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::00)?(?!:?\d){_HALF_DAY}?", _time),
    (rf"(?:\bUS)?(?P<currency>{_CURRENCY}) ?(?P<amount>{_NUMBER}){_SCALE}", _money),
    (rf"{_START}(?P<amount>{_NUMBER}){_SCALE} ?(?P<currency>{_CURRENCY})(?!\w)", _money),
    (r"(?<=\dh)(?=\d)", " "),
    (r"(?<=\dh )(\d+)m\b", r"\1 min"),
    (rf"{_START}({_NUMBER}) ?({'|'.join(sorted(_UNITS, key=len, reverse=True))})\b", _measure),
    (r" ?/(?=(?:hour|day|night|week|month|year|person)\b)", " per "),
    (rf"{_START}({'|'.join(_FRACTIONS)})(?![\d/])", lambda m: _FRACTIONS[m[1]]),
    (rf"\b({'|'.join(_TITLES)})\.(?= [A-Z])", lambda m: _TITLES[m[1]]),
    (r"[~≈] ?(?=\d)", "about "),
    (r"#(?=\d)", "number "),
    (r"< ?(?=\d)", " less than "),
    (r"> ?(?=\d)", " more than "),
    (r"\bvs\b\.?", "versus"),
    (r"\bIriis\b", "Iris"),
    (r"\s+", " "),
    (r" (?=[.,;:!?](?!\w))", ""),
]


def spelled_out(text: str) -> str:
    for pattern, replacement in _RULES:
        text = re.sub(pattern, replacement, text)
    return text.strip()
