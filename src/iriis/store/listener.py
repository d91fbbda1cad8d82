"""Postgres notifications. They only say “look again”: a missed one costs time, never data."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import asyncpg

from iriis.core.tasks import alongside, wait_at_most
from iriis.store.database import CONNECTION_ERRORS, Db

_CHANNEL = "iriis"


async def notify(db: Db, topic: str) -> None:
    await db.execute("SELECT pg_notify($1, $2)", _CHANNEL, topic)


class Listener:
    """One connection, shared by everything in the process that waits."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._watchers: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    @contextmanager
    def watch(self, topic: str) -> Iterator[asyncio.Event]:
        changed = asyncio.Event()
        self._watchers[topic].add(changed)
        try:
            yield changed
        finally:
            self._watchers[topic].discard(changed)
            if not self._watchers[topic]:
                del self._watchers[topic]

    async def run(self) -> None:
        while True:
            with suppress(*CONNECTION_ERRORS, asyncpg.PostgresError):
                await self._listen()
            await asyncio.sleep(0.2)

    async def _listen(self) -> None:
        lost = asyncio.Event()
        connection = await asyncpg.connect(self._url, timeout=5)
        try:
            connection.add_termination_listener(lambda _: lost.set())
            await connection.add_listener(_CHANNEL, self._on_notification)
            for topic in self._watchers:  # Anything may have happened while we were away.
                self._wake(topic)
            while not await wait_at_most(lost, 30):
                await connection.execute("SELECT 1", timeout=5)  # A dead link is otherwise silent.
        finally:
            connection.terminate()

    def _on_notification(self, _: object, pid: int, channel: str, topic: object) -> None:
        self._wake(str(topic))

    def _wake(self, topic: str) -> None:
        for changed in self._watchers.get(topic, ()):
            changed.set()


@asynccontextmanager
async def listening(url: str) -> AsyncIterator[Listener]:
    listener = Listener(url)
    async with alongside(listener.run()):
        yield listener
