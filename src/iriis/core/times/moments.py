"""One instant, from an ISO time or from English.

Every way of dividing the words into a day and a time of day is tried, and they have to agree.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from iriis.core.recurrence import instant_of
from iriis.core.text import shorten
from iriis.core.times.clocks import Clock, read_clock, take_part
from iriis.core.times.days import read_days, without_fillers
from iriis.core.times.durations import Duration, read_duration
from iriis.core.times.errors import NoTimeOfDayError, WhenError
from iriis.core.times.words import match, plain, tidy
from iriis.core.zones import zone_named

YEARS = range(1900, 3000)

_ISO = (
    r"(?:\d{4}-\d\d-\d\d[t ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?|\d{4}-?\d\d-?\d\dt\d\d(?:\d\d){0,2})"
    r"(?:z| ?[+-]\d\d(?::?[0-5]\d)?)?"
)
_NOW = (
    r"(?:right |just )?now|asap|as soon as possible|immediately|(?:right|straight) away|at once"
    r"|(?:at |right )?(?:the |this )?(?:present|current|very) (?:time|moment|minute)|currently"
    r"|at present|(?:at|right) (?:the |this )?(?:moment|minute|time)"
)
_AT = ("at", "around", "for", "by")
_ABBREVIATION = r"[ecmp][sd]t|[ep]t|ces?t|jst|utc|gmt"
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Moment:
    """`wall` is the owner's clock as it was asked for, even if the clocks skip that time."""

    at: datetime
    wall: datetime

    @classmethod
    def on_wall(cls, wall: datetime, zone: tzinfo) -> "Moment":
        return cls(instant_of(wall, zone), wall)

    @classmethod
    def exact(cls, at: datetime, zone: tzinfo) -> "Moment":
        return cls(at.astimezone(UTC), at.astimezone(zone).replace(tzinfo=None))


def read_moment(text: str, now: datetime) -> Moment:
    """`now` is in the owner's zone. The result may be past."""
    text = tidy(text)
    try:
        moment = _in_any_zone(text, now)
    except (ValueError, OverflowError):
        raise WhenError("There is no such time. Give one like “2027-04-23 14:55”.") from None
    if moment is None:
        raise WhenError(
            f"“{shorten(text, 60)}” is not one clear time. Put it like “in 20 minutes”,"
            " “tomorrow 7am” or “2027-04-23 14:55”, with no other words."
        )
    if moment.at.year not in YEARS:
        raise WhenError(f"That is too far off. Use a year from {YEARS[0]} to {YEARS[-1]}.")
    return moment


def _in_any_zone(text: str, now: datetime) -> Moment | None:
    home = now.tzinfo or UTC
    if moment := _read(text, now):
        return moment
    for rest, name, zone in _zones_in(text, home):
        there = now.astimezone(zone)
        if not (moment := _read(rest, there)):
            continue
        if there.date() != now.date() and re.search("today|tomorrow|yesterday", _parted(rest)[0]):
            raise WhenError("It is another day in that zone. Give the date instead.")
        actual = (moment.at.astimezone(zone).tzname() or "").lower()
        if match("[ecmp][sd]t|ces?t", name) and name != actual:
            raise WhenError(
                f"The clocks there show {actual.upper()} on that day, not {name.upper()}."
                " Name the city, as in “5pm Chicago time”."
            )
        return moment if zone is home else Moment.exact(moment.at, home)
    return None


def _zones_in(text: str, home: tzinfo) -> Iterator[tuple[str, str, tzinfo]]:
    """A place needs "in" or "time" beside it, as many zones are named with everyday words."""
    text = re.sub(
        r"\b([ecmp])(?:astern|entral|ountain|acific) (s|d)(?:tandard|aylight) time", r"\1\2t", text
    )
    words = re.sub(r"[,()]|\.$", " ", text).split()
    for start in range(1, len(words)):
        for end in range(start + 1, min(start + 5, len(words)) + 1):
            said = " ".join(words[start:end])
            name = said.removeprefix("in ").removesuffix(" time")
            marked = name != said or match(
                rf"{_ABBREVIATION}|(?:utc|gmt) ?[+-][\d:]+|[+-]\d\d:?\d\d|[a-z]+/[a-z_/-]+", name
            )
            if not marked or name in ("christmas", "easter"):
                continue
            if zone := home if name in ("my", "our") else zone_named(name, home):
                yield " ".join(words[:start] + words[end:]), name, zone


def _read(text: str, now: datetime) -> Moment | None:
    zone = now.tzinfo or UTC
    if match(_ISO, text):
        at = datetime.fromisoformat(re.sub(" (?=[+-])", "", text.upper()))
        return Moment.exact(at, zone) if at.tzinfo else Moment.on_wall(at, zone)
    if length := match(r"pt((?:\d+[hms])+)", text):
        text = f"in {length[1]}"
    words = re.sub(r"^(?:at )?(?:the )?(?:same|this) time tomorrow$", "in 1 day", plain(text))
    if match(_NOW, words):
        return Moment.exact(now, zone)
    return _from_now(words, now) or _day_and_time(words, now) or _from_another(words, now)


