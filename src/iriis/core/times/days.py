"""Days, such as "friday", "the 24th" and "23.04.2027"."""

import calendar
import re
from datetime import date, timedelta

from iriis.core.times.durations import add_months, read_duration
from iriis.core.times.errors import WhenError
from iriis.core.times.words import MONTH, MONTHS, WEEKDAY, WEEKDAYS, match

_NEAR = {"today": 0, "tomorrow": 1, "yesterday": -1, "next day": 1, "following day": 1}
_STEPS = {"this": 0, "current": 0, "next": 1, "following": 1, "last": -1, "previous": -1}
_STEP = f"({'|'.join(_STEPS)})"
_FIXED = {
    "christmas": "december 25",
    "christmas day": "december 25",
    "christmas eve": "december 24",
    "halloween": "october 31",
    "new year's day": "january 1",
    "new year's eve": "december 31",
}
_DAY = r"(?P<day>\d\d?)(?:th)?"
_YEAR = r"(?P<year>\d{4})"
_NAMED_DATES = (
    rf"(?P<month>{MONTH}) {_DAY}(?: {_YEAR})?",
    rf"{_DAY}(?: day)? (?P<month>{MONTH})(?: {_YEAR})?",
    rf"{_YEAR} (?P<month>{MONTH}) {_DAY}",
    rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}",
    _DAY,
)


def without_fillers(text: str) -> str:
    return " ".join(word for word in text.split() if word not in ("on", "the", "of"))


def read_days(text: str, today: date) -> list[date] | None:
    """The days that it names, soonest first: "friday" is also the one after, if its time is up."""
    text = without_fillers(text)
    text = _FIXED.get(text, text)
    if text in _NEAR:
        return [today + timedelta(days=_NEAR[text])]
    return (
        _by_weekday(text, today)
        or _by_date(text, today)
        or _in_month(text, today)
        or _by_distance(text, today)
        or _with_weekday(text, today)
        or _said_twice(text, today)
    )


def nth_weekday(month: date, weekday: int, nth: int) -> date | None:
    """-1 is the last."""
    weeks = calendar.Calendar().monthdayscalendar(month.year, month.month)
    days = [week[weekday] for week in weeks if week[weekday]]
    return month.replace(day=days[nth - 1 if nth > 0 else nth]) if nth <= len(days) else None


def _by_weekday(text: str, today: date) -> list[date] | None:
    text = re.sub(rf"^(\w+ week) ({WEEKDAY})$", r"\2 \1", text)
    found = match(rf"(?:{_STEP} )?((?:up)?coming |past )?({WEEKDAY})(?: {_STEP} week)?", text)
    if not found or (found[4] and (found[1] or found[2])):
        return None
    step, side, name, week = found.groups()
    gap = WEEKDAYS.index(name) - today.weekday()
    if not (step or side or week):
        return [today + timedelta(days=gap % 7 + later) for later in (0, 7)]
    by_week = gap + 7 * _STEPS[week or step or "this"]
    nearest = {0: gap % 7, 1: gap % 7 or 7, -1: gap % 7 - 7}
    if side:
        gaps = {nearest[-1 if side == "past " else 1]}
    else:
        gaps = {by_week} if week else {by_week, nearest[_STEPS[step]]}
    return [_only([today + timedelta(days=each) for each in gaps], text)]


def _only(days: list[date], text: str) -> date:
    if len(set(days)) > 1:
        first, second = (f"{day.day} {day:%B %Y}" for day in (min(days), max(days)))
        raise WhenError(f"“{text}” could be {first} or {second}. Give one of those, and the time.")
    return days[0]


