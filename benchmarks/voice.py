"""How soon Iriis speaks and stops speaking, by stage.

    python -m benchmarks.voice [ROUNDS]

Speech is local, the model adds no delay, and the owner talks in real time. Run this on an idle
machine.
"""

import asyncio
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from time import perf_counter

import numpy as np

from tests.harness import Processes, environment_for, eventually
from tests.standins.openai import OpenAIServer
from tests.voice.speaking import RATE, silence, spoken
from tests.voice.talking import CHUNK, OWNER, talking

QUESTIONS = (
    "What will the weather be like in Lisbon tomorrow?",
    "Can you tell me when the last train leaves tonight?",
    "How long should I bake a loaf of sourdough bread?",
)
REPLY = "It should stay dry and mild for most of the day. " * 5
EARLIER_TURNS = 600

times = defaultdict(lambda: defaultdict(list))


def note(case, **marks):
    """Each stage runs from the mark before it."""
    (_, start), *stages = marks.items()
    last = start
    for stage, moment in stages:
        times[case][stage].append(moment - last)
        last = moment
    times[case]["all"].append(last - start)


def trimmed(text):
    """From its first sound to its last."""
    samples = np.frombuffer(spoken(text, OWNER), "<i2")
    loud = np.flatnonzero(np.abs(samples) > 500)
    return samples[loud[0] : loud[-1]].tobytes()


async def speak(owner, pcm, began):
    """As a microphone would, which has a chunk only once it is over."""
    for at in range(0, len(pcm), CHUNK):
        await asyncio.sleep(began + (at + CHUNK) / 2 / RATE - perf_counter())
        await owner.socket.send(pcm[at : at + CHUNK])


async def first_sound(owner, frames=0, since=0):
    await eventually(lambda: len(owner.frames) > frames)
    return {"sentence": owner.named("say", since)[0]["at"], "sound": owner.arrivals[frames]}


async def typed(owner):
    frames, since, began = len(owner.frames), len(owner.messages), perf_counter()
    await owner.send("text", text=QUESTIONS[0])
    note("Typed", sent=began, **await first_sound(owner, frames, since))
    await owner.wait_for("idle", since=since)


async def said(owner, question):
    pcm, frames, since = trimmed(question), len(owner.frames), len(owner.messages)
    began = perf_counter()
    await speak(owner, silence(0.3) + pcm + silence(1.2), began)
    marks = await first_sound(owner, frames, since)
    final = owner.named("transcript", since)[-1]
    assert final["turn"] and len(final["text"]) > len(question) * 0.8, final
    ended = began + 0.3 + len(pcm) / 2 / RATE
    note("Spoken", ended=ended, transcript=final["at"], **marks)
    times["Spoken"]["(length of the utterance)"].append(len(pcm) / 2 / RATE)
    await owner.wait_for("idle", since=owner.messages.index(final))


async def barge_in(iriis, by_voice):
    async with talking(iriis, attentive=False, conversation="barging") as owner:

        async def listen():
            for frame in range(1, 1000):
                await asyncio.sleep(0.1)
                if not owner.named("pause"):
                    await owner.send("heard", frame=frame)

        await owner.send("text", text=QUESTIONS[0])
        await first_sound(owner)
        listening = asyncio.create_task(listen())
        await speak(owner, silence(1), perf_counter())
        since, began = len(owner.messages), perf_counter()
        if by_voice:
            await speak(owner, trimmed(QUESTIONS[len(times["Barge-in by voice"]["all"]) % 3]), began)
        else:
            await owner.send("interrupt")
        told = await owner.wait_for("pause" if by_voice else "clear", since=since)
        await asyncio.sleep(0.3)
        listening.cancel()
        case = f"Barge-in by {'voice' if by_voice else 'tap'}"
        note(case, began=began, told_to_stop=told["at"])
        times[case]["(last frame, after it)"].append(max(0, owner.arrivals[-1] - began))


async def wake(iriis, case, conversation):
    began = perf_counter()
    async with talking(iriis, conversation=conversation, first="Can you hear me?") as owner:
        note(case, tapped=began, ready=owner.ready["at"], **await first_sound(owner))
        await owner.wait_for("idle", since=owner.messages.index(await owner.wait_for("done")))
    await asyncio.sleep(0.3)


async def main(rounds=15):
    for question in QUESTIONS:
        trimmed(question)
    with tempfile.TemporaryDirectory() as folder, OpenAIServer() as model:
        async with Processes(environment_for(Path(folder) / "iriis", model)) as processes:
            await processes.up(seconds=600)
            iriis = processes.client
            for number in range(EARLIER_TURNS):
                await iriis.chat(f"This is message number {number}.", conversation="long")
            await asyncio.sleep(15)  # For its summaries and its index.
            model.respond = lambda body: REPLY
            await wake(iriis, "Wake with the models unloaded", "cold")
            await asyncio.sleep(3)
            for number in range(rounds):
                await wake(iriis, "Wake, fresh", f"fresh-{number}")
                await wake(iriis, f"Wake after {EARLIER_TURNS} turns", "long")
            async with talking(iriis) as owner:
                await owner.wait_for("idle")
                for number in range(rounds):
                    await typed(owner)
                    await said(owner, QUESTIONS[number % len(QUESTIONS)])
            for _ in range(rounds):
                await barge_in(iriis, by_voice=True)
                await barge_in(iriis, by_voice=False)

    for case, stages in times.items():
        print(case)
        for stage, found in stages.items():
            median, worst = statistics.median(found) * 1000, max(found) * 1000
            print(f"  {stage.replace('_', ' '):26} median {median:5.0f} ms, worst {worst:5.0f} ms")
    fresh, long = (times[f"Wake{case}"]["all"] for case in (", fresh", f" after {EARLIER_TURNS} turns"))
    print(f"A late wake against a fresh one: {statistics.median(long) / statistics.median(fresh):.2f}")


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
