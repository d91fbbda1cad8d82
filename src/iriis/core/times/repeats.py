"""Repeats in English, such as "every other Friday at 4pm", and cron lines."""

import re
from dataclasses import dataclass, replace
from datetime import date, time, timedelta

from iriis.core.text import shorten
from iriis.core.times.clocks import PARTS, read_clock, take_part
from iriis.core.times.days import last_day, without_fillers
from iriis.core.times.durations import read_duration
from iriis.core.times.errors import WhenError
from iriis.core.times.rules import DAY_CODES, Calendar, Cron, Interval, Rule
from iriis.core.times.words import MONTH, MONTHS, WEEKDAY, WEEKDAYS, match, plain, tidy

_NO_REPEAT = ("", "none", "once", "never", "no", "null", "false", "one-off", "one time")
_CRON = r"(?:cron:? )?((?:[\d*][\d*,/-]* ){2}[\d*l][\d*,/lw-]* [\w*,/-]+ [\w*,/#-]+)"
_LEAP_YEAR = 2000
_UNITS = {
    "day": (1, "day"),
    "week": (1, "week"),
    "fortnight": (2, "week"),
    "month": (1, "month"),
    "quarter": (3, "month"),
    "year": (12, "month"),
}
_ADVERBS = {
    "hourly": "every hour",
    "daily|everyday": "every day",
    "nightly": "every night",
    "weekly": "every week",
    "fortnightly": "every fortnight",
    "monthly": "every month",
    "quarterly": "every quarter",
    "yearly|annually": "every year",
    "once (?:a|per|every)": "every",
    "every other": "every 2",
    "(?:work|working|business|week) day|workdays?|weekdays?": "monday to friday",
    "weekends?": "saturday sunday",
}


@dataclass(frozen=True)
class Wish:
    """A rule that may still lack its day or time, and the words for when it starts."""

    rule: Rule
    start: str = ""


def is_repeat(text: str) -> bool:
    """Whether what was given as a time is a repeat."""
    marks = r"every(?:day)?|each|daily|(?:hour|night|fortnight|week|month|quarter|year)ly|annually"
    text = tidy(text)
    found = re.search(rf"\b(?:{marks}|once a|(?:{WEEKDAY}|weekday|weekend)s)\b", text)
    return bool(found or ("*" in text and match(_CRON, text)))


def read_repeat(text: str) -> Wish | None:
    text = tidy(text)
    if text in _NO_REPEAT:
        return None
    if (cron := match(_CRON, text)) and ("*" in text or not re.search("[ap]m", text)):
        return Wish(Cron(cron[1]))
    said, *start = re.split(r",? (?:starting|beginning)(?: from)? ", text, maxsplit=1)
    words = plain(re.sub(r"(?<=[a-z]) ?[-–] ?(?=(?:tue|wed|thu|fri|sat|sun))", " to ", said))
    for pattern, usual in _ADVERBS.items():
        words = re.sub(rf"\b(?:{pattern})\b", usual, words)
    words = re.sub(rf"\b({WEEKDAY}|{'|'.join(PARTS)})s\b", r"\1", words)
    if rule := _interval(words) or _calendar(words):
        return Wish(rule, "".join(start))
    raise WhenError(
        f"“{shorten(text, 60)}” is not a clear repeat. Put it like “daily”, “every weekday at"
        " 9am”, “monthly on the 1st”, “every 20 minutes” or “0 9 * * 1-5”."
    )


def _interval(words: str) -> Rule | None:
    if words == "every hour on the hour":
        return Cron("0 * * * *")
    words = words.removeprefix("every ")
    length = read_duration(words) or read_duration(f"1 {words}")
    if not length or length.days or length.months:
        return None
    minutes, rest = divmod(length.elapsed, timedelta(minutes=1))
    if rest or not 1 <= minutes <= 366 * 24 * 60:
        raise WhenError(
            "An interval is whole minutes, from one minute to a year. Use “every minute”."
        )
    return Interval(minutes)


