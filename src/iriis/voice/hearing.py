"""Turns speech into text."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from iriis.core.errors import UnavailableError
from iriis.core.watching import LiveSettings


@dataclass(frozen=True)
class Passage:
    """`start` and `end` are seconds into the recording."""

    start: float
    end: float
    text: str


class Hearing:
    """One for each process. Sound is mono PCM16 at 16 kHz."""

    def __init__(self, settings: LiveSettings) -> None:
        self._settings = settings

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        pass

    async def utterance(self, pcm: bytes) -> str:
        """Empty for silence or noise. It goes ahead of recordings."""
        raise UnavailableError("Nothing can transcribe speech yet.")

    async def recording(self, path: Path) -> AsyncGenerator[Passage, None]:
        """The passages of a headerless file, as they come."""
        yield Passage(0, 0, await self.utterance(b""))

    async def warm(self) -> None:
        """Downloads, loads and primes the model now."""
        await self.utterance(b"")
