"""Local perception, in processes of its own."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Self

from iriis.core.sight import Percept, Scale
from iriis.core.watching import LiveSettings


@dataclass(frozen=True)
class Seen:
    """`problem` is why a part of `percept` is missing."""

    frame: int
    percept: Percept
    problem: str | None = None


class Watch:
    """One camera's frames. Work is only ever done on the newest."""

    # Of the owner's instrument, if one is chosen.
    scale: Scale | None = None

    def show(self, frame: int, jpeg: bytes) -> None:
        """Returns at once."""
        raise NotImplementedError

    def seen(self) -> AsyncGenerator[Seen, None]:
        """Does the work for as long as it is iterated."""
        raise NotImplementedError

    async def snapshot(self) -> tuple[bytes, Percept] | None:
        """The newest frame at 640 pixels, with what is known to hold for it. None without one."""
        raise NotImplementedError


class Perception:
    """One for each process."""

    def __init__(self, settings: LiveSettings) -> None:
        self._settings = settings

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        pass

    async def detector(self) -> tuple[str | None, str | None]:
        """Its name if it is loaded, or else why it is not. It waits a few seconds at most."""
        raise NotImplementedError

    def watch(self) -> Watch:
        return Watch()
