"""The one way to ask a model anything."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Self
from uuid import UUID

from iriis.core.errors import IriisError
from iriis.core.messages import Budget, Prompt
from iriis.core.settings import Settings
from iriis.models.adapter import Model
from iriis.models.connections import Connections
from iriis.models.events import ModelEvent, NoModelError, Waiting, final_text
from iriis.models.health import HealthBook
from iriis.models.hosted import HostedModels
from iriis.models.local import Local, LocalServer
from iriis.models.proof import ONE_WORD
from iriis.models.routing import NO_MODELS, Job, Routing
from iriis.store.database import Pool

_SECONDS_BETWEEN_NOTES = 3.0
_LOCAL_START_SECONDS = 15.0
_CHECK = Job(lambda budget: ONE_WORD, "check")


@dataclass(frozen=True)
class ModelCheck:
    name: str
    ok: bool
    detail: str


class Router:
    """Entering starts to load the SDKs and to discover models, and waits for neither."""

    def __init__(self, settings: Settings, db: Pool, local: LocalServer | None) -> None:
        self._first_token_seconds = settings.first_token_seconds
        self._connections = Connections()
        self._hosted = HostedModels(settings, self._connections)
        self._local = Local(local, db, self._connections) if local else None
        self._book = HealthBook(db, [*self._hosted.sources, "local"])

    async def __aenter__(self) -> Self:
        self._loading = asyncio.create_task(self._load())
        self._upkeep = asyncio.create_task(self._keep_up())
        return self

    async def __aexit__(self, *error: object) -> None:
        self._upkeep.cancel()
        self._loading.cancel()
        await asyncio.gather(self._upkeep, self._loading, return_exceptions=True)
        await self._hosted.close()
        await self._book.close()
        await self._connections.close()

    @property
    def ready(self) -> bool:
        return self.not_ready_reason is None

    @property
    def not_ready_reason(self) -> str | None:
        if not self._loading.done():
            return "The model clients are loading"
        if self._hosted.models or (self._local and self._local.ready):
            return None
        reasons = [f"{provider}: {fault}" for provider, fault in self._hosted.faults.items()]
        if self._local:
            reasons.append(self._local.status)
        return " ".join(reasons) or ("Looking for models" if self._hosted.sources else NO_MODELS)

    def supersede(self) -> None:
        """Requests that wait for the local model to arrive give up."""
        if self._local:
            self._local.superseded = True

    async def loaded(self) -> None:
        await asyncio.shield(self._loading)

    async def stream(
        self,
        build: Callable[[Budget], Prompt],
        *,
        purpose: str,
        turn: UUID | None = None,
        background: bool = False,
        hosted_only: bool = False,
    ) -> AsyncGenerator[ModelEvent, None]:
        """Ends with `Finished`, or raises `NoModelError`. `build` runs after each `Started`."""
        await self.loaded()
        note, next_note = None, 0.0
        async with aclosing(
            self._routing(Job(build, purpose, turn, background, hosted_only)).run()
        ) as events:
            async for event in events:
                if isinstance(event, Waiting):
                    if event == note or time.monotonic() < next_note:
                        continue
                    note, next_note = event, time.monotonic() + _SECONDS_BETWEEN_NOTES
                yield event

    async def complete(
        self, build: Callable[[Budget], Prompt], *, purpose: str, background: bool = True
    ) -> str:
        return await final_text(self.stream(build, purpose=purpose, background=background))

    async def check(self) -> list[ModelCheck]:
        """Ask every model for one word, whether it is resting, retired or well."""
        await self.loaded()
        await self._hosted.discover()
        checks = [self._check(model) for model in self._hosted.models]
        if self._local:
            checks.append(self._check_local(self._local))
        faults = [ModelCheck(name, False, fault) for name, fault in self._hosted.faults.items()]
        return [*faults, *await asyncio.gather(*checks)] or [ModelCheck("models", False, NO_MODELS)]

    async def _check(self, model: Model) -> ModelCheck:
        routing, started = self._routing(_CHECK), time.monotonic()
        try:
            async for _ in routing.run(only=model):
                pass
        except NoModelError:
            return ModelCheck(model.label, False, routing.reasons[model.label])
        return ModelCheck(model.label, True, f"Answered in {time.monotonic() - started:.1f} s.")

    async def _check_local(self, local: Local) -> ModelCheck:
        try:
            async with asyncio.timeout(_LOCAL_START_SECONDS):
                model = await local.model()
        except TimeoutError:
            return ModelCheck("local", False, f"{local.status}. Check again when that is done.")
        except IriisError as error:
            return ModelCheck("local", False, str(error))
        return await self._check(model)

    def _routing(self, job: Job) -> Routing:
        local = None if job.hosted_only else self._local
        return Routing(job, self._hosted, local, self._book, self._first_token_seconds)

    async def _load(self) -> None:
        await self._hosted.load()
        if self._local:
            await self._local.load()

    async def _keep_up(self) -> None:
        await self._book.forget_other_sources()
        await self.loaded()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._hosted.keep_discovering())
            if self._local:
                with suppress(IriisError):  # `status` keeps it.
                    await self._local.model()
