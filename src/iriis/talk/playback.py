"""Reads lines out, and knows which of them the owner has heard."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from difflib import SequenceMatcher
from uuid import UUID

from iriis.core.errors import UnavailableError
from iriis.core.tasks import unless, wait_at_most
from iriis.core.words import words
from iriis.talk.protocol import (
    FRAME_NUMBER,
    ToOwner,
    VoiceClear,
    VoicePause,
    VoiceProblem,
    VoiceResume,
    VoiceSay,
)
from iriis.voice.echo import Echo
from iriis.voice.sound import BYTES_PER_SECOND
from iriis.voice.speaking import Speaking

Send = Callable[[ToOwner | bytes], None]

_FRAME_BYTES = BYTES_PER_SECOND // 10
# Enough to ride out a poor connection, and little enough to throw away.
_FRAMES_AHEAD = 40
_ECHO_SECONDS = 1.5
# From the speaker, through the room and the microphone.
_WAY_BACK_SECONDS = 0.3


@dataclass(frozen=True)
class Line:
    """`on_heard` is told whether it had its sound. Without a `caption`, none is sent."""

    words: str
    caption: str = ""
    turn: UUID | None = None
    on_heard: Callable[[bool], None] | None = None


class Playback:
    def __init__(self, speaking: Speaking, send: Send, on_change: Callable[[], None]) -> None:
        self.echo = Echo()
        self.recent_words = deque[str](maxlen=4)
        self.first_sound: float | None = None
        self._speaking, self._send, self._on_change = speaking, send, on_change
        # The first is the one under way.
        self._waiting = deque[Line]()
        # With the last frame of each, and whether it could be spoken.
        self._unheard = deque[tuple[Line, int, bool]]()
        self._sent = self._acknowledged = 0
        self._last_sound = 0.0
        self._paused = False
        self._problem = ""
        self._moved, self._cleared = asyncio.Event(), asyncio.Event()

    @property
    def all_sent(self) -> bool:
        return not self._waiting

    @property
    def is_audible(self) -> bool:
        """Whether its sound may be in the room."""
        is_recent = time.monotonic() < self._last_sound + _ECHO_SECONDS
        return is_recent or self._sent > self._acknowledged

    def was_playing(self, moment: float) -> bool:
        """Whether sound that arrived a moment ago can have been the start of an echo."""
        return moment < self._last_sound + _WAY_BACK_SECONDS or self._sent > self._acknowledged

    def has_said(self, text: str) -> bool:
        """An echo that a room has changed past knowing still has the same words."""
        heard, ours = words(text), words(" ".join(self.recent_words))
        blocks = SequenceMatcher(None, heard, ours, autojunk=False).get_matching_blocks()
        return len(heard) >= 3 and sum(b.size for b in blocks if b.size > 1) >= 0.8 * len(heard)

    def add(self, line: Line) -> None:
        self._waiting.append(line)
        self._moved.set()

    def acknowledge(self, frame: int) -> None:
        """A frame that was never sent, such as one of an earlier socket, proves nothing."""
        if self._acknowledged < frame <= self._sent:
            self._acknowledged, self._last_sound = frame, time.monotonic()
            self._settle()
            self._moved.set()

    def pause(self) -> None:
        self._paused = True
        self._send(VoicePause())

    def resume(self) -> None:
        self._paused = False
        self._send(VoiceResume())
        self._moved.set()

    def clear(self) -> None:
        self._waiting.clear()
        self._unheard.clear()
        if self._sent > self._acknowledged:
            self._acknowledged, self._last_sound = self._sent, time.monotonic()
        self._paused = False
        self._cleared.set()
        self._send(VoiceClear())

    async def run(self) -> None:
        while True:
            while not self._waiting:
                await wait_at_most(self._moved, _ECHO_SECONDS)
                if not self.is_audible:
                    self.echo.forget()
            self._cleared.clear()
            line = self._waiting[0]
            voiced = await unless(self._cleared.wait(), self._speak(line))
            if not self._cleared.is_set():
                self._unheard.append((self._waiting.popleft(), self._sent, bool(voiced)))
                self._settle()
                self._on_change()

    async def _speak(self, line: Line) -> bool:
        if self._cleared.is_set():
            return False
        if line.caption:
            self._send(VoiceSay(text=line.caption, frame=self._sent + 1, turn=line.turn))
        if not line.words:
            return True
        self.recent_words.append(line.words)
        pcm, before = bytearray(), self._sent
        try:
            async with aclosing(self._speaking.say(line.words)) as pieces:
                async for piece in pieces:
                    pcm += piece
                    while len(pcm) >= _FRAME_BYTES:
                        await self._send_frame(pcm)
        except UnavailableError as error:
            if str(error) != self._problem:
                self._send(VoiceProblem(detail=str(error)))
            self._problem = str(error)
            return False
        if pcm:
            await self._send_frame(pcm)
        self._problem = ""
        return self._sent > before

    async def _send_frame(self, pcm: bytearray) -> None:
        while self._paused or self._sent - self._acknowledged >= _FRAMES_AHEAD:
            await self._moved.wait()
            self._moved.clear()
        frame = bytes(pcm[:_FRAME_BYTES])
        del pcm[:_FRAME_BYTES]
        if self._cleared.is_set():  # Its cancellation is on the way.
            return
        self._sent += 1
        self.first_sound = self.first_sound or time.monotonic()
        self.echo.note(frame)
        self._send(FRAME_NUMBER.pack(self._sent) + frame)

    def _settle(self) -> None:
        while self._unheard and self._unheard[0][1] <= self._acknowledged:
            line, _, voiced = self._unheard.popleft()
            if line.on_heard:
                line.on_heard(voiced)
            self._on_change()
