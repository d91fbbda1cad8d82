"""Reads the time that a search names, such as “on Monday” or “back in July”, as a time gone by."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta


@dataclass(frozen=True)
class Period:
    """From `start` up to, but not including, `end`."""

    start: datetime
    end: datetime

    def __contains__(self, moment: datetime) -> bool:
        return self.start <= moment < self.end


@dataclass(frozen=True)
class NamedTime:
    """`firm` if the query asks about that time, and does not just name a thing after it."""

    period: Period
    firm: bool
    # The query without the words for the time.
    rest: str


_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {"sept": 9} | {
    form: number for number, name in enumerate(_MONTHS, 1) for form in (name, name[:3])
}
_NUMBERS = (
    *("one", "two", "three", "four", "five", "six", "seven"),
    *("eight", "nine", "ten", "eleven", "twelve"),
)
_COUNTS = {"a": 1, "an": 1} | {word: number for number, word in enumerate(_NUMBERS, 1)}
_VAGUE_COUNTS = {"couple": (2, 3), "couple of": (2, 3), "few": (2, 5), "several": (3, 7)}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_SOUTHERN_ZONES = re.compile(
    "Australia|Antarctica|Argentina|Auckland|Chatham|Santiago|Sao_Paulo|Montevideo|Asuncion"
    "|Johannesburg|Windhoek|Gaborone|Maputo|Harare"
)
_HOURS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 30)}
_UNITS = {
    "minute": relativedelta(minutes=1),
    "hour": relativedelta(hours=1),
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}

_WEEKDAY = f"(?P<weekday>{'|'.join(_WEEKDAYS)})"
_MONTH = f"(?P<month>{'|'.join(_MONTH_NUMBERS)})"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)[0-9]{2})"
_OF_YEAR = rf"(?:,? (?:of )?(?:{_YEAR}|(?P<whose>last|this) year))?"
_WHICH = "(?P<which>last|this past|this)"
_PART = f"(?: (?P<part>{'|'.join(_HOURS)}))?"
_COUNT = f"(?:a )?(?P<count>[0-9]{{1,3}}|{'|'.join([*_COUNTS, *_VAGUE_COUNTS])})"
_UNIT = f"(?P<unit>{'|'.join(_UNITS)})s?"
_LEAD = r"(?:(?:back )?(?P<lead>on|in|during|over|from|since|around|between|at) )?(?P<the>the )?"

_NOT_PAST = re.compile(r"\b(?:next|coming|every|each|until|till|by|for|due)(?: the)? $")
_BESIDE = re.compile(r"\b(?:before|after|about) $")
# What may follow a time without being a thing that is named after it.
_CLAUSE_GOES_ON = re.compile(
    r" ?(?:$|[,.?!;:)]|(?:about|and|or|at|to|with|when|what|that|i|we|you|regarding)\b)"
)
_NAMES = {"weekday", "weekend", "month", "season", "year", "day"}
_RANGE_JOINT = re.compile(" (?:and|to|through|until|-|–) ")

_Span = tuple[datetime, datetime]
_Words = dict[str, str]


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time())


def _day_span(day: date, words: _Words) -> _Span:
    start, end = _HOURS.get(words.get("part", ""), (0, 24))
    return _midnight(day) + timedelta(hours=start), _midnight(day) + timedelta(hours=end)


def _unit_span(unit: str, moment: datetime) -> _Span:
    """The calendar's day, week, month or year around a moment."""
    start = _midnight(moment)
    if unit in ("week", "fortnight"):
        start, unit = start - timedelta(days=start.weekday()), "week"
    elif unit != "day":
        start = start.replace(month=1 if unit == "year" else start.month, day=1)
    return start, start + _UNITS[unit]


def _latest(span_in: Callable[[int], _Span], words: _Words, now: datetime) -> _Span:
    """In the year that was named, or else the latest that has begun, or for “last”, ended."""
    if "year" in words or "whose" in words:
        return span_in(int(words.get("year", now.year - (words.get("whose") == "last"))))
    for year in range(now.year, now.year - 9, -1):
        with suppress(ValueError):  # 29 February
            start, end = span_in(year)
            if (end if words.get("which") == "last" else start) <= now:
                return start, end
    raise ValueError("no such date")


def _date(words: _Words, now: datetime) -> _Span:
    month, day = _MONTH_NUMBERS.get(words["month"]) or int(words["month"]), int(words["day"])
    return _latest(lambda year: _day_span(date(year, month, day), words), words, now)


