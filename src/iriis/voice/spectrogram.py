"""The log-mel spectrogram that Whisper was trained on."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from iriis.voice.sound import RATE

_WINDOW, _HOP = 400, 160


def spectrogram(pcm: bytes, bands: int, seconds: int) -> NDArray[np.float32]:
    """Padded with silence to `seconds`, at 100 columns a second."""
    samples = np.frombuffer(pcm, "<i2")[: seconds * RATE] / 32768
    padded = np.pad(samples, (_WINDOW // 2, _WINDOW))
    frames = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[::_HOP][: seconds * 100]
    power = np.abs(np.fft.rfft(frames * np.hanning(_WINDOW + 1)[:-1])) ** 2
    energy = np.pad(_filters(bands) @ power.T, ((0, 0), (0, seconds * 100 - len(frames))))
    level = np.log10(np.maximum(energy, 1e-10))
    return np.ascontiguousarray((np.maximum(level, level.max() - 8) + 4) / 4, np.float32)


@cache
def _filters(bands: int) -> NDArray[np.float64]:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * step))
    hertz = np.fft.rfftfreq(_WINDOW, 1 / RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.array([np.interp(hertz, each, [0, 2 / (each[2] - each[0]), 0]) for each in corners])
