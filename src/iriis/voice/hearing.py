"""Turns speech into text, with the first engine in `IRIIS_HEARING` that works."""

import asyncio
import io
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path
from typing import BinaryIO, Self

from iriis.core.settings import ModelChoice, Settings
from iriis.core.watching import LiveSettings
from iriis.voice.detector import Detector
from iriis.voice.failover import Failover
from iriis.voice.hosted_engine import HostedEngine
from iriis.voice.local_engine import LocalEngine
from iriis.voice.pauses import pieces
from iriis.voice.service import RateLimitError
from iriis.voice.sound import FRAME_BYTES, Heard, Passage, Speech

__all__ = ["Hearing", "Passage"]

Engine = LocalEngine | HostedEngine

# A recording waits out this many rate limits in a row, if each is this short.
_WAITS, _LONGEST_WAIT_SECONDS = 3, 65


class Hearing:
    """One for each process. Sound is mono PCM16 at 16 kHz.

    Its methods raise `UnavailableError` when nothing can transcribe.
    """

    def __init__(self, settings: LiveSettings, idle_seconds: float = 120) -> None:
        self.detector = Detector(idle_seconds)
        self._idle_seconds = idle_seconds
        self._engines: Failover[Engine] = Failover(
            settings, lambda each: each.hearing, self._engine, "Speech could not be transcribed."
        )
        self._last_language = "en"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.detector.close()
        await self._engines.close()

    async def utterance(self, pcm: bytes) -> str:
        """Empty for silence or noise. It goes ahead of recordings."""
        return " ".join([each.text async for each in self._passages(io.BytesIO(pcm), live=True)])

    async def recording(self, path: Path) -> AsyncGenerator[Passage, None]:
        """The passages of a headerless file of any length, as they come."""
        with path.open("rb") as sound:
            async with aclosing(self._passages(sound, live=False)) as passages:
                async for passage in passages:
                    yield passage

    async def warm(self) -> None:
        """Downloads, loads and primes the model now, and keeps it loaded for a while."""
        await self.detector.track().feed(bytes(FRAME_BYTES))
        await self._engines.first(self._engines.read_settings(), lambda engine: engine.warm())

    async def _passages(self, sound: BinaryIO, *, live: bool) -> AsyncGenerator[Passage, None]:
        settings = self._engines.read_settings()
        known = settings.hearing_language if live else None
        likely = settings.hearing_language or self._last_language
        async with aclosing(pieces(sound, self.detector.track())) as speech:
            async for start, pcm in speech:
                heard = await self._hear(settings, Speech(pcm, live, known, likely))
                if heard.passages and heard.language:
                    likely = heard.language
                    if live:  # A recording may be of anyone.
                        self._last_language = likely
                for each in heard.passages:
                    yield Passage(
                        round(start + each.start, 2), round(start + each.end, 2), each.text
                    )

    async def _hear(self, settings: Settings, speech: Speech) -> Heard:
        waits = 0 if speech.live else _WAITS
        while True:
            try:
                return await self._engines.first(settings, lambda engine: engine.hear(speech))
            except RateLimitError as error:
                if not waits or error.seconds > _LONGEST_WAIT_SECONDS:
                    raise
                waits -= 1
                await asyncio.sleep(error.seconds)

    def _engine(self, choice: ModelChoice, settings: Settings) -> Engine:
        if choice.provider == "local":
            return LocalEngine(choice.name, settings, self._idle_seconds)
        return HostedEngine(choice, settings)
