"""How promptly a call rings, with a thousand others scheduled.

    python -m benchmarks.calls

It times each from its due time to its arrival on a real ntfy server. Run this on an idle machine.
"""

import asyncio
import json
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx2

from tests.harness import Processes, environment_for
from tests.ntfy import Topic, ntfy_server
from tests.standins.openai import OpenAIServer

OTHERS = 1000
TIMED = 10
APART = timedelta(seconds=2)


async def schedule(iriis, at):
    return (await iriis.post("/api/calls", when=at.isoformat(), reason="Up"))["id"]


async def delays(topic, due):
    """In milliseconds, for the calls whose times are given by their ids."""
    found = []
    async with (
        httpx2.AsyncClient(timeout=120, trust_env=False) as http,
        http.stream("GET", f"{topic.url}/json") as stream,
    ):
        async for line in stream.aiter_lines():
            event = json.loads(line)
            if event["event"] == "message" and (at := due.get(event.get("sequence_id"))):
                found.append((time.time() - at.timestamp()) * 1000)
                if len(found) == len(due):
                    break
    return found


async def timed(iriis, first):
    return {await schedule(iriis, at): at for at in (first + APART * n for n in range(TIMED))}


def report(name, found):
    print(f"{name}: median {statistics.median(found):.0f} ms, worst {max(found):.0f} ms")


async def main():
    with tempfile.TemporaryDirectory() as folder, OpenAIServer() as model:
        async with ntfy_server(Path(folder)) as server:
            topic = Topic(server)
            environment = environment_for(Path(folder) / "iriis", model) | {"NTFY_URL": topic.url}
            async with Processes(environment | {"IRIIS_RING_SECONDS": "3600"}) as processes:
                await processes.up(seconds=600)
                iriis = processes.client
                due = await timed(iriis, datetime.now(UTC) + timedelta(seconds=3))
                report("With no others", await delays(topic, due))

                for number in range(OTHERS):
                    await schedule(iriis, datetime.now(UTC) + timedelta(minutes=10 + number))
                due = await timed(iriis, datetime.now(UTC) + timedelta(seconds=3))
                report(f"With {OTHERS:,} others", await delays(topic, due))

                due = await timed(iriis, datetime.now(UTC) + timedelta(seconds=15))
                processes.kill_all()
                await processes.up()
                report("The same, set before a kill -9", await delays(topic, due))


if __name__ == "__main__":
    asyncio.run(main())
