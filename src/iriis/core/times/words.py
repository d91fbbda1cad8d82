"""Brings the many spellings of a time to one, so that the grammar can be small."""

import re
import unicodedata

from iriis.core.times.errors import WhenError

LONGEST = 200

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
MONTH = f"(?:{'|'.join(MONTHS)})"


def _numbered(names: str, first: int, step: int = 1) -> dict[str, int]:
    return {name: first + place * step for place, name in enumerate(names.split())}


_NUMBERS = _numbered(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    " fifteen sixteen seventeen eighteen nineteen",
    0,
)
_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
_ORDINALS = _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
    " fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    1,
) | {"thirtieth": 30}

_SPELLINGS = {
    "second": "s sec secs seconds",
    "minute": "min mins minutes",
    "hour": "hr hrs hours",
    "day": "d days",
    "week": "w wk wks weeks",
    "fortnight": "fortnights",
    "month": "months",
    "year": "y yr yrs years",
    "tomorrow": "tmr tmrw tomorow tommorow tommorrow",
    "tonight": "tonite",
    "night": "nite",
    "noon": "midday noonish",
    "tuesday": "tues",
    "wednesday": "weds",
    "thursday": "thur thurs",
    "september": "sept",
    "around": "about approximately approx roughly circa",
    "to": "til till",
    "a": "an",
    "every": "each",
}
_USUAL = {name[:3]: name for name in WEEKDAYS + MONTHS} | {
    other: word for word, others in _SPELLINGS.items() for other in others.split()
}

_REWRITES = [
    (re.compile(pattern), usual)
    for pattern, usual in (
        (r"(?<![a-z])([ap])(?: ?\. ?| )m\b\.?", r"\1m"),
        (r"(?<=\d) ?½", ".5"),
        ("½", "half "),
        (r"\bo ?['’]? ?clock\b", " oclock"),
        (r"\bmid[- ](day|night)\b", r"mid\1"),
        (r"@", " at "),
        (r" ['’]([0-6]\d)\b", r" 20\1"),
        ("’", "'"),
        (r"(?<=\d)(?:st|nd|rd|th)\b", "º"),
        (r"(?<=\d)([ap])\b", r"\1m"),
        (r"(?<=\d)t(?=\d\d:)", " "),
        (r"(?<=[a-z)])[-/](?=\w)|(?<=[\dº])[-/](?=[a-z])| [-–—] ", " "),
        (r"[,!?()]|(?<!\d)\.(?!\d)|(?<=[a-z])\.|\.(?!\d)", " "),
        (r"(?<=\d)(?=[a-z])|(?<=[a-z])(?=\d)", " "),
        (r"\b(?:ish|sharp|exactly|precisely|on the dot|right(?= at))\b", " "),
    )
]
# "Two thousand five pm" is left to be refused.
_LARGE = re.compile(r"\b(a|[1-9]) (hundred|thousand)(?: (?:and )?([0-9]{1,2}))?(?= |$)(?! [ap]m)")


def tidy(text: str) -> str:
    """Every reading starts here, so no pattern ever sees a long text."""
    if len(text) > LONGEST:
        raise WhenError("That is too long for a time. Give only the time, as in “tomorrow 7am”.")
    # The compatibility forms are left alone: they would make "1½" into "11⁄2".
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def plain(text: str) -> str:
    """Whole names, singular units and digits. Every ordinal ends in "th", even "1th"."""
    text = tidy(text)
    for pattern, usual in _REWRITES:
        text = pattern.sub(usual, text)
    words: list[str] = []
    before = ""
    for word in text.replace("º", "th").split():
        is_unit = word == "second" and (before in ("a", "one", "every") or before.isdigit())
        ordinal = None if is_unit else _ORDINALS.get(word)
        number = ordinal or _NUMBERS.get(word, _TENS.get(word))
        ending = "th" if ordinal else ""
        if number is None:
            words.append(_USUAL.get(word, word))
        elif before in _TENS and 0 < number < 10:
            words[-1] = f"{_TENS[before] + number}{ending}"
        elif before in ("oh", "o") and number < 10:
            words[-1] = f"0{number}{ending}"
        else:
            words.append(f"{number}{ending}")
        before = word
    return _LARGE.sub(_multiplied, " ".join(words))


def _multiplied(found: re.Match[str]) -> str:
    size = 100 if found[2] == "hundred" else 1000
    return str(int(found[1].replace("a", "1")) * size + int(found[3] or 0))


def match(pattern: str, text: str) -> re.Match[str] | None:
    """The whole text, as no word may be left over."""
    return re.fullmatch(pattern, text, re.ASCII)
