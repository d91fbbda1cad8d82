"""Chromium's fake microphone plays a file, from its start each time that it is opened."""

import wave

from tests.voice.speaking import RATE, silence, spoken

# It plays before the page is given its stream: 1.4 s of it were gone on two busy cores.
QUIET_SECONDS = 4


def flags(file):
    return (
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-audio-capture={file}%noloop",
    )


def write(file, text):
    with wave.open(str(file), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        sound.writeframes(silence(QUIET_SECONDS) + (spoken(text) if text else b"") + silence(0.5))