def _day_of_month(words: _Words, now: datetime) -> _Span:
    days = (now - timedelta(days=back) for back in range(62))
    if day := next((each for each in days if each.day == int(words["day"])), None):
        return _day_span(day, words)
    raise ValueError("no such day")


def _months(first: int, count: int, words: _Words, now: datetime) -> _Span:
    def span_in(year: int) -> _Span:
        start = _midnight(date(year, first, 1))
        return start, start + relativedelta(months=count)

    return _latest(span_in, words, now)


def _month(words: _Words, now: datetime) -> _Span:
    return _months(_MONTH_NUMBERS[words["month"]], 1, words, now)


def _season(words: _Words, now: datetime) -> _Span:
    first = _SEASONS[words["season"]]
    return _months((first + 5) % 12 + 1 if "south" in words else first, 3, words, now)


def _year(words: _Words, now: datetime) -> _Span:
    return _months(1, 12, words, now)


def _weekday(words: _Words, now: datetime) -> _Span:
    back = now.weekday() - _WEEKDAYS.index(words["weekday"])
    if "week" in words:
        back += 7 * (words["week"] == "last")
    else:  # On a Monday, “on Monday” is not a way to say “today”.
        back = back % 7 or 7 * (words.get("which") != "this")
    return _day_span(now - timedelta(days=back), words)


def _weekend(words: _Words, now: datetime) -> _Span:
    saturday = _midnight(now) - timedelta(days=(now.weekday() - 5) % 7)
    if words.get("which") == "last" and now.weekday() >= 5:
        saturday -= timedelta(weeks=1)
    return saturday, saturday + timedelta(days=2)


def _days_back(count: int) -> Callable[[_Words, datetime], _Span]:
    return lambda words, now: _day_span(now - timedelta(days=count), words)


def _tonight(words: _Words, now: datetime) -> _Span:
    return _day_span(now - timedelta(hours=6), {"part": "night"})


def _other_day(words: _Words, now: datetime) -> _Span:
    return _midnight(now) - timedelta(weeks=1), _midnight(now)


def _counts(words: _Words) -> tuple[int, int]:
    count = words.get("count", "one")
    return _VAGUE_COUNTS.get(count) or (exact := _COUNTS.get(count) or int(count), exact)


def _ago(words: _Words, now: datetime) -> _Span:
    unit = words["unit"]
    near, far = (now - _UNITS[unit] * count for count in _counts(words))
    if unit in ("minute", "hour"):  # Nobody counts these exactly.
        slack = max((now - near) / 2, timedelta(minutes=5))
        return far - slack, near + slack
    return _unit_span(unit, far)[0], _unit_span(unit, near)[1]


def _up_to_now(words: _Words, now: datetime) -> _Span:
    start = now - _UNITS[words["unit"]] * _counts(words)[1]
    return start if words["unit"] in ("minute", "hour") else _midnight(start), now


def _calendar_unit(words: _Words, now: datetime) -> _Span:
    back = 2 if "before" in words else words["which"] == "last"
    return _unit_span(words["unit"], now - _UNITS[words["unit"]] * int(back))


# Where two overlap, the first holds.
_FORMS: list[tuple[str, Callable[[_Words, datetime], _Span]]] = [
    (rf"{_YEAR}-(?P<month>[0-9]{{2}})-(?P<day>[0-9]{{2}})", _date),
    (
        rf"(?:{_WEEKDAY},? (?:the )?)?{_DAY} (?:of )?{_MONTH}(?! (?:i|we|be|have)\b){_OF_YEAR}",
        _date,
    ),
    (rf"(?:{_WEEKDAY},? )?{_MONTH}\.? (?:the )?{_DAY}{_OF_YEAR}", _date),
    (r"(?<=on the )(?P<day>[0-9]{1,2})(?:st|nd|rd|th)", _day_of_month),
    (f"day before yesterday{_PART}", _days_back(2)),
    (f"yesterday{_PART}", _days_back(1)),
    ("last (?P<part>night|evening)", _days_back(1)),
    ("this (?P<part>morning|afternoon|evening)", _days_back(0)),
    ("(?:earlier )?today", _days_back(0)),
    ("tonight", _tonight),
    ("other day", _other_day),
    (f"{_COUNT} {_UNIT} (?:ago|back)", _ago),
    (f"(?:last|past) {_COUNT} {_UNIT}", _up_to_now),
    (f"(?:(?<=the )last|(?:this )?past) {_UNIT}(?! of)", _up_to_now),
    (f"{_WEEKDAY}{_PART} (?:of )?(?P<week>last|this) week", _weekday),
    (f"(?P<week>last|this) week,? (?:on )?{_WEEKDAY}{_PART}", _weekday),
    (f"(?:{_WHICH} )?{_WEEKDAY}{_PART}", _weekday),
    (f"(?:{_WHICH} )?(?P<weekend>weekend)", _weekend),
    (f"(?:{_WHICH} |(?P<stretch>early|mid|late)[ -])?{_MONTH}{_OF_YEAR}", _month),
    (f"(?:{_WHICH} )?(?P<season>{'|'.join(_SEASONS)}){_OF_YEAR}", _season),
    ("(?:earlier )?(?P<which>last|this) (?P<unit>week|month|year)(?! of)", _calendar_unit),
    ("(?P<unit>week|month|year) (?P<before>before) last", _calendar_unit),
    (_YEAR, _year),
]
_READERS = [(re.compile(rf"\b{_LEAD}(?:{form})\b", re.I | re.A), read) for form, read in _FORMS]


