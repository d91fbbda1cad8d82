"""Finds the utterances in a microphone's sound, and transcribes each while it is still going on."""

import asyncio
import re
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass, replace
from typing import Literal

from iriis.core.errors import UnavailableError
from iriis.core.words import words
from iriis.voice.echo import Echo
from iriis.voice.hearing import Hearing
from iriis.voice.sound import FRAME_BYTES, FRAME_SECONDS

_SPEECH, _QUIET = 0.5, 0.3
# Of two frames together. A pause can be undone, so it is better early than sure.
_ONSET = 0.9
# In frames of 32 ms.
_LEAD_IN = 10
_ECHO_WINDOW, _ECHO_TAIL, _ENDING = 5, 8, 20
# Transcribing starts at a breath's pause, so the words are there when the pause proves the end.
_BREATH, _END, _END_IF_BRIEF, _END_IF_UNFINISHED = 3, 16, 24, 36
_WORTH_KEEPING = round(6 / FRAME_SECONDS)
_LONGEST = round(120 / FRAME_SECONDS)
# A client that has stopped sending has stopped speaking.
_NOTHING_SECONDS, _NOTHING_IF_PRESSED = 1.5, 15
_WAITING_CHUNKS, _CHUNK_BYTES = 4000, 8 * FRAME_BYTES

_Input = bytes | Literal["press", "release", "stall"]

_UNFINISHED = re.compile(
    r"(?:\b(?:and|but|or|because|the|an?|my|your|of|at|with|from|um+|uh+|er+)[.!]?|,|\.\.\.|…)$",
    re.I,
)


@dataclass(frozen=True)
class Began:
    """Someone may be speaking. `at` is when that sound arrived, by the monotonic clock."""

    at: float


@dataclass(frozen=True)
class Partial:
    text: str


@dataclass(frozen=True)
class Said:
    """Follows each `Began`, with no text if it was noise. `end` counts the bytes heard so far."""

    text: str
    end: int
    problem: str = ""
    # Its sound stopped coming, so the owner may have said more.
    broke_off: bool = False


class _Utterance:
    def __init__(self, hearing: Hearing, lead_in: bytes) -> None:
        self.quiet = 0
        self.frames = 0
        self._hearing = hearing
        self._pcm = bytearray(lead_in)
        # Those of earlier stretches, which ended at a pause, and then a guess at all the rest.
        self._kept: list[asyncio.Task[str]] = []
        self._guess: asyncio.Task[str] | None = None
        self._guessed = 0

    def add(self, frame: bytes, odds: float) -> None:
        self._pcm += frame
        self.frames += 1
        if odds >= _SPEECH:
            self.quiet = 0
            self._go_on()
        elif odds < _QUIET or self.quiet:
            self.quiet += 1
        if self.quiet == _BREATH:
            self._begin_guess()

    @property
    def so_far(self) -> str:
        tasks = filter(None, (*self._kept, self._guess))
        return " ".join(t.result() for t in tasks if t.done() and not t.exception()).strip()

    @property
    def ending(self) -> bytes:
        end = max(0, len(self._pcm) - self.quiet * FRAME_BYTES)
        return bytes(self._pcm[max(0, end - _ENDING * FRAME_BYTES) : end])

    async def text(self) -> str:
        self._begin_guess()
        tasks = filter(None, (*self._kept, self._guess))
        return " ".join(filter(None, await asyncio.gather(*tasks)))

    def close(self) -> None:
        for task in filter(None, (*self._kept, self._guess)):
            _drop(task)

    def _begin_guess(self) -> None:
        if not self._guess:
            self._guess = asyncio.create_task(self._hearing.utterance(bytes(self._pcm)))
            self._guessed = len(self._pcm)

    def _go_on(self) -> None:
        if self._guess and self._guessed >= _WORTH_KEEPING * FRAME_BYTES:
            self._kept.append(self._guess)
            del self._pcm[: self._guessed]
        elif self._guess:
            _drop(self._guess)
        self._guess = None


def _drop(task: asyncio.Task[str]) -> None:
    if not task.cancel() and not task.cancelled():
        task.exception()


