"""The socket that has the camera."""

import asyncio
from contextlib import suppress
from datetime import datetime
from uuid import UUID, uuid4

from iriis.activities import camera_jobs, intake, photos, procedures
from iriis.camera import protocol as p
from iriis.camera.attention import Attention
from iriis.camera.feed import Feed
from iriis.camera.frames import Frames
from iriis.camera.parts import Parts, Send
from iriis.camera.viewer import relay
from iriis.core import camera_events as e
from iriis.core.errors import ConflictError, IriisError
from iriis.core.sight import Percept
from iriis.core.tasks import wait_at_most
from iriis.core.turns import turn_id
from iriis.store import cameras, confirmations, looks, owner, turns
from iriis.store.cameras import Camera
from iriis.store.database import CONNECTION_ERRORS, transaction
from iriis.store.outages import full_disk

_MOST_WAITING = 50
_NOT_WATCHING = "Until then, no reading is kept and no alert is raised."


class Session:
    def __init__(
        self, parts: Parts, camera: Camera, state: e.CameraState, after: int, send: Send
    ) -> None:
        self._parts, self._db, self._camera, self._send = parts, parts.db, camera, send
        self._frames = Frames(parts.perception.watch(), send)
        self._attention = Attention(parts, camera, self._frames, state)
        self._feed = Feed(parts, camera.id, camera.peer, after, self._on_event, follows=True)
        self._orders = asyncio.Queue[p.FromCamera](_MOST_WAITING)
        self._asked = asyncio.Event()

    @classmethod
    async def open(cls, parts: Parts, start: p.CameraStart, send: Send) -> "Session":
        detector, problem = await parts.perception.detector()
        async with transaction(parts.db) as db:
            camera = await cameras.open(db, start.camera or uuid4(), start.conversation, uuid4())
            await cameras.tell(db, camera.id, e.CameraPeer(peer=camera.peer, present=True))
            state, after = (
                await cameras.state(db, camera.id),
                await cameras.last_event(db, camera.id),
            )
        send(
            e.CameraHello(
                camera=camera.id,
                conversation=camera.conversation,
                peer=camera.peer,
                watching=False,
                detector=detector,
                problem=problem,
            )
        )
        send(state)
        session = cls(parts, camera, state, after, send)
        await session._feed.catch_up()
        return session

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._frames.perceive(self._on_percept))
                for job in (self._feed.run, self._attention.run, self._obey, self._give_pictures):
                    tasks.create_task(job())
                await self._keep_open()
        finally:
            await asyncio.shield(self._close())

    async def receive(self, message: p.FromCamera | bytes) -> None:
        """An order waits its turn, so that none holds up the frames."""
        if isinstance(message, bytes):
            self._frames.take(message)
        else:
            await self._orders.put(message)

    def _on_percept(self, percept: Percept) -> None:
        self._attention.percept = percept

    def _on_event(self, event: e.CameraEvent) -> None:
        if isinstance(event, e.CameraState):
            self._attention.follow(event)
        elif isinstance(event, e.CameraThinking):
            self._asked.set()
        elif isinstance(event, e.CameraAnswer) and event.step_complete:
            self._attention.look_again()  # The first verdict may have been too old to confirm.
        self._send(event)

    async def _keep_open(self) -> None:
        is_told = False
        while True:
            await asyncio.sleep(cameras.OPEN_SECONDS / 4)
            try:
                if not await cameras.keep_open(self._db, self._camera.id, self._camera.peer):
                    raise ConflictError("This camera has been opened on another socket.")
                is_told = False
            except CONNECTION_ERRORS as error:
                if not is_told and (full := full_disk(error, self._parts.settings.home)):
                    self._send(e.CameraProblem(detail=f"{full} {_NOT_WATCHING}"))
                    is_told = True

    async def _close(self) -> None:
        camera = self._camera
        with suppress(*CONNECTION_ERRORS):
            if await cameras.keep_open(self._db, camera.id, camera.peer, 0):
                await cameras.tell(
                    self._db, camera.id, e.CameraPeer(peer=camera.peer, present=False)
                )

    async def _give_pictures(self) -> None:
        """Whoever asked, in whichever process, only this one has the frames."""
        is_owing = True
        while True:
            await wait_at_most(self._asked, 0.1 if is_owing else 5)
            with suppress(*CONNECTION_ERRORS):
                waiting = await looks.waiting(self._db, self._camera.id)
                shot = await self._frames.snapshot() if waiting else None
                is_owing = bool(waiting) and not shot
                for look in waiting if shot else ():
                    assert shot
                    now = datetime.now(await owner.timezone(self._db, self._parts.settings))
                    await photos.give(self._db, look, *shot, now)

    async def _obey(self) -> None:
        while True:
            try:
                await asyncio.shield(self._carry_out(await self._orders.get()))
            except IriisError as error:
                self._send(e.CameraProblem(detail=str(error)))
            except CONNECTION_ERRORS as error:
                cause = full_disk(error, self._parts.settings.home) or "Postgres is not answering."
                self._send(e.CameraProblem(detail=f"{cause} Try again shortly."))

    async def _carry_out(self, order: p.FromCamera) -> None:
        db, workflows, camera = self._db, self._parts.workflows, self._camera
        match order:
            case p.CameraAsk():
                await self._ask(turn_id(order.id), order)
            case p.CameraSet():
                given = order.model_dump(mode="json", exclude={"type"}, exclude_unset=True)
                changes = {k: v for k, v in given.items() if v is not None or k == "instrument"}
                async with transaction(db) as changing:
                    await cameras.change(changing, camera.id, changes)
                    await cameras.tell_state(changing, camera.id)
            case p.CameraBegin():
                await procedures.begin(db, camera, order.procedure)
            case p.CameraMove():
                shot = await self._frames.snapshot() if order.to == "done" else None
                await procedures.move(db, workflows, camera, order.to, order.step, shot and shot[0])
            case p.CameraReview():
                if not (frames := self._frames.recent()):
                    raise ConflictError("There are no frames of the last 90 seconds to review.")
                await camera_jobs.review_frames(db, workflows, camera.id, frames, order.question)
            case p.CameraAskReport():
                if not (run := (await cameras.state(db, camera.id)).run):
                    raise ConflictError("There is no procedure to report on. Start one first.")
                await camera_jobs.report(db, workflows, run.id, camera.id)
            case p.CameraSignal():
                await relay(db, camera.id, camera.peer, order)
            case p.CameraStart():
                raise ConflictError("This socket has started. Open another.")

    async def _ask(self, turn: UUID, ask: p.CameraAsk) -> None:
        db, camera = self._db, self._camera
        latest = (await confirmations.open_in(db, camera.conversation))[-1:]
        await intake.accept(
            *(db, self._parts.workflows, turn, camera.conversation, ask.text),
            camera=camera.id,
            may_answer=any(asked.id in ask.seen for asked in latest),
        )
        carrier, after = await turns.carrier_of(db, turn)
        if carrier != turn:
            self._feed.follow(carrier, after)
