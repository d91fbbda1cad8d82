"""The one format in which sound is heard and spoken, and what is made of it."""

import io
import wave
from dataclasses import dataclass

RATE = 16_000
BYTES_PER_SECOND = 2 * RATE
# Speech is told from other sound in frames of 32 ms.
FRAME_BYTES = 1024
FRAME_SECONDS = FRAME_BYTES / BYTES_PER_SECOND


def wav(pcm: bytes) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes(pcm)
    return file.getvalue()


@dataclass(frozen=True)
class Passage:
    """`start` and `end` are seconds into the recording."""

    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Speech:
    """Up to 30 seconds of it, for an engine to transcribe."""

    pcm: bytes
    # Someone is waiting for the answer.
    live: bool
    # The language if it is known, and the one to assume if the sound leaves a doubt.
    language: str | None
    likely_language: str

    @property
    def seconds(self) -> float:
        return len(self.pcm) / BYTES_PER_SECOND


@dataclass(frozen=True)
class Heard:
    passages: list[Passage]
    # Only if the engine is sure of it.
    language: str | None = None
