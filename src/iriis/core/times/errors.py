"""Refusals of a time or a repeat."""

from datetime import date, datetime, time

from iriis.core.errors import IriisError


class WhenError(IriisError):
    """A time or a repeat that is unclear, impossible or past. It says how to put it."""


class NoTimeOfDayError(WhenError):
    """A day alone, which can still be the start of a repeat."""

    def __init__(self, day: date) -> None:
        super().__init__(f"That is a day with no time. Add one, as in “{day} 9am”.")
        self.midnight = datetime.combine(day, time())
