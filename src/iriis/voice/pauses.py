"""Cuts sound at its pauses into pieces that Whisper can take, and drops what is not speech."""

from collections.abc import AsyncGenerator, Iterator
from typing import BinaryIO

import anyio

from iriis.voice.detector import Track
from iriis.voice.sound import FRAME_BYTES, FRAME_SECONDS

# Speech begins at the first of these odds, and goes on while they stay above the second.
_BEGINS, _GOES_ON = 0.5, 0.3
# In frames.
_SHORTEST = 3
_MARGIN = 8
_BREAK = round(2 / FRAME_SECONDS)
_LONGEST = round(28 / FRAME_SECONDS)
_BLOCK = 256


async def pieces(sound: BinaryIO, track: Track) -> AsyncGenerator[tuple[float, bytes], None]:
    """Each piece of speech, with the second at which it starts."""
    cutter = _Cutter()
    while block := await anyio.to_thread.run_sync(sound.read, _BLOCK * FRAME_BYTES):
        block += bytes(-len(block) % FRAME_BYTES)
        for piece in cutter.feed(block, await track.feed(block)):
            yield piece
    for piece in cutter.finish():
        yield piece


class _Cutter:
    def __init__(self) -> None:
        self._passed = 0
        self._pcm = bytearray()
        self._odds: list[float] = []
        self._speaking = False
        self._quiet = 0

    def feed(self, pcm: bytes, odds: list[float]) -> Iterator[tuple[float, bytes]]:
        self._pcm += pcm
        for each in odds:
            self._odds.append(each)
            self._speaking |= each >= _BEGINS
            self._quiet = 0 if each >= _GOES_ON else self._quiet + 1
            if self._quiet >= _BREAK and self._speaking:
                yield from self._cut(len(self._odds))
            elif not self._speaking and min(self._quiet, len(self._odds)) > _MARGIN:
                yield from self._cut(len(self._odds) - _MARGIN)
            elif len(self._odds) >= _LONGEST:
                yield from self._cut(self._best_pause())

    def finish(self) -> Iterator[tuple[float, bytes]]:
        return self._cut(len(self._odds))

    def _best_pause(self) -> int:
        """The quietest place in the second half. The wider span favours the ends of sentences."""

        def loudness(at: int) -> float:
            return sum(sum(self._odds[at - reach : at + reach]) / reach for reach in (2, _MARGIN))

        return min(range(_LONGEST // 2, _LONGEST - _MARGIN), key=loudness)

    def _cut(self, frames: int) -> Iterator[tuple[float, bytes]]:
        odds = self._odds[:frames]
        if sum(each >= _BEGINS for each in odds) >= _SHORTEST:
            voiced = [at for at, each in enumerate(odds) if each >= _GOES_ON]
            start, end = max(voiced[0] - _MARGIN, 0), min(voiced[-1] + _MARGIN, frames)
            pcm = bytes(self._pcm[start * FRAME_BYTES : end * FRAME_BYTES])
            yield (self._passed + start) * FRAME_SECONDS, pcm
        del self._odds[:frames], self._pcm[: frames * FRAME_BYTES]
        self._passed += frames
        self._speaking = any(each >= _BEGINS for each in self._odds)
