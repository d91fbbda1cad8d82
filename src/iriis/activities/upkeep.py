"""The loops that a worker runs beside its activities."""

import asyncio
import logging
import socket
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from functools import partial
from uuid import uuid4

from temporalio.service import RPCError

from iriis.activities.services import Services
from iriis.agent.context import greeting
from iriis.core.errors import SettingsError
from iriis.core.mind import InMind
from iriis.core.settings import Settings
from iriis.core.tasks import alongside
from iriis.core.watching import FileWatch, LiveSettings
from iriis.memory.selection import select
from iriis.models.events import NoModelError
from iriis.models.providers import lineup
from iriis.store import owner, workers
from iriis.store.database import CONNECTION_ERRORS
from iriis.store.errors import log_unexpected

log = logging.getLogger(__name__)

_LOOK_EVERY_SECONDS = 0.1


async def follow_settings(services: Services) -> None:
    """Keep the models in step with `.env`, whether the app or the owner changed it."""
    router, watch = services.router, FileWatch([services.settings.env_file])
    live = LiveSettings(router.settings)

    def read() -> Settings:
        try:
            return live.read()
        except SettingsError as error:
            log.warning("The models stay as they were. %s", error)
            return live.last_good

    wanted = read()  # It may have changed while we started.
    while True:
        async with alongside(_warm_up(services)):
            while lineup(wanted) == router.lineup:
                await asyncio.sleep(_LOOK_EVERY_SECONDS)
                await router.tidy()
                if watch.changed():
                    wanted = read()
        await router.use(wanted)


async def _warm_up(services: Services) -> None:
    """On a CPU, reading the instructions and tools is most of a first turn. Do it beforehand."""
    if not services.router.settings.only_local:
        return
    with suppress(NoModelError, *CONNECTION_ERRORS):
        now = datetime.now(await owner.timezone(services.db, services.settings))
        tools = await services.routing.choose(services.toolbox.servers, "")
        items, _ = await select(services.db, services.recall, "")
        build = partial(greeting, tools, InMind(tuple(items)), now)
        await services.router.complete(build, purpose="warm-up")


@asynccontextmanager
async def present(services: Services) -> AsyncIterator[None]:
    """Keep this worker's row fresh, which is how the API knows that a turn could run."""
    worker, host, router = uuid4(), socket.gethostname(), services.router
    written: workers.WorkerState | None = None
    due = 0.0

    async def beat() -> None:
        nonlocal written, due
        starting = "The tool servers are starting." if services.toolbox.starting else None
        obstacle = router.not_ready_reason or starting
        state = workers.WorkerState(obstacle, router.lineup, router.local_state, host)
        if state != written or time.monotonic() >= due:
            await workers.beat(services.db, worker, state)
            written, due = state, time.monotonic() + workers.BEAT_SECONDS

    await beat()
    try:
        async with alongside(every(_LOOK_EVERY_SECONDS, beat)):
            yield
    finally:
        with suppress(*CONNECTION_ERRORS):
            await workers.leave(services.db, worker)


async def every(seconds: float, job: Callable[[], Awaitable[None]]) -> None:
    while True:
        pause = seconds
        try:
            await job()
        except (*CONNECTION_ERRORS, RPCError):
            pause = min(seconds, 1)
        except Exception as error:
            log_unexpected(log, "A worker's upkeep", error)
        await asyncio.sleep(pause)
