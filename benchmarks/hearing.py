"""Word error rate and time of local transcription, on synthesised speech.

Run from the repository's root: python -m benchmarks.hearing [MODEL ...]
"""

import asyncio
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from iriis.core.settings import load_settings
from iriis.core.watching import LiveSettings
from iriis.voice.hearing import Hearing
from iriis.voice.sound import BYTES_PER_SECOND
from tests.voice.speaking import VOICES, as_pcm, noises, silence, spoken

SENTENCES = [
    "Remind me to call the dentist tomorrow morning.",
    "What is the weather like in Lisbon this weekend?",
    "Book a table for dinner on Friday evening.",
    "Send my sister a message that I am running late.",
    "How long does it take to boil an egg?",
    "Move the budget meeting to the end of next week.",
    "Add olive oil and tomatoes to the shopping list.",
    "Did the landlord ever answer my question about the heating?",
    "Find a quiet hotel near the station, with breakfast.",
    "No, that is wrong, please cancel the second booking.",
    "Read me the last paragraph of the contract again.",
    "I would rather take the train than fly this time.",
]
WORDS = ["Yes.", "No.", "Stop.", "Okay.", "Cancel.", "Wait.", "Sure.", "Thanks."]


def words(text):
    return re.findall(r"[\w']+", text.lower())


def mistakes(said, heard):
    """The edit distance, in words."""
    row = list(range(len(heard) + 1))
    for at, word in enumerate(said, 1):
        above, row = row, [at]
        for column, other in enumerate(heard):
            row.append(min(above[column] + (word != other), above[column + 1] + 1, row[-1] + 1))
    return row[-1]


def error_rate(pairs):
    wrong = sum(mistakes(words(said), words(heard)) for said, heard in pairs)
    return wrong / sum(len(words(said)) for said, _ in pairs)


def noisy(pcm, decibels=10):
    samples = np.frombuffer(pcm, "<i2") / 32768
    level = samples.std() / 10 ** (decibels / 20)
    return as_pcm(samples + np.random.default_rng(0).normal(0, level, len(samples)))


def cpu_seconds():
    family = [psutil.Process(), *psutil.Process().children()]
    return sum(sum(each.cpu_times()[:4]) for each in family)


async def utterances(hearing, name, cases):
    pairs, times, before = [], [], cpu_seconds()
    for said, pcm in cases:
        start = time.perf_counter()
        pairs.append((said, await hearing.utterance(silence(0.3) + pcm + silence(0.3))))
        times.append(time.perf_counter() - start)
    length = statistics.mean(len(pcm) for _, pcm in cases) / BYTES_PER_SECOND
    print(
        f"  {len(cases)} {name} of {length:.1f} s: {error_rate(pairs):.1%} of words wrong, median "
        f"{statistics.median(times) * 1000:.0f} ms, longest {max(times) * 1000:.0f} ms, "
        f"mean CPU {(cpu_seconds() - before) / len(cases) * 1000:.0f} ms"
    )
    for said, heard in pairs:
        if len(words(said)) == 1 and words(said) != words(heard):
            print(f"    {said} -> {heard}")


async def recording(hearing, cases, path):
    path.write_bytes(b"".join(pcm + silence(0.4) for _, pcm in cases))
    start, before = time.perf_counter(), cpu_seconds()
    heard = " ".join([passage.text async for passage in hearing.recording(path)])
    rate = error_rate([(" ".join(said for said, _ in cases), heard)])
    print(
        f"  a recording of {path.stat().st_size / BYTES_PER_SECOND:.0f} s: {rate:.1%} of words "
        f"wrong, {time.perf_counter() - start:.1f} s, CPU {cpu_seconds() - before:.1f} s"
    )


async def measure(model, home):
    sentences, single = (
        [(text, spoken(text, voice)) for voice in VOICES for text in texts]
        for texts in (SENTENCES, WORDS)
    )
    given = {"IRIIS_HOME": str(home), "IRIIS_CACHE": str(load_settings().cache)}
    settings = load_settings(given | {"IRIIS_HEARING": f"local:{model}"})
    async with Hearing(LiveSettings(settings)) as hearing:
        start = time.perf_counter()
        await hearing.warm()
        memory = sum(child.memory_info().rss for child in psutil.Process().children())
        print(f"{model}: ready in {time.perf_counter() - start:.1f} s, {memory / 1e6:.0f} MB")
        await utterances(hearing, "sentences", sentences)
        await utterances(hearing, "noisy sentences", [(t, noisy(pcm)) for t, pcm in sentences])
        await utterances(hearing, "single words", single)
        taken = [name for name, pcm in noises().items() if await hearing.utterance(pcm)]
        print(f"  noises taken for speech: {taken or 'none'}")
        await recording(hearing, sentences, home / "recording.pcm")


if __name__ == "__main__":
    for model in sys.argv[1:] or ["base"]:
        with tempfile.TemporaryDirectory() as home:
            asyncio.run(measure(model, Path(home)))
