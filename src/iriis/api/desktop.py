"""The desktop agents' socket, and the list of desktops."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NoReturn
from uuid import UUID

from fastapi import APIRouter, WebSocket
from pydantic import ValidationError

from iriis.api.backend import Backend, BackendDep
from iriis.api.sockets import Channel, Dialect
from iriis.core import desktop as p
from iriis.core.errors import ConflictError, IriisError, UnavailableError
from iriis.core.tasks import wait_at_most
from iriis.core.tools import ServerStatus
from iriis.store import desktop_relay, desktops
from iriis.store.database import CONNECTION_ERRORS
from iriis.store.pages import Page
from iriis.tools.desktops import why_refused

router = APIRouter(tags=["desktop"])

_DIALECT = Dialect(p.FROM_DESKTOP, p.DesktopBeat(), p.DesktopProblem)


@dataclass(frozen=True)
class DesktopServer:
    name: str
    status: ServerStatus
    detail: str


@dataclass(frozen=True)
class DesktopInfo:
    """`id` is its key's. `seen` and `system` are null until it first connects."""

    id: UUID
    name: str
    online: bool
    seen: datetime | None
    system: str | None
    servers: list[DesktopServer]


@router.get("/api/desktops")
async def list_desktops(backend: BackendDep) -> Page[DesktopInfo]:
    """One for each desktop key, oldest first, with the servers that it last offered."""
    found = []
    for each in await desktops.listed(backend.db):
        servers = [_shown(server) for server in await desktops.offered(backend.db, each.id)]
        found.append(DesktopInfo(each.id, each.name, each.online, each.seen, each.system, servers))
    return Page(found)


def _shown(server: p.OfferedServer) -> DesktopServer:
    if refusal := why_refused(server.name):
        return DesktopServer(server.name, "off", refusal)
    return DesktopServer(server.name, server.status, server.detail)


@router.websocket(p.PATH)
async def desktop(socket: WebSocket) -> None:
    backend: Backend = socket.app.state.backend
    channel = Channel(socket, _DIALECT)

    async def converse() -> None:
        start = await channel.start(p.DesktopStart)
        session, name = await desktops.arrive(backend.db, socket.auth.key, start)
        try:
            channel.send(p.DesktopReady(name=name, home=str(backend.settings.home.absolute())))
            holder = _Holder(backend, channel, session)
            await channel.during(holder.run(), holder.receive)
        finally:
            with suppress(*CONNECTION_ERRORS):
                await desktops.leave(backend.db, session)

    await channel.serve(converse)


class _Holder:
    """Stands between one socket and the rows that the workers see."""

    def __init__(self, backend: Backend, channel: Channel[p.FromDesktop], session: UUID) -> None:
        self._db, self._listener = backend.db, backend.listener
        self._channel, self._session = channel, session
        self._heard = time.monotonic()
        self._pieces = bytearray()

    async def run(self) -> NoReturn:
        with self._listener.watch(desktop_relay.topic_of(self._session)) as asked:
            while time.monotonic() - self._heard < p.SILENCE_SECONDS:
                if not await desktops.beat(self._db, self._session):
                    raise ConflictError(
                        "Another agent has connected with this key. Give each computer its own."
                    )
                for request in await desktop_relay.take(self._db, self._session):
                    self._channel.send(request)
                await wait_at_most(asked, desktops.BEAT_SECONDS)
        raise UnavailableError(f"Nothing was heard from this desktop for {p.SILENCE_SECONDS} s.")

    async def receive(self, message: p.FromDesktop | bytes) -> None:
        self._heard = time.monotonic()
        match await self._join(message) if isinstance(message, bytes) else message:
            case p.DesktopOffer(servers=servers):
                await desktops.offer(self._db, self._session, servers)
            case p.DesktopAnswer() as answer:
                await desktop_relay.answer(self._db, self._session, answer)

    async def _join(self, piece: bytes) -> p.FromDesktop | None:
        if piece:
            if len(self._pieces) <= p.LARGEST_MESSAGE:
                self._pieces += piece
            return None
        whole, self._pieces = self._pieces, bytearray()
        if len(whole) > p.LARGEST_MESSAGE:
            raise IriisError(f"A message may have {p.LARGEST_MESSAGE // 10**6} MB.")
        try:
            return await asyncio.to_thread(p.FROM_DESKTOP.validate_json, whole)
        except ValidationError:
            raise IriisError("A message in pieces was not read. Send UTF-8 JSON.") from None
