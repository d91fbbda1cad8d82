"""Knows Iriis's own voice when it comes back through a microphone.

A browser cancels echo, but not at once, and not on every device.
"""

import asyncio

from iriis.voice.sound import BYTES_PER_SECOND

# What a client holds unplayed, and the way back.
_KEPT_BYTES = 8 * BYTES_PER_SECOND
# Other speech stays under 0.3, even in the same voice.
_SAME_SOUND = 0.36


class Echo:
    def __init__(self) -> None:
        self._sent = bytearray()

    def note(self, pcm: bytes) -> None:
        self._sent += pcm
        del self._sent[:-_KEPT_BYTES]

    def forget(self) -> None:
        self._sent.clear()

    async def explains(self, pcm: bytes) -> bool:
        """Whether a moment of sound is a copy of something sent lately, at any delay and volume."""
        if not self._sent:
            return False
        return await asyncio.to_thread(likeness, pcm, bytes(self._sent)) > _SAME_SOUND


def likeness(heard: bytes, sent: bytes) -> float:
    """The best normalised correlation of `heard` with any stretch of `sent`."""
    import numpy as np

    clip = np.frombuffer(heard, "<i2").astype(np.float32)
    source = np.pad(np.frombuffer(sent, "<i2").astype(np.float32), len(clip))
    size = 1 << len(source).bit_length()
    of_clip, of_source = np.fft.rfft(clip, size), np.fft.rfft(source, size)
    # Any two vowels of one pitch look alike until their strong harmonics are evened out.
    level = np.abs(np.fft.rfft(clip * np.hanning(len(clip))))
    level = np.convolve(level, np.hanning(9), "same")
    level = np.maximum(level, level.max() / 100 + 1)
    evening = 1 / np.interp(np.linspace(0, 1, len(of_clip)), np.linspace(0, 1, len(level)), level)
    even_clip = np.fft.irfft(of_clip * evening)[: len(clip)]
    even_source = np.fft.irfft(of_source * evening)[: len(source)]
    products = np.fft.irfft(np.fft.rfft(even_source, size) * np.fft.rfft(even_clip, size).conj())
    running = np.concatenate([[0], np.cumsum(even_source**2)])
    energies = running[len(clip) :] - running[: -len(clip)]
    scale = np.sqrt((energies + energies.max() / 1e4) * (even_clip**2).sum()) + 1e-12
    return float(np.max(np.abs(products[: len(energies)]) / scale))
