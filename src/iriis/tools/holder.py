"""One worker runs the servers that keep state, and the others pass their calls to it.

It is the one with the lock, which Postgres frees when it dies. Calls travel as a desktop's do.
"""

import asyncio
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from uuid import UUID

from mcp import types

from iriis.core.desktop import DesktopCall
from iriis.core.errors import UnavailableError
from iriis.core.messages import JsonObject
from iriis.core.tasks import wait_at_most
from iriis.core.tools import Tool
from iriis.store import desktop_relay, locks, tool_servers
from iriis.store.database import CONNECTION_ERRORS, Connection, Pool
from iriis.store.errors import log_unexpected
from iriis.store.listener import Listener
from iriis.tools.connection import RequestError
from iriis.tools.relayed import GRACE_SECONDS, answer_to, request_for, result_in
from iriis.tools.server import WAIT_SECONDS, Server, may_send_again

log = logging.getLogger(__name__)

_LOOK_EVERY_SECONDS = 1
_SOON_SECONDS = 0.2
_PLACE = "Another worker runs it."
_DEAF = "That worker did not take the call. Try again, or restart it."


class Holder:
    def __init__(
        self,
        db: Pool,
        listener: Listener,
        servers: Mapping[str, Server],
        on_change: Callable[[], None],
    ) -> None:
        # It stays so while Postgres is away, so that an outage costs no server its state.
        self.is_us = False
        # Until this is set there is no server to hold, and no lock is sought.
        self.wanted = asyncio.Event()
        self._db, self._listener, self._servers, self._on_change = db, listener, servers, on_change
        self._mirrored: str | None = None

    async def run(self) -> None:
        await self.wanted.wait()
        async with asyncio.TaskGroup() as answering:
            while True:
                pause: float = _LOOK_EVERY_SECONDS
                try:
                    await self._take_part(answering)
                except CONNECTION_ERRORS:
                    # After an outage, the last holder is to be the first at the lock.
                    pause = _SOON_SECONDS if self.is_us else await self._hang_back()
                except Exception as error:
                    log_unexpected(log, "Sharing the tool servers", error)
                await asyncio.sleep(pause)

    async def _hang_back(self) -> float:
        """Waits until Postgres answers."""
        while True:
            with suppress(*CONNECTION_ERRORS):
                await locks.tool_holder(self._db)
                return _LOOK_EVERY_SECONDS
            await asyncio.sleep(_LOOK_EVERY_SECONDS)

    async def _take_part(self, answering: asyncio.TaskGroup) -> None:
        async with locks.try_lock(self._db, locks.TOOL_SERVERS) as lock:
            if self.is_us != bool(lock):
                self.is_us, self._mirrored = bool(lock), None
                self._on_change()
            if lock:
                await self._serve(lock, answering)
        await self._mirror()

    async def _serve(self, lock: Connection, answering: asyncio.TaskGroup) -> None:
        """Calls are taken on the lock's own connection, so none is once that is lost."""
        session = await locks.tool_holder(lock)
        assert session
        with self._listener.watch(desktop_relay.topic_of(session)) as changed:
            while True:
                for call in await desktop_relay.take(lock, session):
                    assert isinstance(call, DesktopCall)
                    answering.create_task(self._answer(session, call))
                await wait_at_most(changed, _LOOK_EVERY_SECONDS)

    async def _answer(self, session: UUID, call: DesktopCall) -> None:
        answer = await answer_to(call, self._servers.get(call.server), probe=True)
        try:
            await desktop_relay.answer(self._db, session, answer)
        except Exception as error:  # The caller takes the silence for a call that was cut off.
            log_unexpected(log, "Answering another worker", error)

    async def _mirror(self) -> None:
        # We may learn of a change of settings only after the holder has restarted the server.
        awaited = any(x.elsewhere and x.state.status == "starting" for x in self._servers.values())
        if (now := await tool_servers.version(self._db)) != self._mirrored or awaited:
            for state in await tool_servers.states(self._db):
                if server := self._servers.get(state.name):
                    server.mirror(state)
            self._mirrored = now

    async def call(
        self, server: Server, tool: Tool, arguments: JsonObject, action: str
    ) -> types.CallToolResult:
        """As `Server.call`, wherever that runs. A holder's heir gets what is safe to repeat."""
        failure, tried = None, set[UUID]()
        while session := await self._find(server):
            if failure and session in tried:
                raise failure
            tried.add(session)
            request, seconds = request_for(tool, arguments, action), server.config.timeout
            answer = await desktop_relay.send(
                self._db, self._listener, session, request, seconds + GRACE_SECONDS, _DEAF
            )
            try:
                return result_in(answer, _PLACE)
            except RequestError as error:
                if not may_send_again(tool, error):
                    raise
                failure = error
        return await server.call(tool, arguments, action)

    async def _find(self, server: Server) -> UUID | None:
        """The holder's session, or None if the server is ours to call."""
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                while server.elsewhere:
                    with suppress(*CONNECTION_ERRORS):
                        if session := await locks.tool_holder(self._db):
                            return session
                    await asyncio.sleep(_SOON_SECONDS)
                return None
        raise UnavailableError(
            f"No worker has the tool server “{server.name}” just now. Try again in a moment."
        )
