"""Turns speech into text, with the first engine in `IRIIS_HEARING` that works."""

import asyncio
import io
import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from pathlib import Path
from typing import BinaryIO, Self, TypeVar

from iriis.core.errors import SettingsError, UnavailableError
from iriis.core.settings import ModelChoice, Settings
from iriis.core.watching import LiveSettings
from iriis.models.providers import hosted_endpoint
from iriis.voice.detector import Detector
from iriis.voice.hosted_engine import HostedEngine, RateLimitError
from iriis.voice.local_engine import LocalEngine
from iriis.voice.pauses import pieces
from iriis.voice.sound import FRAME_BYTES, Heard, Passage, Speech

__all__ = ["Hearing", "Passage"]

log = logging.getLogger(__name__)

T = TypeVar("T")
Engine = LocalEngine | HostedEngine

_REST_SECONDS = 30
# A recording waits out this many rate limits in a row, if each is this short.
_WAITS, _LONGEST_WAIT_SECONDS = 3, 65


class Hearing:
    """One for each process. Sound is mono PCM16 at 16 kHz.

    Its methods raise `UnavailableError` when nothing can transcribe.
    """

    def __init__(self, settings: LiveSettings, idle_seconds: float = 120) -> None:
        self.detector = Detector(idle_seconds)
        self._settings = settings
        self._idle_seconds = idle_seconds
        self._engines: dict[object, Engine] = {}
        self._resting_until: dict[Engine, float] = {}
        self._last_language = "en"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.detector.close()
        for engine in self._engines.values():
            await engine.close()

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
        await self._first(self._read_settings(), lambda engine: engine.warm())

    async def _passages(self, sound: BinaryIO, *, live: bool) -> AsyncGenerator[Passage, None]:
        settings = self._read_settings()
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
                return await self._first(settings, lambda engine: engine.hear(speech))
            except RateLimitError as error:
                if not waits or error.seconds > _LONGEST_WAIT_SECONDS:
                    raise
                waits -= 1
                await asyncio.sleep(error.seconds)

    async def _first(self, settings: Settings, use: Callable[[Engine], Awaitable[T]]) -> T:
        """An engine that has just failed is tried last."""
        engines = [self._engine(choice, settings) for choice in settings.hearing]
        now = time.monotonic()
        problems, waits = [], []
        for engine in sorted(engines, key=lambda each: self._resting_until.get(each, 0) > now):
            try:
                return await use(engine)
            except UnavailableError as error:
                log.warning("%s could not transcribe. %s", engine.label, error)
                self._resting_until[engine] = time.monotonic() + _REST_SECONDS
                problems.append(f"{engine.label}: {error}")
                if isinstance(error, RateLimitError):
                    waits.append(error.seconds)
        problem = " ".join(["Speech could not be transcribed.", *problems])
        raise RateLimitError(problem, min(waits)) if waits else UnavailableError(problem)

    def _engine(self, choice: ModelChoice, settings: Settings) -> Engine:
        local = choice.provider == "local"
        key = (choice, local or hosted_endpoint(choice.provider, settings).source)
        if key not in self._engines:
            self._engines[key] = (
                LocalEngine(choice.name, settings, self._idle_seconds)
                if local
                else HostedEngine(choice, settings)
            )
        return self._engines[key]

    def _read_settings(self) -> Settings:
        with suppress(SettingsError):  # A mistake in `.env` is reported where it is watched.
            self._settings.read()
        return self._settings.last_good
