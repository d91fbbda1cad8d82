"""Tries the engines that a setting lists, in order, for hearing and for speaking."""

import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from typing import Generic, Protocol, TypeVar

from iriis.core.errors import SettingsError, UnavailableError
from iriis.core.settings import ModelChoice, Settings
from iriis.core.watching import LiveSettings
from iriis.models.providers import hosted_endpoint
from iriis.voice.service import RateLimitError

log = logging.getLogger(__name__)

_REST_SECONDS = 30


class Engine(Protocol):
    label: str

    async def close(self) -> None: ...


E = TypeVar("E", bound=Engine)
T = TypeVar("T")


class Failover(Generic[E]):
    """An engine that has just failed is tried last. `failure` opens the error when all have."""

    def __init__(
        self,
        settings: LiveSettings,
        listed: Callable[[Settings], tuple[ModelChoice, ...]],
        make: Callable[[ModelChoice, Settings], E],
        failure: str,
    ) -> None:
        self._settings = settings
        self._listed = listed
        self._make = make
        self._failure = failure
        self._engines: dict[object, E] = {}
        self._resting_until: dict[E, float] = {}

    def read_settings(self) -> Settings:
        with suppress(SettingsError):  # A mistake in `.env` is reported where it is watched.
            self._settings.read()
        return self._settings.last_good

    async def first(self, settings: Settings, use: Callable[[E], Awaitable[T]]) -> T:
        async def once(engine: E) -> AsyncGenerator[T, None]:
            yield await use(engine)

        [result] = [each async for each in self.stream(settings, once)]
        return result

    async def stream(
        self, settings: Settings, use: Callable[[E], AsyncGenerator[T, None]]
    ) -> AsyncGenerator[T, None]:
        """If an engine fails part of the way, the next one starts from the beginning."""
        engines = [self._engine(choice, settings) for choice in self._listed(settings)]
        now = time.monotonic()
        problems, waits = [], []
        for engine in sorted(engines, key=lambda each: self._resting_until.get(each, 0) > now):
            try:
                async with aclosing(use(engine)) as results:
                    async for result in results:
                        yield result
                return
            except UnavailableError as error:
                log.warning("%s %s: %s", self._failure, engine.label, error)
                self._resting_until[engine] = time.monotonic() + _REST_SECONDS
                problems.append(f"{engine.label}: {error}")
                if isinstance(error, RateLimitError):
                    waits.append(error.seconds)
        problem = " ".join([self._failure, *problems])
        raise RateLimitError(problem, min(waits)) if waits else UnavailableError(problem)

    async def close(self) -> None:
        for engine in self._engines.values():
            await engine.close()

    def _engine(self, choice: ModelChoice, settings: Settings) -> E:
        key = (
            choice,
            choice.provider == "local" or hosted_endpoint(choice.provider, settings).source,
        )
        if key not in self._engines:
            self._engines[key] = self._make(choice, settings)
        return self._engines[key]
