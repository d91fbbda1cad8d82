"""Gives items and messages their vectors. The database indexes their words itself."""

import asyncio
import time
from contextlib import suppress
from uuid import UUID

from iriis.models.embeddings import Embedder
from iriis.store import search_backlog as backlog
from iriis.store.database import Pool

# A search embeds this many itself, so a smaller backlog is no reason to keep the model in memory.
FEW = 48
_LOOK_EVERY_SECONDS = 0.5
# A process that ends sooner has no use for the model, and one that is starting has other work.
_SETTLE_SECONDS = 5


class Indexer:
    def __init__(self, db: Pool, embedder: Embedder) -> None:
        self._db = db
        self._embedder = embedder
        # Or an import and the worker would both take the newest text.
        self._one_at_a_time = asyncio.Lock()

    async def run(self) -> None:
        """The worker's part: newest first, items before messages, and no backlog during a turn."""
        if await backlog.any_item_embedded(self._db):
            self._embedder.begin_loading()  # The next prompt will want it.
        settled = time.monotonic() + _SETTLE_SECONDS
        while True:
            await asyncio.sleep(_LOOK_EVERY_SECONDS)
            due = await backlog.size(self._db, FEW)
            worth_loading = (due.items or due.passages == FEW) and time.monotonic() > settled
            if worth_loading or (self._embedder.loaded and (due.items or due.passages)):
                # The very next prompt may need a new item, and turns can come without a pause.
                if 0 < due.items < FEW and await self._embedder.load():
                    await self.embed_items(FEW)
                await self._work_between_turns()

    async def ready(self, download_seconds: float) -> bool:
        """Whether the model can be used, once it has had that long to arrive."""
        with suppress(TimeoutError):
            async with asyncio.timeout(download_seconds):
                await self._embedder.fetch()
        return (self._embedder.loaded or self._embedder.downloaded) and await self._embedder.load()

    async def embed_items(self, most: int) -> None:
        """After `ready`. Someone is waiting for these, so they do not stand back for turns."""
        for _ in range(most):
            if not await self._embed_item():
                return

    async def embed_passages(self, conversation: UUID | None, most: int) -> None:
        """As `embed_items`."""
        for _ in range(most):
            if not await self._embed_passage(conversation):
                return

    async def _work_between_turns(self) -> None:
        while not await backlog.turn_under_way(self._db) and await self._embedder.load():
            if not (await self._embed_item() or await self._embed_passage(None)):
                return

    async def _embed_item(self) -> bool:
        async with self._one_at_a_time:
            if due := await backlog.newest_item(self._db):
                vector = await self._embedder.embed_private(due.text)
                await backlog.save_item(self._db, due.id, vector.tolist())
        return due is not None

    async def _embed_passage(self, conversation: UUID | None) -> bool:
        async with self._one_at_a_time:
            if due := await backlog.newest_passage(self._db, conversation):
                vector = await self._embedder.embed_private(due.text)
                await backlog.save_passage(self._db, due.id, vector.tolist())
        return due is not None
