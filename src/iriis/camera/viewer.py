"""A socket that only watches. Its picture comes straight from the camera's browser, by WebRTC."""

import asyncio
from contextlib import suppress
from uuid import UUID, uuid4

from iriis.camera import protocol as p
from iriis.camera.feed import Feed
from iriis.camera.parts import Parts, Send
from iriis.core import camera_events as e
from iriis.core.errors import IriisError, NotFoundError
from iriis.store import cameras
from iriis.store.database import CONNECTION_ERRORS, Db

_LARGEST_SIGNAL = 64_000


async def relay(db: Db, camera: UUID, sender: UUID, signal: p.CameraSignal) -> None:
    if len(signal.model_dump_json()) > _LARGEST_SIGNAL:
        raise IriisError("A signal may be 64 kB. Send only an offer, an answer or a candidate.")
    await cameras.tell(
        db, camera, e.CameraSignalled(peer=sender, data=signal.data), peer=signal.peer
    )


class Viewer:
    def __init__(self, parts: Parts, camera: UUID, peer: UUID, after: int, send: Send) -> None:
        self._db, self._camera, self._peer, self._send = parts.db, camera, peer, send
        self._feed = Feed(parts, camera, peer, after, self._on_event, follows=False)
        self._is_owed_an_offer = asyncio.Event()

    @classmethod
    async def open(cls, parts: Parts, start: p.CameraStart, send: Send) -> "Viewer":
        found = [
            each for each in await cameras.all_open(parts.db) if start.camera in (None, each.id)
        ]
        if not found:
            raise NotFoundError("No camera is open. Open it on the other device first.")
        camera, peer = found[0], uuid4()
        after = await cameras.last_event(parts.db, camera.id)
        send(
            e.CameraHello(
                camera=camera.id,
                conversation=camera.conversation,
                peer=peer,
                watching=True,
                detector=None,
                problem=None,
            )
        )
        send(await cameras.state(parts.db, camera.id))
        viewer = cls(parts, camera.id, peer, after, send)
        viewer._on_event(e.CameraPeer(peer=camera.peer, present=True))
        return viewer

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._feed.run())
                while await self._is_owed_an_offer.wait():
                    self._is_owed_an_offer.clear()
                    await self._announce(present=True)
        finally:
            with suppress(*CONNECTION_ERRORS, NotFoundError):
                await asyncio.shield(self._announce(present=False))

    async def receive(self, message: p.FromCamera | bytes) -> None:
        if not isinstance(message, p.CameraSignal):
            raise IriisError("This socket only watches. It may send nothing but `signal`.")
        await relay(self._db, self._camera, self._peer, message)

    def _on_event(self, event: e.CameraEvent) -> None:
        if isinstance(event, e.CameraPeer) and event.present:  # The camera has a new socket.
            self._is_owed_an_offer.set()
        self._send(event)

    async def _announce(self, *, present: bool) -> None:
        camera = await cameras.find(self._db, self._camera)
        news = e.CameraPeer(peer=self._peer, present=present)
        await cameras.tell(self._db, camera.id, news, peer=camera.peer)
