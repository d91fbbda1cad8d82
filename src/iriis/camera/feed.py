"""What every socket of a camera is sent: its events, and the turns that follow its answers."""

import asyncio
import json
from contextlib import suppress
from uuid import UUID

from pydantic import TypeAdapter

from iriis.activities.watching import watched
from iriis.camera.parts import Parts, Send
from iriis.core.camera_events import CameraAnswer, CameraEvent, CameraFollowUp, CameraThinking
from iriis.core.tasks import wait_at_most
from iriis.core.turns import LOOK_STEP
from iriis.store import cameras, looks
from iriis.store.database import CONNECTION_ERRORS

_EVENT: TypeAdapter[CameraEvent] = TypeAdapter(CameraEvent)


class Feed:
    """`send` gets each event. Only the socket with the camera `follows` turns."""

    def __init__(
        self, parts: Parts, camera: UUID, peer: UUID, after: int, send: Send, *, follows: bool
    ) -> None:
        self._parts, self._camera, self._peer = parts, camera, peer
        self._after, self._send, self._follows = after, send, follows
        self._followed: set[UUID] = set()
        self._to_follow = asyncio.Queue[tuple[UUID, int]]()

    def follow(self, turn: UUID, after: int = 0) -> None:
        if self._follows and turn not in self._followed:
            self._followed.add(turn)
            self._to_follow.put_nowait((turn, after))

    async def catch_up(self) -> None:
        """On the questions that a dropped socket left open."""
        for look in await looks.with_open_turns(self._parts.db, self._camera):
            self._pass_on(
                CameraThinking(look=look.id, kind=look.kind, question=look.question, turn=look.turn)
            )
            if look.verdict:
                self._send(CameraAnswer(look=look.id, **vars(look.verdict)))

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._read_events())
            while True:
                tasks.create_task(self._read_turn(*await self._to_follow.get()))

    async def _read_events(self) -> None:
        db = self._parts.db
        with self._parts.listener.watch(cameras.topic(self._camera)) as changed:
            while True:
                with suppress(*CONNECTION_ERRORS):
                    for number, data in await cameras.events(
                        db, self._camera, self._peer, self._after
                    ):
                        self._after = number
                        self._pass_on(_EVENT.validate_python(data))
                await wait_at_most(changed, 5)

    def _pass_on(self, event: CameraEvent) -> None:
        self._send(event)
        if isinstance(event, CameraThinking) and event.turn:
            self.follow(event.turn)

    async def _read_turn(self, turn: UUID, after: int) -> None:
        parts, home = self._parts, self._parts.settings.home
        async for event in watched(parts.db, parts.listener, turn, after, is_new=False, home=home):
            if event.step != LOOK_STEP:
                self._send(CameraFollowUp(turn=turn, name=event.name, data=json.loads(event.json)))
        self._followed.discard(turn)
