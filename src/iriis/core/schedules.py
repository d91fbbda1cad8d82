"""When something is to happen, from what a person or a model wrote."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from iriis.core.errors import IriisError


class WhenError(IriisError):
    """A time or a repeat that is unclear, impossible or past. It says how to put it."""


@dataclass(frozen=True)
class Repeat:
    """`rule` is all that is stored. It names no zone, so that it follows the owner's."""

    rule: str

    @property
    def by_wall_clock(self) -> bool:
        """False for one like "every 10 minutes", which no zone or clock change affects."""
        return False

    def next_after(self, after: datetime, last: datetime, zone: ZoneInfo) -> datetime:
        """The first time later than `after`. An interval keeps in step with `last`."""
        step = timedelta(minutes=int(self.rule.split()[1]))
        return last + step * ((after - last) // step + 1)

    def __str__(self) -> str:
        """In words, as in "every weekday at 09:00"."""
        return self.rule


@dataclass(frozen=True)
class Schedule:
    at: datetime
    repeat: Repeat | None


def read_schedule(when: str | None, repeat: str | None, now: datetime) -> Schedule:
    """`now` is in the owner's zone. With neither a time nor a repeat, it is now."""
    try:
        at = datetime.fromisoformat(when) if when else now
    except ValueError:
        raise WhenError("That is no time.") from None
    return Schedule(
        at if at.tzinfo else at.replace(tzinfo=now.tzinfo), Repeat(repeat) if repeat else None
    )


def local_time(at: datetime, zone: ZoneInfo) -> str:
    """As it is read back to the owner."""
    local = at.astimezone(zone)
    return f"{local:%A} {local.day} {local:%B %Y, %H:%M} ({zone})"
