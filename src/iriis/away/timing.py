"""What calls and tasks share in keeping time."""

from datetime import datetime
from zoneinfo import ZoneInfo

from iriis.core.recurrence import instant_of
from iriis.core.schedules import Repeat, local_time
from iriis.core.zones import stored_zone


def moved_to(zone: ZoneInfo, at: datetime, old_zone: str, rule: str, now: datetime) -> datetime:
    """A repeat's next time, once the owner's zone has changed: the same day and hour, there."""
    repeat = Repeat(rule)
    if not repeat.by_wall_clock or at <= now:
        return at
    moved = instant_of(at.astimezone(stored_zone(old_zone)).replace(tzinfo=None), zone)
    return moved if moved > now else repeat.next_after(now, moved, zone)


def late_note(at: datetime, rule: str | None, now: datetime, zone: ZoneInfo) -> str:
    note = f"This is late: it was due on {local_time(at, zone)}."
    if rule and Repeat(rule).next_after(at, at, zone) <= now:
        return f"{note} It stands for the later ones that were missed too."
    return note


def read_back(at: datetime, rule: str | None, zone: ZoneInfo) -> str:
    return local_time(at, zone) + (f", then {Repeat(rule)}" if rule else "")