def _from_now(words: str, now: datetime) -> Moment | None:
    found = match(
        r"(?:around )?(?P<lead>in |after |now \+ ?|\+ ?)?(?:around )?(?P<length>.+?)(?:'s|')?"
        r"(?: time| later| from now| hence| (?P<back>ago|earlier|before now))?",
        words,
    )
    if not found or (found["lead"] and found["back"]):
        return None
    if match(r"\d{4} (?:h|hour)|(?:1[3-9]|2[0-3]) h|\d\d? h \d\d", words):
        return None  # "1400 hours" and "14h30" may be times of day.
    length = read_duration(found["length"])
    zone, sign = now.tzinfo or UTC, -1 if found["back"] else 1
    return _moved(Moment.exact(now, zone), length, sign, zone) if length else None


def _from_another(words: str, now: datetime) -> Moment | None:
    """As in "2 hours before noon tomorrow"."""
    found = match(r"(.+?) (before|after|from) (.+)", words)
    if not found or not (length := read_duration(found[1])):
        return None
    start, sign = _day_and_time(found[3], now), -1 if found[2] == "before" else 1
    return _moved(start, length, sign, now.tzinfo or UTC) if start else None


def _moved(start: Moment, length: Duration, sign: int, zone: tzinfo) -> Moment:
    if length.months or length.days:
        day = length.move(start.wall.date(), sign)
        start = Moment.on_wall(datetime.combine(day, start.wall.time()), zone)
    return Moment.exact(start.at + sign * length.elapsed, zone) if length.elapsed else start


def _parted(text: str) -> tuple[str, str | None]:
    return take_part(plain(text))


def _day_and_time(words: str, now: datetime) -> Moment | None:
    words, part = take_part(words)
    words = re.sub(r"^(?:around|at|by|for) (?=\D)(?!half|quarter|a )|^later (?=today)", "", words)
    if end := match(r"(.*?)(?:the )?(?:eod|end of (?:the |this )?day|end of(?= ))(.*)", words):
        day = re.sub(r" (?:at|by) $", "", end[1]) + end[2]
        return _on_day(day.strip() or "today", Clock(23, 59, 59), part, now)
    readings = {
        moment
        for day, clock in _divisions(words.split(), part)
        if (moment := _on_day(day, clock, part, now))
    }
    if len(readings) > 1:
        raise WhenError("That can be read in two ways. Put it like “23 April at 2:30pm”.")
    if not readings and not words.isdigit() and (days := read_days(words, now.date())):
        raise NoTimeOfDayError(days[0])
    return readings.pop() if readings else None


def _divisions(words: list[str], part: str | None) -> Iterator[tuple[str, Clock]]:
    for start in range(len(words)):
        before = words[:start]
        while before and before[-1] in _AT:
            before.pop()
        after_at = len(before) < start or (start == 0 and words[1:2] == ["on"])
        if before[-1:] in (["on"], ["the"], ["in"], ["of"]):
            continue
        for end in range(start + 1, min(start + 7, len(words)) + 1):
            said, day = " ".join(words[start:end]), " ".join(before + words[end:])
            if not (clock := read_clock(said, after_at=after_at)):
                continue
            # Without "at", a number may belong to the date: "friday 15", "march 5 7", "23.04".
            loose = match(r"[\d .]+", said) and not after_at
            if loose and (
                (before and words[end:] and re.search(r"\d", day))
                or (said.isdigit() and (clock.settled or (before and not part)))
                or match(r"(?:\w+day )?\d+", day)
                or match(r"\d\d\.(?:0[1-9]|1[0-2])", said)
            ):
                continue
            if match(r"(?:\w+day )?(?:\d|1[0-2])", day) and not after_at:
                continue  # "friday 5 10 pm" is ten past five.
            if day and not without_fillers(day):
                continue
            hour = r"\d\d?" if match(r"\d{4}-\d\d-\d\d", day) else r"\d\d"
            if re.search(r"\b\d{4}\b", day) and match(rf"{hour}(?::\d\d)+", said) and not part:
                clock = replace(clock, settled=True)  # A full date brings the 24-hour clock.
            yield day, clock


def _on_day(day: str, clock: Clock, part: str | None, now: datetime) -> Moment | None:
    today, zone = now.date(), now.tzinfo or UTC
    days = read_days(day, today) if day else [today - _DAY, today, today + _DAY]
    if not days:
        return None

    def at(on: date, since: timedelta) -> Moment:
        return Moment.on_wall(datetime.combine(on, time()) + since, zone)

    times = clock.readings(part)
    if len(times) > 1 and day == "today":
        times = [each for each in times if at(today, each).at >= now]
    if len(times) != 1:
        raise clock.unclear()
    # Midnight, and the hours after it, are said to belong to either of two days.
    if day and clock.hour == 24 and part != "night" and day != "today":
        raise WhenError("Midnight could start or end that day. Say “00:00” or “11:59pm”.")
    small_hours = times[0] >= _DAY + timedelta(hours=1)
    if small_hours and day == "today" and (this_night := at(today - _DAY, times[0])).at >= now:
        return this_night  # Said after midnight, "tonight" is the night that is under way.
    if day and small_hours and not (day == "today" and now.hour >= 6):
        raise WhenError("That night spans two days. Name the later one, as in “Saturday 2am”.")
    moments = [at(each, times[0]) for each in days]
    # The current minute still counts as to come.
    since = now.astimezone(UTC).replace(second=0, microsecond=0)
    return next((each for each in moments if each.at >= since), moments[-1])
