"""An owner on the voice socket."""

import asyncio
import json
import time
from contextlib import asynccontextmanager, suppress
from uuid import uuid4

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from tests.harness import KEY, eventually
from tests.voice.speaking import VOICES, silence, spoken

OWNER = VOICES[1]
CHUNK = 1024


class Owner:
    """While `attentive`, each frame is played the moment it arrives."""

    def __init__(self, socket, attentive):
        self.socket, self.attentive = socket, attentive
        self.messages, self.frames, self.arrivals = [], {}, []
        self.on_frame = None

    async def read(self):
        with suppress(ConnectionClosed):
            async for message in self.socket:
                if isinstance(message, str):
                    self.messages.append(json.loads(message) | {"at": time.perf_counter()})
                    continue
                number = int.from_bytes(message[:4])
                assert number == len(self.frames) + 1
                self.frames[number] = message[4:]
                self.arrivals.append(time.perf_counter())
                if self.on_frame:
                    await self.on_frame(message[4:])
                if self.attentive:
                    await self.send("heard", frame=number)

    async def send(self, type, **fields):
        await self.socket.send(json.dumps({"type": type} | fields))

    async def play(self, pcm):
        for at in range(0, len(pcm), 4 * CHUNK):
            await self.socket.send(pcm[at : at + 4 * CHUNK])

    async def say(self, text):
        """Gives the transcript, once it is final."""
        before = len(self.named("clear"))
        await self.play(silence(0.3) + spoken(text, OWNER) + silence(1.45))
        cleared = self.messages.index(await self.wait_for("clear", before + 1))
        return await self.wait_for("transcript", since=cleared)

    async def catch_up(self):
        self.attentive = True
        await self.send("heard", frame=len(self.frames))

    async def hear_up_to(self, caption):
        """Plays everything before the sentence that holds these words, and none of that."""
        while not (found := [each for each in self.named("say") if caption in each["text"]]):
            await self.send("heard", frame=max(0, len(self.frames) - 20))
            await asyncio.sleep(0.02)
        await self.send("heard", frame=found[0]["frame"] - 1)

    def named(self, type, since=0):
        return [each for each in self.messages[since:] if type in (each["type"], each.get("name"))]

    async def wait_for(self, type, count=1, since=0):
        try:
            await eventually(lambda: len(self.named(type, since)) >= count, 120)
        except TimeoutError:
            raise AssertionError(f"No {type} in {self.messages}") from None
        return self.named(type, since)[count - 1]

    async def reply(self, count=1):
        """Waits until that many turns are over, and all is said."""
        done = await self.wait_for("done", count)
        await self.wait_for("idle", since=self.messages.index(done))
        return done["data"]

    @property
    def captions(self):
        return [each["text"].strip() for each in self.named("say")]

    def sound(self, first=1):
        return b"".join(pcm for number, pcm in self.frames.items() if number >= first)


@asynccontextmanager
async def talking(iriis, *, attentive=True, first=None, **start):
    address = f"{iriis.url.replace('http', 'ws')}/ws/voice?key={KEY}"
    async with connect(address, proxy=None) as socket:
        owner = Owner(socket, attentive)
        reading = asyncio.create_task(owner.read())
        await owner.send("start", **{"session": str(uuid4())} | start)
        if first:
            await owner.send("text", text=first)
        await eventually(lambda: owner.messages)
        owner.ready = owner.messages[0]
        yield owner
    await reading
