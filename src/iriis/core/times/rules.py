"""The three kinds of repeat, their stored form, and the next time of each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import count
from typing import Self

from cronsim import CronSim, CronSimError

from iriis.core.recurrence import instant_of
from iriis.core.times.days import last_day, nth_weekday
from iriis.core.times.durations import add_months
from iriis.core.times.errors import WhenError
from iriis.core.times.words import WEEKDAYS, match

DAY_CODES = tuple(name[:3] for name in WEEKDAYS)


@dataclass(frozen=True)
class Interval:
    minutes: int

    def next_after(self, after: datetime, last: datetime) -> datetime:
        # Within one zone, Python would subtract wall clocks.
        step, last = timedelta(minutes=self.minutes), last.astimezone(UTC)
        return last + step * ((after - last) // step + 1)

    def stored(self) -> str:
        return f"every {self.minutes} minutes"

    def in_words(self) -> str:
        hours, rest = divmod(self.minutes, 60)
        return _every(self.minutes, "minute") if rest else _every(hours, "hour")


@dataclass(frozen=True)
class Cron:
    fields: str

    def next_after(self, after: datetime, zone: tzinfo) -> datetime:
        local, after = after.astimezone(zone), after.astimezone(UTC)
        # One that runs in every hour goes on through a doubled hour, rather than pausing for it.
        start = local if self.fields.split()[1] == "*" else local.replace(tzinfo=None)
        try:
            for each in CronSim(self.fields, start):
                at = each.astimezone(UTC) if each.tzinfo else instant_of(each, zone)
                if at > after:
                    return at
        except CronSimError as error:
            raise WhenError(f"{error} in the cron line. Write it like “0 9 * * 1-5”.") from None
        raise WhenError("That cron line never comes due. Check its day and its month.")

    def stored(self) -> str:
        return f"cron {self.fields}"

    def in_words(self) -> str:
        return f"on the cron schedule {self.fields}"


@dataclass(frozen=True)
class Calendar:
    """`on` holds weekdays ("mon") for weeks, and days ("31", "last", "mon#1") for months.

    `start` is a day in a period that has a run. A year is twelve months.
    """

    every: int
    unit: str
    on: tuple[str, ...] = ()
    times: tuple[time, ...] = ()
    start: date | None = None

    def completed(self, first: datetime, *, has_day: bool, has_time: bool) -> Self:
        """Takes what it lacks from the first time."""
        if not (self.times or has_time):
            raise WhenError("The repeat has no time of day. Add one, as in “every day at 9am”.")
        on = self.on
        if not on and self.unit != "day":
            if not has_day:
                raise WhenError("The repeat has no day. Name one, or give the first date.")
            on = (DAY_CODES[first.weekday()] if self.unit == "week" else str(first.day),)
        return replace(self, on=on, times=self.times or (time(first.hour, first.minute),))

    def in_step_with(self, after: datetime, zone: tzinfo) -> Self:
        """Counts the periods from the first run after `after`."""
        if self.every == 1:
            return self
        rule = self if self.start else replace(self, every=1)
        return replace(self, start=rule.next_after(after, zone).astimezone(zone).date())

    def next_after(self, after: datetime, zone: tzinfo) -> datetime:
        # A time that is skipped late in a day comes on the next.
        since = after.astimezone(zone).date() - timedelta(days=1)
        days = (day for day in self._days(since) if day >= since)
        runs = (instant_of(datetime.combine(day, at), zone) for day in days for at in self.times)
        return next(run for run in runs if run > after.astimezone(UTC))

    def _days(self, since: date) -> Iterator[date]:
        start = self.start or since
        if self.unit == "month":
            passed = (since.year - start.year) * 12 + since.month - start.month
            for months in count(passed - passed % self.every, self.every):
                month = add_months(start, months)
                yield from sorted(filter(None, (_day_in(month, code) for code in self.on)))
        step, offsets = self.every, [0]
        if self.unit == "week":
            start -= timedelta(days=start.weekday())
            step, offsets = 7 * step, sorted(map(DAY_CODES.index, self.on))
        for days in count((since - start).days // step * step, step):
            yield from (start + timedelta(days=days + offset) for offset in offsets)

    def stored(self) -> str:
        on = f" on {','.join(self.on)}" if self.on else ""
        times = ",".join(f"{at:%H:%M}" for at in self.times)
        start = f" from {self.start}" if self.start else ""
        return f"every {self.every} {self.unit}s{on} at {times}{start}"

    def in_words(self) -> str:
        period, days = _every(self.every, self.unit), _listed([_day_name(c) for c in self.on])
        if self.unit == "week" and self.every == 1:
            period, days = f"every {'weekday' if self.on == DAY_CODES[:5] else days}", ""
        elif self.unit == "month" and self.every % 12 == 0 and self.start:
            period, days = _every(self.every // 12, "year"), f"{days} of {self.start:%B}"
        times = _listed([f"{at:%H:%M}" for at in self.times])
        return f"{period} on {days} at {times}" if days else f"{period} at {times}"


Rule = Interval | Cron | Calendar


def load_rule(stored: str) -> Rule:
    if stored.startswith("cron "):
        return Cron(stored.removeprefix("cron "))
    if found := match(r"every ([1-9]\d*) minutes", stored):
        return Interval(int(found[1]))
    found = match(
        r"every ([1-9]\d*) (day|week|month)s(?: on (\S+))? at (\S+)(?: from (.+))?", stored
    )
    if not found:
        raise WhenError(f"The stored repeat “{stored}” cannot be read. Schedule it again.")
    return Calendar(
        int(found[1]),
        found[2],
        tuple(found[3].split(",")) if found[3] else (),
        tuple(map(time.fromisoformat, found[4].split(","))),
        date.fromisoformat(found[5]) if found[5] else None,
    )


def _day_in(month: date, code: str) -> date | None:
    weekday, _, place = code.rpartition("#")
    if weekday:
        return nth_weekday(month, DAY_CODES.index(weekday), -1 if place == "last" else int(place))
    return month.replace(day=min(31 if place == "last" else int(place), last_day(month)))


def _day_name(code: str) -> str:
    if code in DAY_CODES:
        return WEEKDAYS[DAY_CODES.index(code)].title()
    weekday, _, place = code.rpartition("#")
    if place != "last":
        place += {1: "st", 2: "nd", 3: "rd", 31: "st"}.get(
            int(place) - 20 if 20 < int(place) < 30 else int(place), "th"
        )
    if weekday:
        return f"the {place} {_day_name(weekday)}"
    return "the last day" if place == "last" else f"the {place}"


def _every(number: int, unit: str) -> str:
    return f"every {unit}" if number == 1 else f"every {number} {unit}s"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
