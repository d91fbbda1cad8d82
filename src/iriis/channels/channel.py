"""What the delivery workflow asks of a channel."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

from iriis.core.errors import IriisError
from iriis.core.notices import Notice


class SendError(IriisError):
    """Its text gives the cause and the remedy. `wait` is what the service asked for, in seconds."""

    def __init__(self, text: str, *, permanent: bool = False, wait: float = 0) -> None:
        super().__init__(text)
        self.permanent = permanent
        self.wait = wait


@dataclass(frozen=True)
class Sending:
    """`parts` are what earlier tries passed to `note_part`, so that none goes out twice."""

    notice: Notice
    target: str
    parts: list[str]
    note_part: Callable[[str], Awaitable[None]]


class Channel(Protocol):
    async def targets(self, notice: Notice) -> list[str]:
        """An id for each place that it should go to. No secret, since the owner is shown it."""

    async def send(self, sending: Sending) -> None:
        """Raises `SendError`. It may be called again after a crash."""

    async def withdraw(self, sending: Sending) -> None:
        """The call has stopped ringing, or the question is closed. It may never have arrived."""
