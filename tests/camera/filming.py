"""A camera on its socket, and a model that tells a look from a turn."""

import asyncio
import json
from collections import deque
from contextlib import asynccontextmanager, nullcontext, suppress
from uuid import uuid4

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from iriis.core.sight import Percept
from iriis.vision.perception import Seen
from tests.files.sending import asked, sign
from tests.harness import KEY, eventually
from tests.standins.openai import Reply

FRAME = sign("Valve 7", "JPEG")


def verdict(say="", status="ok", reading=None, complete=False, **options):
    fields = {"say": say, "status": status, "reading": reading, "step_complete": complete}
    return Reply(json.dumps(fields), **options)


class Eyes:
    """Scripts the looks and the turns apart. A turn has nothing to add unless it is given words."""

    def __init__(self, model):
        self.verdicts, self.replies = deque(), deque()
        self.looks, self.turns = [], []
        model.respond = self._respond

    def _respond(self, body):
        if "step_complete" in body["messages"][0]["content"]:
            self.looks.append(asked(body))
            return self.verdicts.popleft() if self.verdicts else verdict()
        self.turns.append(body)
        return self.replies.popleft() if self.replies else "NOTHING"


class Staged:
    """In place of perception, for tests of what is made of a percept."""

    scale = None

    def __init__(self):
        self.percept = Percept()
        self._frames = asyncio.Queue()

    async def detector(self):
        return None, "There is none."

    def making_room(self):
        return nullcontext()

    def watch(self):
        self._frames = asyncio.Queue()
        return self

    def show(self, frame, jpeg):
        self._jpeg = jpeg
        self._frames.put_nowait(frame)

    async def seen(self):
        while True:
            yield Seen(await self._frames.get(), self.percept)

    async def snapshot(self):
        return self._jpeg, self.percept


class Camera:
    def __init__(self, socket, frame):
        self.socket, self.frame = socket, frame
        self.events = []

    async def read(self):
        with suppress(ConnectionClosed):
            async for message in self.socket:
                self.events.append(event := json.loads(message))
                if self.frame and event["type"] in ("hello", "frame_ack"):
                    asyncio.get_running_loop().call_later(0.05, self._send_frame)

    def _send_frame(self):
        async def send():
            with suppress(ConnectionClosed):
                await self.socket.send(self.frame)

        self._sending = asyncio.create_task(send())

    async def send(self, type, **fields):
        await self.socket.send(json.dumps({"type": type} | fields))

    def named(self, type):
        return [each for each in self.events if type in (each["type"], each.get("name"))]

    async def wait_for(self, type, count=1):
        try:
            await eventually(lambda: len(self.named(type)) >= count, 170)
        except TimeoutError:
            rest = [e for e in self.events if e["type"] not in ("frame_ack", "perception", "beat")]
            raise AssertionError(f"No {type} in {rest}") from None
        return self.named(type)[count - 1]

    async def ask(self, text, **fields):
        """Gives the answer, once its turn is over too."""
        answers, ends = len(self.named("answer")), len(self.named("done"))
        await self.send("ask", text=text, **fields)
        await self.wait_for("done", ends + 1)
        return await self.wait_for("answer", answers + 1)

    async def until(self, holds):
        await eventually(lambda: holds(self.state))

    @property
    def state(self):
        return self.named("state")[-1]


@asynccontextmanager
async def filming(iriis, frame=FRAME, **start):
    address = f"{iriis.url.replace('http', 'ws')}/ws/camera?key={KEY}"
    async with connect(address, proxy=None) as socket:
        camera = Camera(socket, None if start.get("watch") else frame)
        reading = asyncio.create_task(camera.read())
        await camera.send(
            "start", **({} if start.get("watch") else {"camera": str(uuid4())}) | start
        )
        await eventually(lambda: len(camera.events) > 1 or camera.named("problem"), 60)
        camera.hello = camera.events[0]
        yield camera
    await reading
