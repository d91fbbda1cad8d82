"""Turns text into speech, with the first engine in `IRIIS_SPEAKING` that works."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Self

from iriis.core.settings import ModelChoice, Settings
from iriis.core.text import clean
from iriis.core.watching import LiveSettings
from iriis.voice.failover import Failover
from iriis.voice.hosted_voice import HostedVoice
from iriis.voice.local_voice import LocalVoice

Voice = LocalVoice | HostedVoice


class Speaking:
    """One for each process. Sound is mono PCM16 at 16 kHz.

    Its methods raise `UnavailableError` when nothing can speak.
    """

    def __init__(self, settings: LiveSettings, idle_seconds: float = 120) -> None:
        self._settings = settings
        self._idle_seconds = idle_seconds
        self._voices: Failover[Voice] = Failover(
            settings, lambda each: each.speaking, self._voice, "Nothing could be spoken."
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._voices.close()

    async def say(self, text: str) -> AsyncGenerator[bytes, None]:
        """Plain text as sound, in pieces as they are made.

        If a voice breaks off, the next one says the whole text, so that no word is lost.
        """
        if words := _words(text):
            sound = self._voices.stream(self._voices.read_settings(), lambda each: each.say(words))
            async with aclosing(sound):
                async for piece in sound:
                    yield piece

    async def whole(self, text: str) -> bytes:
        """The sound in one piece, with nothing from a voice that broke off."""

        async def record(voice: Voice) -> bytes:
            return b"".join([piece async for piece in voice.say(words)])

        words = _words(text)
        return await self._voices.first(self._voices.read_settings(), record) if words else b""

    async def warm(self) -> None:
        """Downloads, loads and primes the voice now, and keeps it loaded for a while."""
        await self._voices.first(self._voices.read_settings(), lambda voice: voice.warm())

    def _voice(self, choice: ModelChoice, settings: Settings) -> Voice:
        if choice.provider == "local":
            return LocalVoice(choice.name, settings, self._idle_seconds)
        return HostedVoice(choice, settings, lambda: self._settings.last_good)


def _words(text: str) -> str:
    # espeak takes a control character for a command.
    text = re.sub(r"[\x00-\x1f]", " ", clean(text)).strip()
    return text if any(char.isalnum() for char in text) else ""
