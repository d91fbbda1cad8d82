"""The durable timer: what every workflow that waits is built on."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from uuid import UUID

from temporalio import workflow

from iriis.core.workflows import WAKE_SIGNAL

# A worker that takes a workflow over replays all of it first.
_LONGEST_HISTORY = 1_000


class Sleeper:
    """The row says how long to sleep, and is asked again on waking.

    So a timer that fires late, or a row that changed meanwhile, needs no handling of its own.
    """

    def __init__(self) -> None:
        self._wakes = 0

    @workflow.signal(name=WAKE_SIGNAL)
    def wake(self) -> None:
        """The row has changed."""
        self._wakes += 1

    async def _sleep(self, seconds: float | None, summary: str, *, since: int) -> None:
        """`since` is the count of wakes from before the row was read, so that none is missed."""
        with suppress(TimeoutError):
            await workflow.wait_condition(
                lambda: self._wakes != since, timeout=seconds, timeout_summary=summary
            )

    async def _keep_time(
        self, row: UUID, advance: Callable[[], Awaitable[float | None]], summary: str
    ) -> None:
        """`advance` does what is due, and gives the seconds until more is, or None at the end."""
        while True:
            wakes = self._wakes
            seconds = await advance()
            if seconds is None and self._wakes == wakes:
                return
            if seconds and seconds > 0:
                await self._sleep(seconds, summary, since=wakes)
            if workflow.info().get_current_history_length() > _LONGEST_HISTORY:
                workflow.continue_as_new(row)
