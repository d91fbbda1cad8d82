"""The process that speaks with Piper. Piper is under the GPL, so no other process imports this."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from piper import PiperConfig, PiperVoice

from iriis.embedded.resident_child import Packet, serve
from iriis.voice.english import spelled_out
from iriis.voice.phrases import phrases
from iriis.voice.resampling import Resampler
from iriis.voice.sound import RATE
from iriis.voice.vits import Vits

_PEAK = 0.7
_QUIET = 0.02  # Of the peak.
# Seconds kept around the loud part, for soft sounds such as "f".
_LEAD, _TAIL = 0.04, 0.06
_SENTENCE_GAP, _CLAUSE_GAP = 0.22, 0.1
# Piper's usual randomness slurs a word now and then.
_NOISE = 0.0
_SAMPLE = "Ah, how far?"


class Piper:
    def __init__(self, model: Path) -> None:
        config = PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes()))
        self._vits = Vits(model)
        self._voice = PiperVoice(None, config, download_dir=model.parent)  # Only for phonemes.
        # Voices differ in loudness, and a phrase's peak is not known when its sound starts.
        sample = np.concatenate(list(self._samples(self._voice.phonemize(_SAMPLE)[0])))
        self._gain = _PEAK / max(float(np.abs(sample).max()), 1e-4)

    def __call__(self, request: Packet) -> Iterator[Packet]:
        # Piper and espeak read what is in double brackets as phonemes.
        text = re.sub(r"[\[\]]", " ", request.value).strip()
        if self._voice.config.espeak_voice.startswith("en"):
            text = spelled_out(text)
        parts = list(phrases(text + "." if text[-1].isalnum() else text))
        for number, phrase in enumerate(parts, 1):
            sentences = self._voice.phonemize(phrase)
            goes_on = number < len(parts) and phrase[-1] not in ".!?。！？"
            for phonemes in sentences:
                gap = _SENTENCE_GAP
                if goes_on and phonemes is sentences[-1]:
                    gap = 0 if phrase[-1].isalnum() else _CLAUSE_GAP
                if any(each.isalpha() for each in phonemes):
                    yield from (Packet(data=pcm) for pcm in self._sound(phonemes, gap) if pcm)

    def _samples(self, phonemes: list[str]) -> Iterator[NDArray[np.float32]]:
        scales = [_NOISE, self._voice.config.length_scale, _NOISE]
        return self._vits.sound(self._voice.phonemes_to_ids(phonemes), scales)

    def _sound(self, phonemes: list[str], gap: float) -> Iterator[bytes]:
        rate = self._voice.config.sample_rate
        resampler = Resampler(rate)
        for samples in _trimmed((each * self._gain for each in self._samples(phonemes)), rate):
            yield resampler.feed((np.tanh(samples) * 32767).astype(np.int16).tobytes())
        yield resampler.finish() + bytes(2 * round(gap * RATE))


def _trimmed(pieces: Iterator[NDArray[np.float32]], rate: int) -> Iterator[NDArray[np.float32]]:
    """Without the silence at either end. Quiet is held back until more sound follows it."""
    held, has_begun = np.zeros(0, np.float32), False
    for piece in pieces:
        held = np.concatenate([held, piece])
        if len(loud := np.flatnonzero(np.abs(held) > _QUIET * _PEAK)):
            yield held[0 if has_begun else max(loud[0] - int(_LEAD * rate), 0) : loud[-1] + 1]
            held, has_begun = held[loud[-1] + 1 :], True
    yield held[: int(_TAIL * rate)]


if __name__ == "__main__":
    serve(lambda: Piper(Path(sys.argv[1])))
