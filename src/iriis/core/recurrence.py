"""Times that come again, and hold to the wall clock when the clocks change."""

from datetime import UTC, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo


def instant_of(local: datetime, zone: tzinfo) -> datetime:
    """A time that the clocks skip comes just after the gap, and one that they repeat, first."""
    instant = local.replace(tzinfo=zone, fold=0).astimezone(UTC)
    # A skipped time is read as lying past the gap, by as much as it lay inside it.
    while (earlier := instant - timedelta(minutes=1)).astimezone(zone).replace(tzinfo=None) > local:
        instant = earlier
    return instant


def next_daily(at: time, after: datetime, zone: ZoneInfo) -> datetime:
    day = after.astimezone(zone).date()
    while (instant := instant_of(datetime.combine(day, at), zone)) <= after:
        day += timedelta(days=1)
    return instant
