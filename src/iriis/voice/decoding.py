"""Reads what a hosted voice sends, as it arrives: WAV, or bare PCM16."""

import io
import re
import wave

from iriis.voice.resampling import Resampler

_BARE = re.compile(r"audio/(l16|pcm|x-pcm|raw)\b|application/octet-stream", re.I)
_USUAL_RATE = 24_000
_LONGEST_HEADER = 4096


class Decoder:
    """For one answer. Raises `ValueError` if it is not mono 16-bit sound."""

    def __init__(self) -> None:
        self._head = b""
        self._resampler: Resampler | None = None
        self._has_sound = False

    def feed(self, media_type: str, data: bytes) -> bytes:
        # Each event of a stream may be a WAV file of its own.
        if self._head or not self._resampler or data.startswith(b"RIFF"):
            self._head += data
            if not (opened := _opened(media_type, self._head)):
                return b""
            self._head, (rate, data) = b"", opened
            if not 8000 <= rate <= 192_000:
                raise ValueError
            self._resampler = self._resampler or Resampler(rate)
        self._has_sound |= len(data) > 1
        return self._resampler.feed(data)

    def finish(self) -> bytes:
        if not (self._resampler and self._has_sound):
            raise ValueError
        return self._resampler.finish()


def _opened(media_type: str, head: bytes) -> tuple[int, bytes] | None:
    """The rate, and the samples so far. None while the header is incomplete."""
    if not b"RIFF".startswith(head[:4]):
        if not _BARE.match(media_type):
            raise ValueError
        rate = re.search(r"rate=(\d+)", media_type)
        return int(rate[1]) if rate else _USUAL_RATE, head
    # A streamed file cannot know its length, and may give it as zero.
    file = io.BytesIO(head[:4] + b"\xff" * 4 + head[8:])
    try:
        with wave.open(file) as sound:
            if (sound.getnchannels(), sound.getsampwidth()) != (1, 2):
                raise ValueError
            return sound.getframerate(), file.read(2 * sound.getnframes() or None)
    except (wave.Error, EOFError):
        if len(head) > _LONGEST_HEADER:
            raise ValueError from None
        return None
