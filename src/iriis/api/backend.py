"""The connections that the API and the worker have in common."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated
from uuid import UUID

from fastapi import Depends, Request

from iriis.core.experts import Catalogue
from iriis.core.settings import Settings
from iriis.core.watching import LiveSettings
from iriis.core.workflows import Workflows, connect
from iriis.experts.library import Library
from iriis.files.reading import Readings
from iriis.memory.recall import Recall
from iriis.models.embeddings import Embedder
from iriis.models.reranker import Reranker
from iriis.store import errors, workers
from iriis.store.database import Pool, open_database
from iriis.store.listener import Listener, listening
from iriis.tools.routing_index import ToolIndex
from iriis.tools.routing_search import ToolSearch
from iriis.vision.perception import Perception
from iriis.voice.hearing import Hearing
from iriis.voice.speaking import Speaking


@dataclass(frozen=True)
class Backend:
    settings: Settings
    db: Pool
    listener: Listener
    workflows: Workflows
    embedder: Embedder
    tool_search: ToolSearch
    # The address of Temporal's web UI, if it is known.
    temporal_ui: str | None
    installation: UUID
    live_settings: LiveSettings
    recall: Recall

    @cached_property
    def hearing(self) -> Hearing:
        return Hearing(self.live_settings)

    @cached_property
    def speaking(self) -> Speaking:
        return Speaking(self.live_settings)

    @cached_property
    def perception(self) -> Perception:
        return Perception(self.live_settings)

    @cached_property
    def library(self) -> Library:
        return Library(self.settings)

    async def fresh_catalogue(self) -> Catalogue:
        """`library` can be half a second old, and a flow is often used as soon as it is saved."""
        return await asyncio.to_thread(Library(self.settings).current)

    @cached_property
    def readings(self) -> Readings:
        return Readings(self.db, self.settings, self.hearing)


@asynccontextmanager
async def open_backend(
    settings: Settings, database_url: str, temporal_address: str, temporal_ui: str | None = None
) -> AsyncIterator[Backend]:
    async with (
        open_database(database_url) as db,
        listening(database_url) as listener,
        errors.recording(db),
        Embedder(settings.cache) as embedder,
        Reranker(settings.cache) as reranker,
        ToolIndex(embedder) as index,
    ):
        client = await connect(temporal_address, settings.temporal_namespace)
        installation = await workers.installation(db)
        workflows = Workflows(client, installation)
        await workflows.check()
        backend = Backend(
            settings,
            db,
            listener,
            workflows,
            embedder,
            ToolSearch(db, index),
            temporal_ui or settings.temporal_ui_url,
            installation,
            LiveSettings(settings),
            Recall(db, embedder, reranker),
        )
        async with backend.hearing, backend.speaking, backend.perception, backend.readings:
            yield backend


async def _backend_of(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


BackendDep = Annotated[Backend, Depends(_backend_of)]
