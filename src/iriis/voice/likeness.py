"""Finds a moment of sound inside a longer one, by its phase alone."""

import numpy as np
from numpy.typing import NDArray

_FRAME = 1024
_HOP = _FRAME // 2
_WINDOW = np.sin(np.pi * (np.arange(_FRAME, dtype=np.float32) + 0.5) / _FRAME)
# A small loudspeaker and a microphone's filters leave little outside 50 to 6,400 Hz.
_BAND = slice(3, 410)


def likeness(heard: bytes, sent: bytes) -> float:
    """The best correlation at any delay, in standard deviations of what chance would give."""
    clip, source = _flattened(heard, quiet=0.03), _flattened(sent, quiet=0.003)
    if not (clip.any() and source.any()):
        return 0
    size = 1 << (len(clip) + len(source)).bit_length()
    products = np.fft.irfft(np.fft.rfft(source, size) * np.fft.rfft(clip, size).conj())
    chance = np.sqrt(np.sum(clip**2) * np.mean(source[source != 0] ** 2))
    return float(np.abs(products).max() / chance)


def _flattened(pcm: bytes, *, quiet: float) -> NDArray[np.floating]:
    """With every pitch and moment equally loud. Otherwise any two vowels would look alike."""
    samples = np.frombuffer(pcm, "<i2", len(pcm) // 2).astype(np.float32)
    samples = np.pad(samples, (_HOP, -len(samples) % _HOP + _HOP))
    frames = np.lib.stride_tricks.sliding_window_view(samples, _FRAME)[::_HOP]
    spectra = np.fft.rfft(frames * _WINDOW)
    levels = np.abs(spectra)
    peaks = levels.max(axis=1, keepdims=True)
    flat = np.zeros_like(spectra)
    flat[:, _BAND] = (spectra / (levels + peaks / 1000 + 1) * (peaks > peaks.max() * quiet))[
        :, _BAND
    ]
    pieces = np.fft.irfft(flat) * _WINDOW
    return np.ravel(pieces[:-1, _HOP:] + pieces[1:, :_HOP])