class Ear:
    """For one microphone. `position` is how many bytes of it came before.

    While `is_weighty`, a longer pause ends an utterance: "Yes … but not today" is not a yes.
    """

    def __init__(
        self, hearing: Hearing, echo: Echo, position: int, is_weighty: Callable[[], bool]
    ) -> None:
        self._hearing, self._echo, self._is_weighty = hearing, echo, is_weighty
        self._track = hearing.detector.track()
        self._position = position
        self._input = asyncio.Queue[tuple[_Input, float]](_WAITING_CHUNKS)
        self._rest = b""
        self._recent = deque[bytes](maxlen=_LEAD_IN)
        self._last_odds, self._echoing = 0.0, 0
        self._pressed = self._was_pressed = False
        self._utterance: _Utterance | None = None
        self._shown = ""

    async def feed(self, item: bytes | Literal["press", "release"]) -> None:
        at = time.monotonic()
        if not isinstance(item, bytes):
            await self._input.put((item, at))
            return
        for start in range(0, len(item), _CHUNK_BYTES):
            await self._input.put((item[start : start + _CHUNK_BYTES], at))

    async def listen(self) -> AsyncGenerator[Began | Partial | Said, None]:
        try:
            while True:
                item, at = await self._next()
                if isinstance(item, bytes):
                    for frame, odds in await self._frames(item):
                        if news := await self._take(frame, odds, at):
                            yield news
                    continue
                self._was_pressed, self._pressed = self._pressed, item == "press"
                if self._pressed and not self._utterance:
                    yield self._begin(at)
                elif not self._pressed and self._utterance:
                    yield replace(await self._end(self._utterance), broke_off=item == "stall")
        finally:
            if self._utterance:
                self._utterance.close()

    async def _next(self) -> tuple[_Input, float]:
        patience = _NOTHING_IF_PRESSED if self._pressed else _NOTHING_SECONDS
        try:
            async with asyncio.timeout(patience if self._utterance else None):
                return await self._input.get()
        except TimeoutError:
            return "stall", time.monotonic()

    async def _frames(self, pcm: bytes) -> list[tuple[bytes, float]]:
        pcm = self._rest + pcm
        frames = [pcm[n * FRAME_BYTES :][:FRAME_BYTES] for n in range(len(pcm) // FRAME_BYTES)]
        self._rest = pcm[len(frames) * FRAME_BYTES :]
        try:
            odds = await self._track.feed(b"".join(frames))
        except UnavailableError:  # Its process has died, and another is started.
            odds = await self._track.feed(b"".join(frames))
        return list(zip(frames, odds, strict=True))

    async def _take(self, frame: bytes, odds: float, at: float) -> Began | Partial | Said | None:
        self._position += FRAME_BYTES
        if not (utterance := self._utterance):
            self._recent.append(frame)
            return self._begin(at) if await self._is_onset(odds) else None
        utterance.add(frame, odds)
        if utterance.frames >= _LONGEST or (not self._pressed and await self._is_over(utterance)):
            return await self._end(utterance)
        if (text := utterance.so_far) and text != self._shown:
            self._shown = text
            return Partial(text)
        return None

    async def _is_onset(self, odds: float) -> bool:
        is_voiced = odds >= _SPEECH and odds + self._last_odds >= _ONSET
        self._last_odds = odds
        self._echoing = max(0, self._echoing - 1)
        if not is_voiced or self._echoing > _ECHO_TAIL - 3:
            return False
        if await self._echo.explains(b"".join(list(self._recent)[-_ECHO_WINDOW:])):
            self._echoing = _ECHO_TAIL
        return not self._echoing

    def _begin(self, at: float) -> Began:
        self._utterance, self._shown = _Utterance(self._hearing, b"".join(self._recent)), ""
        self._recent.clear()
        self._last_odds = 0
        return Began(at)

    async def _end(self, utterance: _Utterance) -> Said:
        try:
            # An echo that was missed at its onset is one to the end, and the owner's speech is not.
            if not self._was_pressed and await self._echo.explains(utterance.ending):
                return Said("", self._position)
            return Said(await utterance.text(), self._position)
        except UnavailableError as error:
            return Said("", self._position, str(error))
        finally:
            utterance.close()
            self._utterance, self._was_pressed = None, False

    async def _is_over(self, utterance: _Utterance) -> bool:
        if utterance.quiet < _END:
            return False
        try:
            text = await utterance.text()
        except UnavailableError:
            return True
        if not text:
            return True
        if self._is_weighty() or _UNFINISHED.search(text):
            return utterance.quiet >= _END_IF_UNFINISHED
        # "Well," or "No," is often followed by a pause, and then by the point.
        return utterance.quiet >= _END_IF_BRIEF or len(words(text)) > 2
