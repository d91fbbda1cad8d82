"""Brings mono PCM16 to 16 kHz."""

import av

from iriis.voice.sound import RATE


class Resampler:
    """For one stream, which may be cut anywhere, even inside a sample."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._filter = av.AudioResampler("s16", "mono", RATE)
        self._odd = b""

    def feed(self, pcm: bytes) -> bytes:
        pcm = self._odd + pcm
        count = len(pcm) // 2
        self._odd = pcm[2 * count :]
        if not count:
            return b""
        frame = av.AudioFrame("s16", "mono", count, align=1)
        frame.sample_rate = self._rate
        frame.planes[0].update(pcm[: 2 * count])
        return self._resample(frame)

    def finish(self) -> bytes:
        return self._resample(None)

    def _resample(self, frame: av.AudioFrame | None) -> bytes:
        frames = self._filter.resample(frame)
        return b"".join(bytes(each.planes[0])[: 2 * each.samples] for each in frames)
