"""Local perception, in processes of its own.

The quick one sees each frame, and the slow one reads what has changed. This side never decodes a
picture: it keeps each reader's findings with the frame that they were found in.
"""

import asyncio
import itertools
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from iriis.core.errors import FileError, UnavailableError
from iriis.core.sight import Percept, Scale
from iriis.core.watching import LiveSettings
from iriis.embedded.resident import Resident, ResidentError
from iriis.vision.detector import Detector
from iriis.vision.requests import PERCEPT, Note, Part, Request

SNAPSHOT_SECONDS = 1.5
# Everything is read afresh this soon after a change, and six times as seldom while there is none.
REREAD_SECONDS = 15.0

_DETECTOR_SECONDS = 4
_IDLE_SECONDS = 120
_ROOM_SECONDS = 0.1  # By then a turn is only waiting for its model.
_REST_SECONDS = 5  # After the slow process has failed.

_Job = Literal["text", "dial"]
_PARTS: dict[_Job, tuple[Part, ...]] = {"text": ("lines", "digits"), "dial": ("dial",)}


@dataclass(frozen=True)
class Seen:
    """`problem` is why a part of `percept` is missing."""

    frame: int
    percept: Percept
    problem: str | None = None


@dataclass(frozen=True)
class Still:
    """What a single picture holds. `text` is laid out as it is there, and stands for the lines."""

    percept: Percept
    text: str
    problem: str | None


@dataclass(frozen=True)
class _Look:
    percept: Percept
    problem: str | None
    small: bytes
    unread: set[Part]


class _Worker:
    """A process that cameras take turns at. Each picks its frame once it has the `turn`."""

    def __init__(self, module: str, *arguments: str, answer_seconds: float) -> None:
        self.turn = asyncio.Lock()
        self.process = Resident(
            module, *arguments, idle_seconds=_IDLE_SECONDS, answer_seconds=answer_seconds
        )


class Watch:
    """One camera's frames. Work is only ever done on the newest."""

    # Of the owner's instrument, if one is chosen.
    scale: Scale | None = None

    def __init__(self, quick: _Worker, slow: _Worker, detector: Detector) -> None:
        self._quick, self._slow, self._detector = quick, slow, detector
        self._newest = (0, b"")
        self._sound = b""  # The newest frame that could be decoded.
        self._notes: dict[Part, Note] = {}
        self._dial_scale: Scale | None = None
        self._problems: dict[Part, str | None] = {}
        self._stale: set[Part] = set()
        self._reread_at: dict[_Job, float] = dict.fromkeys(_PARTS, 0)
        self._is_reading = False
        self._shown, self._looked, self._noted = asyncio.Event(), asyncio.Event(), asyncio.Event()

    def show(self, frame: int, jpeg: bytes) -> None:
        """Returns at once."""
        self._newest = (frame, jpeg)
        self._shown.set()

    async def seen(self) -> AsyncGenerator[Seen, None]:
        """Does the work for as long as it is iterated."""
        reading = asyncio.create_task(self._keep_reading())
        self._is_reading = True
        try:
            while await self._shown.wait():
                await self._detector.load(0)
                async with self._quick.turn:
                    self._shown.clear()
                    frame, jpeg = self._newest
                    try:
                        look = await self._look("look", jpeg)
                        seen = Seen(frame, look.percept, look.problem)
                    except ResidentError as error:
                        seen = Seen(frame, Percept(), _failure(error))
                yield seen
        finally:
            self._is_reading = False
            reading.cancel()

    async def snapshot(self) -> tuple[bytes, Percept] | None:
        """The newest frame at 640 pixels, with what is known to hold for it. None without one."""
        deadline = time.monotonic() + SNAPSHOT_SECONDS
        while True:
            self._noted.clear()
            if not (look := await self._look_closely()):
                return None
            if look.unread and self._is_reading:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._noted.wait(), deadline - time.monotonic())
            if not (look.unread and self._is_reading) or time.monotonic() >= deadline:
                return look.small, look.percept

    async def _look_closely(self) -> _Look | None:
        async with self._quick.turn:
            for jpeg in filter(None, (self._newest[1], self._sound)):
                with suppress(ResidentError):
                    return await self._look("snapshot", jpeg)
        return None

    async def _look(self, job: Literal["look", "snapshot"], jpeg: bytes) -> _Look:
        if self._dial_scale != (scale := self.scale):
            self._notes.pop("dial", None)
        notes = dict(self._notes)
        request = Request(job, jpeg, notes, file=self._detector.graph)
        [answer] = await self._quick.process.ask(request.pack())
        self._sound = jpeg
        if detected := answer.value["detected"]:
            self._notes["detections"] = Note(jpeg, detected)
        unread = set(itertools.chain(*_PARTS.values())).difference(answer.value["current"])
        # A note that came meanwhile is judged by the next look.
        self._stale = {part for part in unread if self._notes.get(part) is notes.get(part)}
        self._looked.set()
        percept = PERCEPT.validate_python(answer.value["percept"])
        if self.scale != scale:
            percept = replace(percept, dial=None)
        problem = _joined(answer.value["problem"], *self._problems.values())
        return _Look(percept, problem, answer.data, unread)

    async def _keep_reading(self) -> None:
        with suppress(ResidentError):  # `_read` meets it again, and reports it.
            await self._slow.process.start()
        while await self._looked.wait():
            self._looked.clear()
            for job, parts in _PARTS.items():
                if self._stale.intersection(parts) or time.monotonic() >= self._reread_at[job]:
                    await self._read(job)

    async def _read(self, job: _Job) -> None:
        unread = list(_PARTS[job])
        try:
            async with self._slow.turn:
                jpeg, scale = self._sound, self.scale
                known: dict[Part, Note] = {}
                if not self._is_afresh(job) and job == "text" and not self._problems.get("lines"):
                    known["lines"] = self._notes["lines"]
                request = Request(job, jpeg, known, scale).pack()
                async with aclosing(self._slow.process.stream(request)) as answers:
                    async for answer in answers:
                        part, findings, problem = answer.value
                        unread.remove(part)
                        self._note(part, Note(jpeg, findings), problem)
                        if part == "dial":
                            self._dial_scale = scale
        except ResidentError as error:
            for part in unread:
                self._note(part, Note(jpeg, {}), _failure(error))
            await asyncio.sleep(_REST_SECONDS)

    def _is_afresh(self, job: _Job) -> bool:
        """Whether the reading that now begins is a full one. It sets the time of the next."""
        now, due = time.monotonic(), self._reread_at[job]
        then = now + REREAD_SECONDS * (1 if self._stale.intersection(_PARTS[job]) else 6)
        self._reread_at[job] = then if now >= due else min(due, then)
        return now >= due

    def _note(self, part: Part, note: Note, problem: str | None) -> None:
        self._notes[part], self._problems[part] = note, problem
        self._stale.discard(part)
        self._noted.set()


