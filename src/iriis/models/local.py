"""The model on this machine: waiting for it to arrive, and letting the owner go first."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Protocol

from iriis.core.errors import IriisError
from iriis.core.progress import Progress
from iriis.models.adapter import Model
from iriis.models.connections import Connections, warm
from iriis.models.events import Waiting
from iriis.models.health import DATABASE_ERRORS
from iriis.models.providers import local_endpoint
from iriis.store import models as store
from iriis.store.database import Pool

# A claim outlasts its request, so background work does not slip in between a turn's steps.
_CLAIM_SECONDS = 3.0
_POLL_SECONDS = 0.2


class ServedModel(Protocol):
    @property
    def base_url(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def context_tokens(self) -> int: ...
    @property
    def vision(self) -> bool: ...


class LocalServer(Protocol):
    @property
    def ready(self) -> bool: ...
    @property
    def progress(self) -> Progress | None: ...
    async def model(self) -> ServedModel: ...


class Local:
    def __init__(self, server: LocalServer, db: Pool, connections: Connections) -> None:
        self._server = server
        self._db = db
        self._connections = connections
        self._current: tuple[ServedModel, Model] | None = None
        self._fault: str | None = None
        # Other models have been chosen, so the download is no longer worth waiting for.
        self.superseded = False

    @property
    def ready(self) -> bool:
        return self._server.ready

    @property
    def status(self) -> str:
        """Why it is not ready."""
        progress = self._server.progress
        if progress and not progress.finished and not self._fault:
            return str(progress)
        return self._fault or "The local model is starting"

    async def load(self) -> None:
        await warm(local_endpoint("http://localhost/v1"))

    async def model(self) -> Model:
        """Waits for it to be served. Raises `IriisError` if it cannot be."""
        self._fault = None
        try:
            served = await self._server.model()
        except IriisError as error:
            self._fault = str(error)
            raise
        if not self._current or self._current[0] != served:
            endpoint = local_endpoint(served.base_url)
            adapter = await self._connections.open(endpoint)
            # Ollama drops what overflows its context without a word, so the limit is ours to keep.
            images = None if served.vision else 0
            model = Model(served.name, endpoint, adapter, served.context_tokens, images)
            self._current = served, model
        return self._current[1]

    async def arrival(self) -> AsyncGenerator[Waiting | Model, None]:
        """`model`, with notes on the progress until then."""
        waiting = asyncio.create_task(self.model())
        try:
            while not (await asyncio.wait([waiting], timeout=_POLL_SECONDS))[0]:
                if self.superseded and not self.ready:
                    raise IriisError("Other models have been chosen.")
                if not self.ready:
                    yield Waiting(self.status)
        finally:
            waiting.cancel()
        yield waiting.result()

    async def keep_claimed(self) -> None:
        """Runs beside a request of the owner's. The claim is a row, so every worker sees it."""
        while True:
            with suppress(*DATABASE_ERRORS):
                await store.claim_local_model(self._db, _CLAIM_SECONDS)
            await asyncio.sleep(_CLAIM_SECONDS / 3)

    async def until_claimed(self) -> None:
        await self._until(claimed=True)

    async def until_free(self) -> None:
        await self._until(claimed=False)

    async def _until(self, *, claimed: bool) -> None:
        while True:
            with suppress(*DATABASE_ERRORS):
                if await store.local_model_claimed(self._db) == claimed:
                    return
            await asyncio.sleep(_POLL_SECONDS)
