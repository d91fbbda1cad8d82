"""The camera's frame rate, the age of its overlays, its toll on chat, and its memory.

    python -m benchmarks.camera [--frames 10000] [--detector FILE]

Every frame differs from the one before, so the detector and OCR never rest. The default detector
has YOLO11n's real shape with seeded weights, made once with the `[ultralytics]` extra. Run this on
an idle machine.
"""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from websockets.asyncio.client import connect

from tests.harness import KEY, Processes, environment_for, eventually
from tests.standins.openai import OpenAIServer
from tests.vision.extras import folder_of, run_with
from tests.vision.scenes import filmed, scene

CAMERA_RATE = 15
FLOOD_RATE = 70  # More than can be perceived, so that the memory test is soon over.
CHATS = 25
ROUNDS = 3


def seeded_detector():
    folder = folder_of("ultralytics") / "seeded"
    if not (graph := folder / "yolo11n.onnx").exists():
        folder.mkdir(parents=True, exist_ok=True)
        run_with("ultralytics", "tests.vision.with_extras", "ultralytics", folder, "yolo11n")
    return graph


class Camera:
    """Sends a frame once the last is acknowledged, at `rate` a second at most."""

    def __init__(self, socket):
        self.rate = 0
        self.sent = 0
        self.ages = []
        self.latest = None
        self._socket = socket
        self._sent_at = {}
        self._acknowledged = asyncio.Event()
        self._frames = [
            filmed(scene(f"Level {n * 37}", needle=n * 6), shift=(n % 7, n % 5), seed=n)
            for n in range(59)
        ]

    async def film(self):
        while True:
            pause = asyncio.create_task(asyncio.sleep(1 / (self.rate or 50)))
            if self.rate:
                self._acknowledged.clear()
                self.sent += 1
                self._sent_at[self.sent] = time.perf_counter()
                await self._socket.send(self._frames[self.sent % len(self._frames)])
                await self._acknowledged.wait()
            await pause

    async def listen(self):
        async for text in self._socket:
            event = json.loads(text)
            assert not (event.get("problem") or event["type"] == "problem"), event
            if event["type"] == "frame_ack":
                self._acknowledged.set()
            elif event["type"] == "perception":
                self.ages.append(time.perf_counter() - self._sent_at[event["frame"]])
                self.latest = event["percept"]


def family(server):
    """The server and its two perception processes."""
    found = {"server": server}
    for child in server.children():
        with suppress(psutil.NoSuchProcess):
            found |= {n: child for n in ("quick", "slow") if f"iriis.vision.{n}" in child.cmdline()}
    return found


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


async def is_resting(process):
    used = cpu_seconds(process)
    await asyncio.sleep(0.5)
    return cpu_seconds(process) == used


async def chat_seconds(iriis, count):
    found = []
    for _ in range(count):
        began = time.perf_counter()
        await iriis.chat("Hello", conversation=f"chat-{began}".replace(".", "-"))
        found.append(time.perf_counter() - began)
        await asyncio.sleep(0.05)
    return found


async def speed(camera, slow, seconds):
    camera.ages.clear()
    used = cpu_seconds(slow)
    await asyncio.sleep(seconds)
    ages, busy = sorted(camera.ages), (cpu_seconds(slow) - used) / seconds
    print(
        f"Through the detector: {len(ages) / seconds:.1f} frames a second of {camera.rate} offered "
        f"(goal 10), with the readers using {busy:.0%} of a core"
    )
    print(
        f"Age of overlays: median {statistics.median(ages) * 1000:.0f} ms, "
        f"95% under {ages[len(ages) * 95 // 100] * 1000:.0f} ms (goal 200)"
    )


async def toll(camera, iriis, slow, chats):
    """Idle and busy take turns, so that a drift in the machine's speed falls on both."""
    idle, busy = [], []
    for _ in range(ROUNDS):
        camera.rate = 0
        await eventually(lambda: is_resting(slow), 120)
        idle += await chat_seconds(iriis, chats)
        camera.rate = CAMERA_RATE
        await asyncio.sleep(1)
        busy += await chat_seconds(iriis, chats)
    idle, busy = statistics.median(idle), statistics.median(busy)
    print(
        f"A chat turn: {idle * 1000:.0f} ms idle, {busy * 1000:.0f} ms beside the camera, "
        f"{busy / idle:.2f} times (goal 1.5)"
    )


async def memory(camera, processes, frames):
    camera.rate, first = FLOOD_RATE, camera.sent
    camera.ages.clear()
    print(f"Memory in MB after each fifth of {frames:,} frames (goal: flat)")
    sizes = {name: [] for name in processes}
    for fifth in range(1, 6):
        await eventually(lambda due=first + frames * fifth / 5: camera.sent >= due, 600)
        for name, process in processes.items():
            sizes[name].append(process.memory_info().rss / 1e6)
    for name, found in sizes.items():
        print(f"  {name:7}", *(f"{size:6.0f}" for size in found))
    print(f"  {len(camera.ages):,} of them were perceived, and the rest overtaken by newer ones")


async def main(frames, detector):
    with tempfile.TemporaryDirectory() as folder, OpenAIServer() as model:
        model.respond = lambda body: "Hello to you."
        environment = environment_for(Path(folder) / "iriis", model) | {"IRIIS_DETECTOR": detector}
        async with Processes(environment) as processes:
            server, iriis = await processes.up(seconds=600), processes.client
            await chat_seconds(iriis, 5)
            address = f"{iriis.url.replace('http', 'ws')}/ws/camera?key={KEY}"
            async with connect(address, proxy=None) as socket, asyncio.TaskGroup() as tasks:
                camera = Camera(socket)
                await socket.send(json.dumps({"type": "start"}))
                hello = json.loads(await socket.recv())
                assert hello["detector"], hello
                running = [tasks.create_task(camera.film()), tasks.create_task(camera.listen())]
                camera.rate = CAMERA_RATE
                await eventually(lambda: camera.latest and camera.latest["lines"], 300)
                watched = family(server)
                share = min(1, frames / 10_000)
                await speed(camera, watched["slow"], max(5, 20 * share))
                await toll(camera, iriis, watched["slow"], max(3, round(CHATS * share)))
                await memory(camera, watched, frames)
                for task in running:
                    task.cancel()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--frames", type=int, default=10_000)
    parser.add_argument("--detector", help="as IRIIS_DETECTOR")
    given = parser.parse_args()
    asyncio.run(main(given.frames, given.detector or str(seeded_detector())))
