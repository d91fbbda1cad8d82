"""Lengths of time, such as "an hour and a half"."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, timedelta

from iriis.core.times.words import match

_SECONDS = {"second": 1, "minute": 60, "m": 60, "hour": 3600, "h": 3600}
_DAYS = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS = {"month": 1, "year": 12}
_UNIT = "|".join(_SECONDS | _DAYS | _MONTHS)
_TERM = re.compile(rf"(?:and )?(\d{{1,7}}(?:\.\d{{1,4}})?) (?:more )?({_UNIT})(?: |$)", re.ASCII)
_FRACTIONS = (
    (r"\b(?:a|another)\b(?! \d)", "1"),
    (r"^another ", ""),
    (r"\b1 couple(?: of)?\b", "2"),
    (rf"\b(\d+) ({_UNIT}) and (?:1 )?half\b(?! (?:1 )?(?:{_UNIT})\b)", r"\1.5 \2"),
    (r"\b(\d+) and (?:1 )?half\b", r"\1.5"),
    (r"\b(\d+) (?:hour and (?:1 )?quarter$|and (?:1 )?quarter hour\b)", r"\1.25 hour"),
    (r"\b(?:1 )?half(?: of)?(?: 1)?\b", "0.5"),
    (r"\b3 quarters(?: of)? 1 hour\b", "45 minute"),
    (r"\b(?:1 )?quarter(?: of)?(?: 1)? hour\b", "15 minute"),
)


@dataclass(frozen=True)
class Duration:
    """Months and days go by the calendar. Only `elapsed` is the same across a clock change."""

    months: int
    days: int
    elapsed: timedelta

    def move(self, day: date, sign: int) -> date:
        return add_months(day, sign * self.months) + timedelta(days=sign * self.days)


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def read_duration(text: str) -> Duration | None:
    for pattern, usual in _FRACTIONS:
        text = re.sub(pattern, usual, text)
    if match(r"\d+ (?:hour|h) [0-5]\d", text):
        text += " minute"
    if not text or _TERM.sub("", text):
        return None
    months = days = seconds = 0.0
    for amount, unit in _TERM.findall(text):
        months += float(amount) * _MONTHS.get(unit, 0)
        days += float(amount) * _DAYS.get(unit, 0)
        seconds += float(amount) * _SECONDS.get(unit, 0)
    if months % 1:
        return None
    return Duration(int(months), int(days), timedelta(days=days % 1, seconds=seconds))
