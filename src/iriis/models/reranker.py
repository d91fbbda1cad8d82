"""Scores texts against a query with a cross-encoder.

It runs in a process of its own, which gives back all its memory when searches stop.
"""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from iriis.core.errors import UnavailableError
from iriis.core.text import clean
from iriis.embedded.model_files import ModelFiles
from iriis.embedded.resident import Resident, ResidentError
from iriis.embedded.resident_child import Packet

log = logging.getLogger(__name__)

REPOSITORY = "cross-encoder/ms-marco-MiniLM-L6-v2"

_RETRY_SECONDS = 300
_ANSWER_SECONDS = 20


class Reranker:
    """One for each process. `problem` says why the last attempt to use it failed."""

    def __init__(self, cache: Path, idle_seconds: float = 30) -> None:
        self.folder = cache / "reranker"
        self.problem = ""
        self._retry_at = 0.0
        graph, tokenizer = self.folder / "model-1.onnx", self.folder / "tokenizer.json"
        self._files = ModelFiles(
            "The reranking model",
            (graph, tokenizer),
            ["cross-encoder", str(graph), REPOSITORY],
            retry_seconds=_RETRY_SECONDS,
        )
        self._model = Resident(
            *("iriis.models.cross_encoder", str(graph), str(tokenizer)),
            idle_seconds=idle_seconds,
            answer_seconds=_ANSWER_SECONDS,
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._files.close()
        await self._model.stop()

    @property
    def downloaded(self) -> bool:
        return self._files.present

    @property
    def running(self) -> bool:
        return self._model.running

    async def fetch(self) -> bool:
        """Whether the model is on disk. A caller that gives up does not stop the download."""
        try:
            await self._files.fetch()
        except UnavailableError as error:
            self._note(str(error))
        return self.downloaded

    async def start(self) -> None:
        """Lets the model load while the caller finds the texts."""
        if self._usable:
            with suppress(ResidentError):  # `scores` meets it again, and reports it.
                await self._model.start()

    async def scores(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """From about -11 for no bearing to 10 for a plain answer. None without the model."""
        if not self._usable:
            return None
        try:
            return [each.value for each in await self._model.ask(Packet([clean(query), texts]))]
        except ResidentError as error:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            self._note(
                f"The reranking model gave no answer ({error}). If that goes on, "
                f"delete {self.folder}, which Iriis downloads again."
            )
            return None

    @property
    def _usable(self) -> bool:
        return time.monotonic() >= self._retry_at and (self.running or self.downloaded)

    def _note(self, problem: str) -> None:
        if problem != self.problem:
            log.warning("Search results are not reranked. %s", problem)
        self.problem = problem
