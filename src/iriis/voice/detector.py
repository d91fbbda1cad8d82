"""Tells speech from silence and noise, frame by frame."""

from itertools import count

from iriis.core.errors import UnavailableError
from iriis.embedded.resident import Resident, ResidentError
from iriis.embedded.resident_child import Packet
from iriis.voice.sound import FRAME_BYTES


class Detector:
    def __init__(self, idle_seconds: float) -> None:
        self._model = Resident(
            "iriis.voice.silero_vad", idle_seconds=idle_seconds, answer_seconds=60
        )
        self._numbers = count()

    def track(self) -> "Track":
        return Track(self._model, next(self._numbers))

    async def close(self) -> None:
        await self._model.stop()


class Track:
    """One continuous sound, such as a microphone's or a file's."""

    def __init__(self, model: Resident, number: int) -> None:
        self._model = model
        self._number = number
        self._rest = b""

    async def feed(self, pcm: bytes) -> list[float]:
        """How likely each frame that `pcm` completes is to be speech, from 0 to 1."""
        pcm = self._rest + pcm
        whole = len(pcm) - len(pcm) % FRAME_BYTES
        odds: list[float] = []
        if whole:
            try:
                [answer] = await self._model.ask(Packet(self._number, pcm[:whole]))
            except ResidentError as error:
                raise UnavailableError(
                    f"The speech detector failed ({error}). If that goes on, reinstall Iriis."
                ) from None
            odds = answer.value
        self._rest = pcm[whole:]
        return odds