def _calendar(text: str) -> Calendar | None:
    text = re.sub(rf"\bevery (?=(?:{'|'.join(PARTS)})\b)", "every day ", text)
    text, part = take_part(text)
    if rule := _period(text):
        if part:
            raise WhenError(f"The {part} has many hours. Name one, as in “every {part} at 8”.")
        return rule
    words = text.split()
    # The times stand together, last or first. The longest run of words that fits is taken.
    cuts = [(words[cut:], words[:cut]) for cut in range(1, len(words))]
    for times, days in cuts + [(days, times) for times, days in reversed(cuts)]:
        if (rule := _period(" ".join(days))) and (
            found := _times(" ".join(times), part, named_days=bool(rule.on))
        ):
            return replace(rule, times=found)
    return None


def _times(text: str, part: str | None, *, named_days: bool) -> tuple[time, ...]:
    after_at = text.startswith(("at ", "around "))
    text = re.sub(r"\b(?:at|around) ", "", text)
    each = re.split(r" and |(?<=[ap]m) |(?<=:\d\d) (?=\d)", text)
    clocks = [read_clock(said.removeprefix("and "), after_at=after_at) for said in each]
    if None in clocks or (each[0].isdigit() and not (after_at or part)):
        return ()
    times = set()
    for clock in filter(None, clocks):
        since, *others = clock.readings(part)
        if others:
            raise clock.unclear()
        if named_days and since >= timedelta(days=1):
            raise WhenError("That night spans two days. Name the later one, with “00:00” or “2am”.")
        times.add(time(*divmod(since.seconds // 60, 60)))
    return tuple(sorted(times))


def _period(text: str) -> Calendar | None:
    text = re.sub(r"\b(?:of|in) (?:the|a) month\b", "every month", text)
    text = without_fillers(text.replace(" and ", " ").replace(" & ", " "))
    found = re.search(rf"(?:^|\bevery )(?:([1-9]\d?\d?) )?({'|'.join(_UNITS)})\b", text, re.ASCII)
    number, unit = 1, ""
    if found:
        size, unit = _UNITS[found[2]]
        number = int(found[1] or 1) * size
        text = f"{text[: found.start()]} {text[found.end() :]}".strip()
    elif other := match(rf"every 2 ({WEEKDAY})", text):
        number, text = 2, other[1]
    text = text.removeprefix("every ")
    if number > (120 if unit == "month" else 999):
        return None
    if not text:
        return Calendar(number, unit) if unit else None
    if (unit in ("", "week") or (number, unit) == (1, "day")) and (on := _weekdays(text)):
        return Calendar(number, "week", on)
    if unit in ("", "month") and (named := re.search(rf"\b(?:in )?({MONTH})\b", text)):
        month = date(_LEAP_YEAR, MONTHS.index(named[1]) + 1, 1)
        on = _month_days(text.replace(named[0], "").strip())
        if len(on) != 1 or (unit and number != 12):
            return None
        if on[0].isdigit() and int(on[0]) > last_day(month):
            raise WhenError(f"{month:%B} has no such day, so that never comes. Name another.")
        return Calendar(12, "month", on, start=month)
    # Without "month", "every second Monday" may mean every other one.
    if (unit == "month" or (not unit and match(r"\d+th|last day", text))) and (
        on := _month_days(text)
    ):
        return Calendar(number, "month", on)
    return None


def _weekdays(text: str) -> tuple[str, ...]:
    span = rf"(?:from )?({WEEKDAY})(?: (?:to|through|thru) ({WEEKDAY}))?(?: |$)"
    if re.sub(span, "", text):
        return ()
    days: set[int] = set()
    for first, last in re.findall(span, text):
        start, end = WEEKDAYS.index(first), WEEKDAYS.index(last or first)
        days.update((start + step) % 7 for step in range((end - start) % 7 + 1))
    return tuple(DAY_CODES[day] for day in sorted(days))


def _month_days(text: str) -> tuple[str, ...]:
    if found := match(rf"((?:(?:[1-4]th|last) )+)({WEEKDAY})", text):
        return tuple(f"{found[2][:3]}#{place.removesuffix('th')}" for place in found[1].split())
    places = [word.removesuffix("th") for word in text.split() if word != "day"]
    if not all(match(r"last|[1-9]|[12]\d|3[01]", place) for place in places):
        return ()
    return tuple(sorted(set(places), key=lambda place: (len(place), place)))
