"""Scores texts against a query with a cross-encoder.

It runs in a process of its own, which gives back all its memory when searches stop.
"""

import asyncio
import json
import logging
import os
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from iriis.core.errors import IriisError, describe
from iriis.core.progress import ignore
from iriis.core.text import clean
from iriis.embedded.downloads import download
from iriis.embedded.locks import wait_for_lock

log = logging.getLogger(__name__)

REPOSITORY = "cross-encoder/ms-marco-MiniLM-L6-v2"

_RETRY_SECONDS = 300
_ANSWER_SECONDS = 20


class Reranker:
    """One for each process. `problem` says why the last attempt to use it failed."""

    def __init__(self, cache: Path, idle_seconds: float = 30) -> None:
        self.folder = cache / "reranker"
        self.problem = ""
        self._files = (self.folder / "model-1.onnx", self.folder / "tokenizer.json")
        self._idle_seconds = idle_seconds
        self._retry_at = 0.0
        self._fetching: asyncio.Task[None] | None = None
        self._child: Process | None = None
        self._dismissal: asyncio.Task[None] | None = None
        self._in_use = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        for task in filter(None, (self._fetching, self._dismissal)):
            task.cancel()
            await asyncio.wait([task])
        await self._stop()

    @property
    def downloaded(self) -> bool:
        return all(os.access(file, os.R_OK) for file in self._files)

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.returncode is None

    async def fetch(self) -> bool:
        """Whether the model is on disk. A caller that gives up does not stop the download."""
        if not self.downloaded and time.monotonic() >= self._retry_at:
            if self._fetching is None or self._fetching.done():
                self._fetching = asyncio.create_task(self._fetch())
            await asyncio.shield(self._fetching)
        return self.downloaded

    async def start(self) -> None:
        """Lets the model load while the caller finds the texts."""
        if not self.running:
            async with self._in_use:
                await self._start()

    async def scores(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """From about -11 for no bearing to 10 for a plain answer. None without the model."""
        async with self._in_use:
            if (child := await self._start()) is None:
                return None
            try:
                return await _ask(child, query, texts)
            except (OSError, ValueError) as error:
                await self._stop()
                self._fail(
                    f"The reranking model gave no answer ({describe(error)}). If that goes on, "
                    f"delete {self.folder}, which Iriis downloads again."
                )
                return None
            except asyncio.CancelledError:
                await self._stop()  # Its answer would be taken for that of the next search.
                raise

    async def _start(self) -> Process | None:
        if not self.running:
            if not self.downloaded or time.monotonic() < self._retry_at:
                return None
            try:
                self._child = await _spawn(self._files)
            except OSError as error:
                self._fail(f"The reranking model could not be started ({describe(error)}).")
                return None
        if self._dismissal:
            self._dismissal.cancel()
        self._dismissal = asyncio.create_task(self._stop_when_idle())
        return self._child

    async def _stop_when_idle(self) -> None:
        await asyncio.sleep(self._idle_seconds)
        async with self._in_use:
            await self._stop()

    async def _stop(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()

    async def _fetch(self) -> None:
        try:
            async with wait_for_lock(self.folder.with_suffix(".lock")) as lock:
                if not self.downloaded:
                    arguments = ["cross-encoder", str(self._files[0]), REPOSITORY]
                    await download("The reranking model", arguments, lock=lock, report=ignore)
        except (IriisError, OSError) as error:
            self._fail(str(error))

    def _fail(self, problem: str) -> None:
        if problem != self.problem:
            log.warning("Search results are not reranked. %s", problem)
        self.problem = problem
        self._retry_at = time.monotonic() + _RETRY_SECONDS


async def _spawn(files: Sequence[Path]) -> Process:
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "iriis.models.cross_encoder", *map(str, files)),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,  # A traceback might quote the owner.
        env=os.environ | {"ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,
    )


async def _ask(child: Process, query: str, texts: Sequence[str]) -> list[float]:
    assert child.stdin
    assert child.stdout
    child.stdin.write(json.dumps([clean(query), texts]).encode() + b"\n")
    async with asyncio.timeout(_ANSWER_SECONDS):
        if not (line := await child.stdout.readline()):
            raise OSError("its process ended")
    scores: list[float] = json.loads(line)
    return scores
