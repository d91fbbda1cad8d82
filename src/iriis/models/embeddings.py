"""Text as vectors, from a small local model that is fetched and loaded only once it is wanted."""

import asyncio
import logging
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Self

from iriis.core.errors import IriisError, describe
from iriis.core.imports import import_alone
from iriis.core.recent import Recent
from iriis.embedded.model_files import ModelFiles

if TYPE_CHECKING:
    from iriis.models.minilm import Embedding, MiniLM, Vectors

log = logging.getLogger(__name__)

REPOSITORY = "Xenova/all-MiniLM-L6-v2"

# The 8-bit weights rank as well as the full ones, in a quarter of the space.
_WEIGHTS = "onnx/model_quantized.onnx"
_TOKENIZER = "tokenizer.json"
# Time grows with length, and a turn waits for its query.
_QUERY_TOKENS = 56
_DOCUMENT_TOKENS = 128
_PASSAGE_TOKENS = 176
_KEPT_AT_ONCE = 100
_RETRY_SECONDS = 300


class Embedder:
    """One for each process. `problem` says why the last attempt to load failed."""

    def __init__(self, cache: Path) -> None:
        self.folder = cache / "minilm"
        self.problem = ""
        self._files = ModelFiles(
            "The embedding model",
            (self.folder / _TOKENIZER, self.folder / _WEIGHTS),
            ["weights", str(self.folder), REPOSITORY, _TOKENIZER, _WEIGHTS],
            retry_seconds=0,  # Loading has its own pause, whatever made it fail.
        )
        self._model: MiniLM | None = None
        self._loading: asyncio.Task[None] | None = None
        self._retry_at = 0.0
        self._thread = ThreadPoolExecutor(1, "embedder")
        self._side_thread = ThreadPoolExecutor(1, "indexer")
        self._bulk = asyncio.Lock()
        self._queries: Recent[str, asyncio.Future[Embedding]] = Recent(32)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        if self._loading:
            self._loading.cancel()
            await asyncio.wait([self._loading])
        await self._files.close()
        for thread in (self._thread, self._side_thread):
            thread.shutdown(wait=False, cancel_futures=True)
        self._model = None

    @property
    def downloaded(self) -> bool:
        return self._files.present

    @property
    def loaded(self) -> bool:
        return self._model is not None

    @property
    def failed_lately(self) -> bool:
        return time.monotonic() < self._retry_at

    def begin_loading(self) -> None:
        idle = self._loading is None or self._loading.done()
        if idle and not self.loaded and not self.failed_lately:
            self._loading = asyncio.create_task(self._load())

    async def load(self) -> bool:
        """Whether the model can be used. A caller that gives up does not stop the download."""
        self.begin_loading()
        if self._loading and not self._loading.done():
            await asyncio.shield(self._loading)
        return self.loaded

    async def fetch(self) -> bool:
        """Whether the model is on disk. One that is there already is not loaded for this."""
        return self.downloaded or await self.load()

    async def embed(self, query: str) -> "Embedding":
        """For a message or a search, after `load`. Nothing of it is written to disk."""
        return await asyncio.shield(self.begin(query))

    def begin(self, query: str) -> "asyncio.Future[Embedding]":
        """Starts the work that `embed` then waits for."""
        if (work := self._queries.get(query)) is None:
            work = self._submit(query, _QUERY_TOKENS)
            self._queries.put(query, work)
        return work

    async def embed_private(self, text: str) -> "Vectors":
        """For the search index, after `load`. No query waits for it, and nothing is cached."""
        assert self._model
        work = self._side_thread.submit(self._model.embed, text, _PASSAGE_TOKENS)
        return (await asyncio.wrap_future(work)).whole

    async def embed_all(self, texts: Sequence[str]) -> "dict[str, Vectors]":
        """After `load`. The vectors stay in the shared cache, so this is not for private text."""
        assert self._model
        model = self._model
        async with self._bulk:
            found = await asyncio.to_thread(model.recall, texts)
            missing = [text for text in dict.fromkeys(texts) if text not in found]
            for start in range(0, len(missing), _KEPT_AT_ONCE):
                # One at a time, so that a query is never more than one text from its turn.
                made = {
                    text: (await self._submit(text, _DOCUMENT_TOKENS)).whole
                    for text in missing[start : start + _KEPT_AT_ONCE]
                }
                await asyncio.to_thread(model.keep, made)
                found |= made
        return found

    def _submit(self, text: str, most_tokens: int) -> "asyncio.Future[Embedding]":
        assert self._model
        return asyncio.wrap_future(self._thread.submit(self._model.embed, text, most_tokens))

    async def _load(self) -> None:
        try:
            await self._files.fetch()
            self._model = await asyncio.wrap_future(self._thread.submit(self._open))
            self.problem = ""
        except (IriisError, OSError) as error:
            if str(error) != self.problem:
                log.warning("Tools and memories are matched by words alone. %s", error)
            self.problem = str(error)
            self._retry_at = time.monotonic() + _RETRY_SECONDS

    def _open(self) -> "MiniLM":
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        # numpy's own threads would spin after each product, and ours are too small to need them.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        files = (self.folder / name for name in (_WEIGHTS, _TOKENIZER, "vectors.sqlite"))
        try:
            model: MiniLM = import_alone("iriis.models.minilm").MiniLM(*files)
        except Exception as error:
            raise IriisError(
                f"The embedding model could not be loaded ({describe(error)}). "
                f"Delete {self.folder} and restart Iriis, which downloads it again."
            ) from None
        return model