def _by_date(text: str, today: date) -> list[date] | None:
    if stepped := match(rf"(.+) {_STEP} year", text):
        text = f"{stepped[1]} {today.year + _STEPS[stepped[2]]}"
    text = re.sub(r" in (?=\d{4}$)", " ", text)
    for pattern in _NAMED_DATES:
        if found := match(pattern, text):
            year, name = found.groupdict().get("year"), found.groupdict().get("month")
            month = MONTHS.index(name) + 1 if name in MONTHS else int(name) if name else None
            return _real(_dates(int(year) if year else None, month, int(found["day"]), today))
    # Without a year, "8.30" is a time and "3-4" a range.
    found = match(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)", text) or match(
        r"(\d\d?)(/)(\d\d?)()", text
    )
    if not found:
        return None
    first, second = int(found[1]), int(found[3])
    if len(found[4]) == 2 and (found[2] == "-" or int(found[4]) > 68):
        raise WhenError("That year is unclear. Write the date as in “2027-04-23”.")
    year = int(found[4]) + (2000 if len(found[4]) == 2 else 0) if found[4] else None
    orders = [_dates(year, first, second, today), _dates(year, second, first, today)]
    _only(_real([days[0] for days in orders if days]), text)
    return orders[0] or orders[1]


def _dates(year: int | None, month: int | None, day: int, today: date) -> list[date]:
    # Eight years hold a 29 February, even across a century.
    years = range(today.year, today.year + (9 if month else 2)) if year is None else [year]
    days = [
        date(y, m, day)
        for y in years
        for m in range(1, 13)
        if month in (None, m) and 1 <= day <= calendar.monthrange(y, m)[1]
    ]
    return days if year else [each for each in days if each >= today][:2]


def _real(days: list[date]) -> list[date]:
    if not days:
        raise WhenError("There is no such date. Give one like “23 April 2027, 2pm”.")
    return days


def _in_month(text: str, today: date) -> list[date] | None:
    """As in "the 5th of next month" and "the first Monday of March"."""
    found = match(
        rf"(\d\d?th|last)(?: day| ({WEEKDAY}))? (?:in )?(?:{_STEP} month|({MONTH})(?: (\d{{4}}))?)",
        text,
    )
    if not found:
        return None
    place, weekday, step, name, year = found.groups()
    nth = -1 if place == "last" else int(place[:-2])
    if step:
        months = [add_months(today, _STEPS[step])]
    else:
        years = [int(year)] if year else [today.year, today.year + 1]
        months = [date(each, MONTHS.index(name) + 1, 1) for each in years]
    if weekday:
        if nth == 0 or nth > 5:
            return None
        days = [nth_weekday(month, WEEKDAYS.index(weekday), nth) for month in months]
    else:
        days = [m.replace(day=nth if nth >= 0 else last_day(m)) for m in months]
    return _real([day for day in days if day and (step or year or day >= today)])


def last_day(month: date) -> int:
    return calendar.monthrange(month.year, month.month)[1]


def _by_distance(text: str, today: date) -> list[date] | None:
    text = re.sub(r"^(day|week) (?=after|before|from)", r"1 \1 ", text)
    text = re.sub(r"^in (.+?)(?: time| from now| from today)?$", r"\1 later", text)
    found = match(r"(.+?) (?:(later|from now)|(ago)|(after|from|before) (.+))", text)
    if not found or not (length := read_duration(found[1])) or length.elapsed:
        return None
    days = read_days(found[5], today) if found[5] else [today]
    return [length.move(days[0], -1 if found[3] or found[4] == "before" else 1)] if days else None


def _with_weekday(text: str, today: date) -> list[date] | None:
    """A weekday beside a date only checks it."""
    found = match(rf"(?:this |next )?(?P<name>{WEEKDAY}) (?P<rest>.+)", text) or match(
        rf"(?P<rest>.+) (?P<name>{WEEKDAY})", text
    )
    if not found or re.search(rf"{WEEKDAY}|week", found["rest"]):
        return None
    if not (days := read_days(found["rest"], today)):
        return None
    if (actual := WEEKDAYS[days[0].weekday()]) != found["name"]:
        raise WhenError(
            f"{days[0].day} {days[0]:%B %Y} is a {actual.title()}, not a {found['name'].title()}."
            " Give the full date, with its year."
        )
    return days[:1]


def _said_twice(text: str, today: date) -> list[date] | None:
    """As in "tomorrow, 11 March". A bare number beside "tomorrow" is an hour."""
    found = match(r"(today|tomorrow) (?!\d+$)(.+)", text)
    if not found or not (days := _by_date(found[2], today) or _by_weekday(found[2], today)):
        return None
    return [_only([today + timedelta(days=_NEAR[found[1]]), days[0]], text)]
