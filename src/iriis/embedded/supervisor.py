"""Keeps one server running for as long as a block lasts."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from iriis.core.errors import IriisError, describe
from iriis.embedded import logs
from iriis.embedded.processes import Child, Command, end_orphans

logger = logging.getLogger(__name__)

# Generous, because replaying a database's log on a slow disk is no failure.
_START_SECONDS = 120
_START_ATTEMPTS = 3


@dataclass(frozen=True)
class Server:
    name: str
    command: Command
    # Raises until the server can do its work.
    probe: Callable[[], Awaitable[None]]
    remedy: str
    # Runs in a thread before each start, when no earlier copy is left.
    repair: Callable[[], None] = lambda: None
    stop_seconds: float = 3


@asynccontextmanager
async def supervise(server: Server, home: Path) -> AsyncIterator[None]:
    """Enters once the server is ready. The caller holds `hold_server` and the ports."""
    supervisor = _Supervisor(server, home)
    try:
        await supervisor.start()
        watching = asyncio.create_task(supervisor.watch())
        try:
            yield
        finally:
            watching.cancel()
            await asyncio.wait([watching])
    finally:
        await supervisor.stop()


class _Supervisor:
    def __init__(self, server: Server, home: Path) -> None:
        self._server = server
        self._home = home
        self._log = logs.log_file(home, server.name)
        self._record = home / f"{server.name.lower()}.pid"
        self._child: Child | None = None

    async def start(self) -> None:
        # A first failure can be chance: Temporal picks some of its inner ports at random.
        for attempt in range(_START_ATTEMPTS):
            await asyncio.sleep(0.2 * attempt)
            try:
                child = await self._launch()
                if await self._becomes_ready(child):
                    return
                cause = f"it exited with status {child.status}"
            except OSError as error:
                cause = describe(error)
        raise self._failure(cause)

    async def stop(self) -> None:
        if self._child:
            await self._child.stop(self._server.stop_seconds)

    async def watch(self) -> None:
        pause = 0.0
        while True:
            started = time.monotonic()
            while self._child and self._child.status is None:
                await asyncio.sleep(0.25)
                logs.trim(self._log)
            logger.warning("Restarting %s, which stopped; see %s", self._server.name, self._log)
            pause = 0 if time.monotonic() - started > 10 else min(2 * pause + 0.1, 10)
            await asyncio.sleep(pause)
            try:
                await self.start()
            except Exception as error:
                logger.error("%s", describe(error))
                await self.stop()

    async def _launch(self) -> Child:
        await self.stop()
        await asyncio.to_thread(self._clear_up)
        self._child = Child(self._server.command, log=self._log, record=self._record)
        return self._child

    def _clear_up(self) -> None:
        end_orphans(self._server.command, self._record)
        logs.trim(logs.log_file(self._home, self._server.name))
        self._server.repair()

    async def _becomes_ready(self, child: Child) -> bool:
        deadline = time.monotonic() + _START_SECONDS
        while child.status is None:
            try:
                async with asyncio.timeout(10):
                    await self._server.probe()
            except Exception as error:
                if time.monotonic() > deadline:
                    cause = f"no answer in {_START_SECONDS} s; {describe(error)}"
                    raise self._failure(cause) from None
                await asyncio.sleep(0.03)
            else:
                return True
        return False

    def _failure(self, cause: str) -> IriisError:
        return start_failure(self._server.name, cause, self._log, self._server.remedy)


def start_failure(name: str, cause: str, log: Path, remedy: str) -> IriisError:
    return IriisError(
        f"{name} did not start ({cause}). The end of {log}:\n{logs.tail(log)}\n{remedy}"
    )
