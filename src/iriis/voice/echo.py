"""Knows Iriis's own voice when it comes back through a microphone.

A browser cancels echo, but not at once, and not on every device.
"""

import asyncio

from iriis.core.imports import import_alone
from iriis.voice.sound import BYTES_PER_SECOND

# What a client holds unplayed, and the way back.
_KEPT_BYTES = 7 * BYTES_PER_SECOND
# Other speech scores about 6, an echo in a room 13 to 30, and a copy 50.
_SAME_SOUND = 12


class Echo:
    def __init__(self) -> None:
        self._sent = bytearray()

    def note(self, pcm: bytes) -> None:
        self._sent += pcm
        del self._sent[:-_KEPT_BYTES]

    def forget(self) -> None:
        self._sent.clear()

    async def warm(self) -> None:
        """Otherwise the first barge-in would wait for NumPy to be imported."""
        await asyncio.to_thread(_likeness, b"", b"")

    async def explains(self, pcm: bytes) -> bool:
        """Whether a moment of sound is a copy of something sent lately, at any delay and volume."""
        if not self._sent:
            return False
        return await asyncio.to_thread(_likeness, pcm, bytes(self._sent)) > _SAME_SOUND


def _likeness(heard: bytes, sent: bytes) -> float:
    score: float = import_alone("iriis.voice.likeness").likeness(heard, sent)
    return score
