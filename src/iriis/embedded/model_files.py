"""A model's files in the cache, which are downloaded once however many processes want them."""

import asyncio
import os
import time
from collections.abc import Sequence
from pathlib import Path

from iriis.core.errors import IriisError, UnavailableError
from iriis.core.progress import ignore
from iriis.embedded.downloads import download
from iriis.embedded.locks import wait_for_lock


class ModelFiles:
    """The folder of the first of `files` holds them all. `arguments` are for `downloader`.

    `remedy` ends the error if they cannot be had.
    """

    def __init__(
        self,
        name: str,
        files: Sequence[Path],
        arguments: list[str],
        *,
        retry_seconds: float,
        remedy: str = "",
    ) -> None:
        self._name = name
        self._files = files
        self._arguments = arguments
        self._retry_seconds = retry_seconds
        self._remedy = remedy
        self._retry_at = 0.0
        self._problem = ""
        self._fetching: asyncio.Task[None] | None = None

    @property
    def present(self) -> bool:
        return all(os.access(file, os.R_OK) for file in self._files)

    async def fetch(self) -> None:
        """Raises `UnavailableError`. A caller that gives up does not stop the download."""
        if not self.present and time.monotonic() >= self._retry_at:
            if self._fetching is None or self._fetching.done():
                self._fetching = asyncio.create_task(self._fetch())
            await asyncio.shield(self._fetching)
        if not self.present:
            raise UnavailableError(self._problem)

    async def close(self) -> None:
        if self._fetching:
            self._fetching.cancel()
            await asyncio.wait([self._fetching])

    async def _fetch(self) -> None:
        try:
            async with wait_for_lock(Path(f"{self._files[0].parent}.lock")) as lock:
                if not self.present:
                    await download(self._name, self._arguments, lock=lock, report=ignore)
        except (IriisError, OSError) as error:
            self._problem = f"{error} {self._remedy}".rstrip()
            self._retry_at = time.monotonic() + self._retry_seconds
