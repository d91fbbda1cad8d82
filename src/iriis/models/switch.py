"""Changes the models while Iriis runs, without breaking a request that is under way."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Self
from uuid import UUID

from iriis.core.messages import Budget, Prompt
from iriis.core.progress import Report
from iriis.core.settings import Settings
from iriis.embedded.ollama import Ollama
from iriis.models.events import ModelEvent, NoModelError, final_text
from iriis.models.providers import lineup
from iriis.models.router import Router
from iriis.store.database import Pool
from iriis.store.workers import LocalProgress, LocalState


class ModelSwitch:
    """Stands before the current `Router`. An earlier one lives until its last request ends."""

    def __init__(self, settings: Settings, db: Pool, report: Report) -> None:
        self.settings = settings
        self.lineup = lineup(settings)
        self._db = db
        self._report = report
        self._ollama: Ollama | None = None
        self._retired: list[Router] = []
        self._requests: Counter[Router] = Counter()
        self._changing = asyncio.Lock()

    async def __aenter__(self) -> Self:
        self._router = await self._open(self.settings)
        return self

    async def __aexit__(self, *error: object) -> None:
        for router in (*self._retired, self._router):
            await router.__aexit__()
        await self._stop_ollama()

    @property
    def not_ready_reason(self) -> str | None:
        return self._router.not_ready_reason

    @property
    def local_state(self) -> LocalState:
        ollama = self._ollama if self.settings.local_choice else None
        if not ollama:
            return LocalState(bool(self.settings.local_choice), False, None, None)
        job = ollama.progress
        progress = LocalProgress(job.label, job.done, job.total) if job else None
        return LocalState(True, ollama.ready, progress, ollama.problem)

    async def use(self, settings: Settings) -> None:
        async with self._changing:
            router = await self._open(settings)
            self._retired.append(router)  # So that it is closed if we are stopped meanwhile.
            await router.loaded()
            self._router.supersede()
            self._retired[-1], self._router = self._router, router
            self.settings, self.lineup = settings, lineup(settings)
        await self.tidy()

    async def tidy(self) -> None:
        """Let go of what is no longer chosen. Call it now and then, never beside `use`."""
        for router in [each for each in self._retired if not self._requests[each]]:
            self._retired.remove(router)
            del self._requests[router]
            await router.__aexit__()
        # An answer in progress may finish, while a download ends at once.
        answering = self._retired and self._ollama and self._ollama.ready
        if not self.settings.local_choice and not answering:
            await self._stop_ollama()

    async def stream(
        self,
        build: Callable[[Budget], Prompt],
        *,
        purpose: str,
        turn: UUID | None = None,
        background: bool = False,
        hosted_only: bool = False,
    ) -> AsyncGenerator[ModelEvent, None]:
        """As `Router.stream`. A request that the earlier models failed goes on to the new ones."""
        while True:
            router = self._router
            self._requests[router] += 1
            events = router.stream(
                build, purpose=purpose, turn=turn, background=background, hosted_only=hosted_only
            )
            try:
                async with aclosing(events):
                    async for event in events:
                        yield event
                return
            except NoModelError:
                async with self._changing:
                    if router is self._router:
                        raise
            finally:
                self._requests[router] -= 1

    async def complete(
        self, build: Callable[[Budget], Prompt], *, purpose: str, background: bool = True
    ) -> str:
        return await final_text(self.stream(build, purpose=purpose, background=background))

    async def _open(self, settings: Settings) -> Router:
        if not settings.local_choice:
            return await Router(settings, self._db, None).__aenter__()
        if not self._ollama or not self._ollama.serves(settings):
            await self._stop_ollama()  # A home has room for one.
            self._ollama = await Ollama(settings, self._report).__aenter__()
        return await Router(settings, self._db, self._ollama).__aenter__()

    async def _stop_ollama(self) -> None:
        if self._ollama:
            await self._ollama.__aexit__()
            self._ollama = None