@dataclass(frozen=True)
class _Mention:
    first: int
    last: int
    span: _Span
    words: _Words
    firm: bool


def named_time(query: str, now: datetime) -> NamedTime | None:
    """`now` is in the owner's zone. It knows English only."""
    query = " ".join(query.split())
    mentions = sorted(_mentions(query, now), key=lambda each: (not each.firm, each.first))
    if not mentions:
        return None
    chosen = mentions[0]
    (start, end), last, firm = chosen.span, chosen.last, chosen.firm
    for other in mentions[1:]:
        if _RANGE_JOINT.fullmatch(query, chosen.last, other.first):
            start, end = min(start, other.span[0]), max(end, other.span[1])
            last, firm = other.last, True
    # The arithmetic was on the wall clock, so a day that the clocks change on keeps its bounds.
    period = Period(start.replace(tzinfo=now.tzinfo), end.replace(tzinfo=now.tzinfo))
    if chosen.words.get("lead") == "since":
        period = Period(period.start, now)
    rest = f"{query[: chosen.first].rstrip()} {query[last:].lstrip()}".strip()
    return NamedTime(period, firm, re.sub(r" (?=[,.?!]|['’]s\b)", "", rest))


def _mentions(query: str, now: datetime) -> Iterator[_Mention]:
    clock = now.replace(tzinfo=None)
    south = {"south": "yes"} if _SOUTHERN_ZONES.search(str(now.tzinfo)) else {}
    taken: set[int] = set()
    for pattern, read in _READERS:
        for match in pattern.finditer(query):
            if not taken.isdisjoint(range(*match.span())):
                continue
            taken.update(range(*match.span()))
            words = {name: word.lower() for name, word in match.groupdict().items() if word}
            before, after = query[: match.start()].lower(), query[match.end() :].lower()
            if not _is_a_time(words, before, after):
                continue
            with suppress(ValueError, OverflowError):  # 31 June
                span = read(words | south, clock)
                if span[0] <= clock:
                    firm = _is_firm(words, before, after)
                    yield _Mention(*match.span(), span, words, firm)


def _is_a_time(words: _Words, before: str, after: str) -> bool:
    """“May”, “fall” and “2000” are times only where the words around them say so."""
    if _NOT_PAST.search(before) and not (words.keys() & {"year", "count"} or "until" in before):
        return False
    if "day" in words or "which" in words or "stretch" in words:
        return words.get("month") != "may" or words.get("which") != "this" or _ends_clause(after)
    if "month" in words or "season" in words:
        led = words.get("lead") in ("in", "during", "over", "since", "between", "from", "around")
        joined = bool(re.search(r"\b(?:between|from) \w+ \w+ $", before))
        return led or joined or bool(words.keys() & {"year", "whose"})
    return "year" not in words or words.get("lead") in ("in", "during", "since", "from")


def _is_firm(words: _Words, before: str, after: str) -> bool:
    if _BESIDE.search(before):
        return False
    could_name_a_thing = "the" in words or not words.keys() & {"lead", "which"}
    if could_name_a_thing and words.keys() & _NAMES:
        return _ends_clause(after)
    return True


def _ends_clause(after: str) -> bool:
    return bool(_CLAUSE_GOES_ON.match(after))