class Perception:
    """One for each process."""

    def __init__(self, settings: LiveSettings) -> None:
        self._quick = _Worker("iriis.vision.quick", answer_seconds=60)
        self._slow = _Worker("iriis.vision.slow", settings.last_good.ocr, answer_seconds=120)
        self._detector = Detector(settings.last_good, self._quick.process)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._detector.close()
        await self._quick.process.stop()
        await self._slow.process.stop()

    async def detector(self, seconds: float = _DETECTOR_SECONDS) -> tuple[str | None, str | None]:
        """Its name if it is loaded, or else why it is not. It waits a few seconds at most."""
        detector = self._detector
        await detector.load(seconds)
        if detector.graph:
            return detector.name, None
        return None, detector.problem or f"The detector {detector.name} is still being loaded."

    @contextmanager
    def making_room(self) -> Iterator[None]:
        """For the start of a turn. It passes between processes many times, and at each it would
        wait for the time slice of even the nicest one."""
        with (
            self._quick.process.suspended(_ROOM_SECONDS),
            self._slow.process.suspended(_ROOM_SECONDS),
        ):
            yield

    def watch(self) -> Watch:
        return Watch(self._quick, self._slow, self._detector)

    async def read(self, picture: Path, scale: Scale | None = None) -> Still:
        """Raises `FileError` for a file that is no picture."""
        await self._detector.load(0)
        try:
            async with self._slow.turn:
                request = Request("still", scale=scale, file=str(picture))
                [read] = await self._slow.process.ask(request.pack())
        except ResidentError as error:
            raise UnavailableError(_failure(error)) from None
        if refused := read.value.get("refused"):
            raise FileError(refused)
        percept = PERCEPT.validate_python(read.value["percept"])
        name, problem = await self.detector()
        if name:
            try:
                async with self._quick.turn:
                    request = Request("look", read.data, file=self._detector.graph)
                    [look] = await self._quick.process.ask(request.pack())
                detections = PERCEPT.validate_python(look.value["percept"]).detections
                percept, problem = replace(percept, detections=detections), look.value["problem"]
            except ResidentError as error:
                problem = _failure(error)
        return Still(percept, read.value["text"], _joined(problem, *read.value["problems"]))


def _failure(error: ResidentError) -> str:
    return f"Perception failed: {str(error).rstrip('.')}."


def _joined(*problems: str | None) -> str | None:
    return " ".join(dict.fromkeys(filter(None, problems))) or None
