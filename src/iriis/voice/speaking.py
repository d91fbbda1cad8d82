"""Turns text into speech, with the first engine in `IRIIS_SPEAKING` that works."""

from collections.abc import AsyncGenerator
from typing import Self

from iriis.core.errors import UnavailableError
from iriis.core.watching import LiveSettings


class Speaking:
    """One for each process. Sound is mono PCM16 at 16 kHz."""

    def __init__(self, settings: LiveSettings, idle_seconds: float = 120) -> None:
        self._settings = settings

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        pass

    async def say(self, text: str) -> AsyncGenerator[bytes, None]:
        """Plain text as sound, in pieces as they are made."""
        await self.warm()
        yield b""

    async def warm(self) -> None:
        """Downloads, loads and primes the voice now, and keeps it loaded for a while."""
        raise UnavailableError("Nothing can speak yet.")
