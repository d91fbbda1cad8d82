"""What a camera does unasked: coaching, noticing writing, and reading the chosen instrument."""

import asyncio
import math
import time
from uuid import uuid4

from iriis.camera.frames import Frames
from iriis.camera.parts import Parts
from iriis.core.camera import LookKind
from iriis.core.camera_events import CameraAlert, CameraState
from iriis.core.sight import Percept
from iriis.looking.amounts import out_of_range
from iriis.looking.watching import Measuring, Noticing
from iriis.store import cameras, looks, messages, progress
from iriis.store.cameras import Camera
from iriis.store.database import CONNECTION_ERRORS, transaction

_TICK_SECONDS = 0.2
# A step that was once seen complete is looked at again this soon, coach or no coach.
_SECOND_LOOK_SECONDS = 2


class Attention:
    def __init__(self, parts: Parts, camera: Camera, frames: Frames, state: CameraState) -> None:
        self.percept = Percept()
        self._parts, self._camera, self._frames = parts, camera, frames
        self._noticing, self._measuring = Noticing(), Measuring()
        self._coached = time.monotonic()
        self._second_look = math.inf
        self._state = state
        self.follow(state)

    def follow(self, state: CameraState) -> None:
        was, run = self._state.run, state.run
        if not (run and run.current and run.streak):
            self._second_look = math.inf
        self._state = state
        if not (was and was.streak):
            self.look_again()
        self._frames.watch.scale = state.instrument.scale if state.instrument else None

    def look_again(self) -> None:
        """If the step has one verdict, and waits for its second."""
        if (run := self._state.run) and run.current and run.streak:
            self._second_look = time.monotonic() + _SECOND_LOOK_SECONDS

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            try:
                await self._attend(self.percept if self._frames.is_live else Percept())
            except CONNECTION_ERRORS:
                self._measuring = Measuring()  # What it last took may not have been kept.

    async def _attend(self, percept: Percept) -> None:
        state, now = self._state, time.monotonic()
        await self._measure(percept, now)
        is_coach_due = state.coach and now - self._coached >= self._parts.settings.coach_seconds
        if state.notice and self._noticing.is_due(percept, now):
            if await self._look("notice"):
                self._noticing.noticed(percept, now)
        elif (is_coach_due or now >= self._second_look) and await self._look("coach"):
            self._coached, self._second_look = now, math.inf

    async def _look(self, kind: LookKind) -> bool:
        db, id = self._parts.db, uuid4()
        if not await looks.are_models_free(db) or not (shot := await self._frames.snapshot()):
            return False
        if not await looks.offer(db, id, self._camera.id, kind, *shot):
            return False
        await self._parts.workflows.start_or_retry("look", id)
        return True

    async def _measure(self, percept: Percept, now: float) -> None:
        instrument, run, camera = self._state.instrument, self._state.run, self._camera
        step = run and (run.id, run.step)
        if not (instrument and (taken := self._measuring.take(percept, instrument, step, now))):
            return
        value, source, has_left_range = taken
        async with transaction(self._parts.db) as db:
            await cameras.lock(db, camera.id)
            was_out = await progress.was_out_of_range(db, camera.id, instrument)
            reading = (value, instrument.unit)
            kept = await progress.measure(db, camera.id, run, instrument, reading, source)
            await cameras.tell_state(db, camera.id)
            if has_left_range and not was_out:
                say = out_of_range(kept, instrument)
                await messages.add_own(db, camera.conversation, say)
                await cameras.tell(
                    db, camera.id, CameraAlert(say=say, status="warning", reading=kept)
                )
