"""The process that speaks with Piper. Piper is under the GPL, so no other process imports this."""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray
from piper import PiperConfig, PiperVoice, SynthesisConfig

from iriis.embedded.resident_child import Packet, serve
from iriis.voice.english import spelled_out
from iriis.voice.phrases import phrases
from iriis.voice.resampling import Resampler
from iriis.voice.sound import RATE

_PEAK = 0.8
_QUIET = 0.02  # Of the peak.
# Seconds kept around the loud part, for soft sounds such as "f".
_LEAD, _TAIL = 0.04, 0.06
_SENTENCE_GAP, _CLAUSE_GAP = 0.22, 0.1
# Piper's usual randomness slurs a word now and then, and a different one each time.
_STEADY = SynthesisConfig(noise_scale=0, noise_w_scale=0)


class Piper:
    def __init__(self, model: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(os.cpu_count() or 1, 4)
        # Threads that spin while they wait take the cores from Whisper.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # No two phrases have the same length.
        config = PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes()))
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._voice = PiperVoice(session, config, download_dir=model.parent)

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
                    yield Packet(data=self._sound(phonemes) + bytes(2 * round(gap * RATE)))

    def _sound(self, phonemes: list[str]) -> bytes:
        samples = self._voice.phoneme_ids_to_audio(self._voice.phonemes_to_ids(phonemes), _STEADY)
        assert isinstance(samples, np.ndarray)
        rate = self._voice.config.sample_rate
        resampler = Resampler(rate)
        return resampler.feed(_trimmed(samples, rate).tobytes()) + resampler.finish()


def _trimmed(samples: NDArray[np.float32], rate: int) -> NDArray[np.int16]:
    samples = samples / max(float(np.abs(samples).max()), 1e-4)
    loud = np.flatnonzero(np.abs(samples) > _QUIET)
    if len(loud):
        samples = samples[max(loud[0] - int(_LEAD * rate), 0) : loud[-1] + int(_TAIL * rate)]
    return (samples * _PEAK * 32767).astype(np.int16)


if __name__ == "__main__":
    serve(lambda: Piper(Path(sys.argv[1])))
