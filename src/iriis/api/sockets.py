"""What the sockets have in common: a first message, a heartbeat, and errors that are told."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from fastapi import WebSocket, WebSocketDisconnect
from pydantic import BaseModel, TypeAdapter, ValidationError

from iriis.api.problems import explain
from iriis.core.disk import lack_of_room
from iriis.core.errors import IriisError, UnavailableError, root_cause
from iriis.core.tasks import alongside, unless
from iriis.core.text import shorten

_START_SECONDS = 30
_FLUSH_SECONDS = 2
_BEAT_SECONDS = 3
_MOST_UNSENT = 5000

Incoming = TypeVar("Incoming")
Start = TypeVar("Start")
Result = TypeVar("Result")


class ProblemOf(Protocol):
    def __call__(self, *, detail: str, fatal: bool = False) -> BaseModel: ...


@dataclass(frozen=True)
class Dialect(Generic[Incoming]):
    """One socket's messages."""

    incoming: TypeAdapter[Incoming]
    beat: BaseModel
    problem: ProblemOf


class Channel(Generic[Incoming]):
    def __init__(self, socket: WebSocket, dialect: Dialect[Incoming]) -> None:
        self._socket, self._dialect = socket, dialect
        self._outbox = asyncio.Queue[BaseModel | bytes | None]()

    def send(self, message: BaseModel | bytes) -> None:
        self._outbox.put_nowait(message)

    async def serve(self, converse: Callable[[], Awaitable[None]]) -> None:
        await self._socket.accept()
        async with alongside(self._write()) as writing:
            try:
                await converse()
            except Exception as error:
                if problem := self._problem(root_cause(error)):
                    self.send(problem)
            self._outbox.put_nowait(None)
            await asyncio.wait([writing], timeout=_FLUSH_SECONDS)

    async def start(self, kind: type[Start]) -> Start:
        with suppress(TimeoutError):
            if isinstance(first := await asyncio.wait_for(self._read(), _START_SECONDS), kind):
                return first
        raise IriisError('The first message must be {"type": "start"}.')

    async def during(
        self,
        work: Coroutine[Any, Any, Result],
        receive: Callable[[Incoming | bytes], Awaitable[None]],
    ) -> Result | None:
        """Passes the client's messages to `receive` for as long as `work` runs."""

        async def pass_on() -> None:
            while self._outbox.qsize() < _MOST_UNSENT:
                try:
                    await receive(await self._read())
                except IriisError as error:
                    self.send(self._dialect.problem(detail=str(error)))
            raise UnavailableError("This socket's messages are not being read. Connect again.")

        async with alongside(self._beat()):
            return await unless(pass_on(), work)

    async def _beat(self) -> None:
        """A browser does not show a page the socket's own pings."""
        while True:
            await asyncio.sleep(_BEAT_SECONDS)
            self.send(self._dialect.beat)

    async def _read(self) -> Incoming | bytes:
        message = await self._socket.receive()
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        if isinstance(binary := message.get("bytes"), bytes):
            return binary
        try:
            return self._dialect.incoming.validate_json(message["text"])
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"])) or "type"
            detail = f"A message was not read. `{where}`: {fault['msg']}."
            raise IriisError(shorten(detail, 300)) from None

    async def _write(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # The reader finds out as well.
            while (message := await self._outbox.get()) is not None:
                if isinstance(message, bytes):
                    await self._socket.send_bytes(message)
                else:
                    await self._socket.send_text(message.model_dump_json())
            await self._socket.close()

    def _problem(self, error: BaseException) -> BaseModel | None:
        if isinstance(error, WebSocketDisconnect):
            return None
        status, detail = explain(error, self._socket.url.path)
        if status >= 500:
            detail = lack_of_room(self._socket.app.state.backend.settings.home) or detail
        return self._dialect.problem(detail=detail, fatal=status < 500)
