"""When something is to happen, from what a person or a model wrote."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from iriis.core.times.errors import NoTimeOfDayError, WhenError
from iriis.core.times.moments import Moment, read_moment
from iriis.core.times.repeats import Wish, is_repeat, read_repeat
from iriis.core.times.rules import Calendar, Interval, Rule, load_rule

__all__ = ["Repeat", "Schedule", "WhenError", "local_time", "read_schedule"]

_GRACE = timedelta(minutes=1)
_TICK = timedelta(microseconds=1)


@dataclass(frozen=True)
class Repeat:
    """`rule` is all that is stored. It names no zone, so that it follows the owner's."""

    rule: str

    @property
    def by_wall_clock(self) -> bool:
        """False for one like "every 10 minutes", which no zone or clock change affects."""
        return not isinstance(load_rule(self.rule), Interval)

    def next_after(self, after: datetime, last: datetime, zone: ZoneInfo) -> datetime:
        """The first time later than `after`. An interval keeps in step with `last`."""
        rule = load_rule(self.rule)
        if isinstance(rule, Interval):
            return rule.next_after(after, last)
        return rule.next_after(after, zone)

    def __str__(self) -> str:
        """In words, as in "every weekday at 09:00"."""
        return load_rule(self.rule).in_words()


@dataclass(frozen=True)
class Schedule:
    at: datetime
    repeat: Repeat | None


def read_schedule(when: str | None, repeat: str | None, now: datetime) -> Schedule:
    """`now` is in the owner's zone. With neither a time nor a repeat, it is now."""
    when, wish = (when or "").strip(), read_repeat(repeat or "")
    if is_repeat(when):
        if wish:
            return _agreed(when, wish, now)
        when, wish = "", read_repeat(when)
    if wish:
        return _repeating(when, wish, now)
    at = read_moment(when or "now", now).at
    if now - at > _GRACE:
        raise WhenError(
            f"{at.astimezone(now.tzinfo):%d %B %Y, %H:%M} has passed: it is now"
            f" {now:%d %B %Y, %H:%M}. Give a later time."
        )
    return Schedule(at, None)


def local_time(at: datetime, zone: ZoneInfo) -> str:
    """As it is read back to the owner."""
    local = at.astimezone(zone)
    return f"{local:%A} {local.day} {local:%B %Y, %H:%M} ({zone})"


def _agreed(when: str, wish: Wish, now: datetime) -> Schedule:
    """Models often say it twice: "every day at 1 pm", and "daily"."""
    schedule = read_schedule(when, None, now)
    if _repeating(schedule.at.isoformat(), wish, now).repeat != schedule.repeat:
        raise WhenError("The time and the repeat name different repeats. Give only one.")
    return schedule


def _repeating(when: str, wish: Wish, now: datetime) -> Schedule:
    if when and wish.start:
        raise WhenError("There are two first times. Leave the start out of the repeat.")
    when, start, timed = when or wish.start, read_moment("now", now), False
    if when:
        try:
            start, timed = read_moment(when, now), True
        except NoTimeOfDayError as error:
            if isinstance(wish.rule, Interval):
                raise
            start = Moment.on_wall(error.midnight, now.tzinfo or UTC)
    rule = wish.rule
    if isinstance(rule, Calendar):
        rule = rule.completed(start.wall, has_day=bool(when), has_time=timed)
        # A day that has begun is counted from now, so that its missed run sets no phase.
        since = _just_before(start.at) if timed else max(start.at - _TICK, now)
        rule = rule.in_step_with(since, now.tzinfo or UTC)
    return Schedule(_first_run(rule, start.at, timed, now), Repeat(rule.stored()))


def _first_run(rule: Rule, start: datetime, timed: bool, now: datetime) -> datetime:
    zone, ahead = now.tzinfo or UTC, timed and now - start <= _GRACE
    if isinstance(rule, Interval):
        return start if ahead else rule.next_after(now, start)
    if not ahead:
        return rule.next_after(max(start - _TICK, now), zone)
    # "9am" with "weekdays" waits for a weekday. A time that is not the rule's is a run of its own.
    first = rule.next_after(_just_before(start), zone)
    same_time = f"{first.astimezone(zone):%H:%M}" == f"{start.astimezone(zone):%H:%M}"
    return max(first, start) if same_time else start


def _just_before(at: datetime) -> datetime:
    return at.replace(second=0, microsecond=0) - _TICK
