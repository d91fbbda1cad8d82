"""What the stand-ins send as speech: a tone, a tenth of a second for each character."""

import math
import struct

HERTZ = 400


def tone(text, rate=24_000):
    wave = (8000 * math.sin(2 * math.pi * HERTZ * n / rate) for n in range(rate // 10))
    return struct.pack(f"<{rate // 10}h", *map(round, wave)) * len(text)


def wav_header(size=0xFFFFFFFF, rate=24_000):
    """By default that of a stream, whose length is not known."""
    form = struct.pack("<IHHIIHH", 16, 1, 1, rate, 2 * rate, 2, 16)
    whole = struct.pack("<I", min(size + 36, 0xFFFFFFFF))
    return b"RIFF" + whole + b"WAVEfmt " + form + b"data" + struct.pack("<I", size)
