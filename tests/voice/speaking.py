"""Real synthesised speech, as mono PCM16 at 16 kHz, kept on disk across runs and workers."""

import hashlib
import os
from functools import cache

import numpy as np

from iriis.core.settings import load_settings

RATE = 16_000
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")


def spoken(text, voice=VOICES[0]):
    name = hashlib.sha256(f"{voice} {text}".encode()).hexdigest()[:32]
    file = load_settings().cache / "spoken" / f"{name}.pcm"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        scratch = file.with_suffix(f".{os.getpid()}")
        scratch.write_bytes(_synthesise(text, voice))
        scratch.replace(file)
    return file.read_bytes()


def silence(seconds):
    return bytes(2 * round(seconds * RATE))


def as_pcm(samples):
    return (np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()


def noises(seconds=3):
    """Sounds that are not speech, by name."""
    time = np.arange(seconds * RATE) / RATE
    white = np.random.default_rng(0).normal(size=len(time))

    def tone(hertz):
        return np.sin(2 * np.pi * hertz * time)

    sounds = {
        "silence": 0 * time,
        "hiss": 0.003 * white,
        "white noise": 0.2 * white,
        "rumble": np.convolve(white, np.ones(80) / 40, "same"),
        "hum": sum(0.2 / n * tone(50 * n) for n in range(1, 8)),
        "clicks": white * (time % 0.3 < 0.004),
        "tone": 0.5 * tone(440),
        "beeps": 0.3 * (tone(697) + tone(1209)) * (time % 0.5 < 0.2),
        "sweep": 0.4 * tone(100 + 300 * time),
    }
    return {name: as_pcm(sound) for name, sound in sounds.items()}


def resampled(samples, rate):
    count = len(samples) * RATE // rate
    return np.fft.irfft(np.fft.rfft(samples), count) * count / len(samples)


def _synthesise(text, voice):
    from piper import SynthesisConfig

    speaker = _speaker(voice)
    alike = SynthesisConfig(noise_scale=0, noise_w_scale=0)  # The same sound on every machine.
    samples = np.concatenate([part.audio_float_array for part in speaker.synthesize(text, alike)])
    return as_pcm(0.7 * resampled(samples, speaker.config.sample_rate))


@cache
def _speaker(voice):
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    path = f"{voice[:2]}/{voice.replace('-', '/')}/{voice}.onnx"
    files = [hf_hub_download("rhasspy/piper-voices", name) for name in (path, f"{path}.json")]
    return PiperVoice.load(*files)
