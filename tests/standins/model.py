"""What the model stand-ins share: scripted replies, and streaming that can stall or break."""

import asyncio
import json
import re
import threading
from collections import deque
from contextlib import ExitStack
from dataclasses import dataclass, field

from starlette.requests import Request
from starlette.responses import Response

from tests.standins.serve import serve


@dataclass
class Reply:
    """One answer. Offsets count characters of `text`."""

    text: str = ""
    # (name, arguments) pairs. Arguments given as a string are sent as they are.
    calls: list = field(default_factory=list)
    # Characters per chunk; a word by default.
    chunk: int | None = None
    reasoning: str = ""
    # The finish reason, as the provider spells it.
    finish: str | None = None
    usage: bool = True
    # Raw chunks, sent in place of everything above.
    events: list | None = None

    status: int = 200
    headers: dict = field(default_factory=dict)
    # The whole response: JSON, or a string sent as HTML.
    body: object = None

    # Set `paused` and hold until `resume` is set, the client leaves or the server closes.
    pause_after: int | None = None
    # Cut the connection.
    drop_after: int | None = None
    # End the response properly, but with no finish reason.
    end_after: int | None = None
    # Send `body` as an error event inside the stream.
    error_after: int | None = None

    paused: threading.Event = field(default_factory=threading.Event)
    resume: threading.Event = field(default_factory=threading.Event)
    # Set when the client hangs up during a pause.
    left: threading.Event = field(default_factory=threading.Event)

    def pieces(self):
        """The text in chunks, each with its offset. Every offset above starts a chunk."""
        if self.chunk:
            cuts = set(range(0, len(self.text), self.chunk))
        else:
            cuts = {word.start() for word in re.finditer(r"\s*\S+", self.text)}
        marks = (self.pause_after, self.drop_after, self.end_after, self.error_after)
        cuts = sorted({0} | cuts | {mark for mark in marks if mark and mark < len(self.text)})
        ends = [*cuts[1:], len(self.text)]
        return [(a, self.text[a:b]) for a, b in zip(cuts, ends, strict=True) if a < b]


class Refusal(Exception):
    """A request that the real provider would turn down."""

    def __init__(self, message, status=400, code=None):
        super().__init__(message)
        self.status, self.code = status, code


def check(condition, message, status=400, code=None):
    if not condition:
        raise Refusal(message, status, code)


def keywords(schema):
    """Every keyword that a JSON Schema uses, at any depth."""
    if isinstance(schema, list):
        for item in schema:
            yield from keywords(item)
    elif isinstance(schema, dict):
        for key, value in schema.items():
            yield key
            if key in ("properties", "$defs", "definitions") and isinstance(value, dict):
                yield from keywords(list(value.values()))
            elif key not in ("default", "enum", "const", "examples"):
                yield from keywords(value)


def count_tokens(value):
    text = json.dumps(value, ensure_ascii=False)
    return len(re.sub(r'"(url|data)": "[^"]*"', "", text)) // 4


class ModelServer:
    """Subclasses give `route`, `error_body` and the chunks of their wire format."""

    suffix = ""
    keep_alive = b""

    def __init__(self, port=0):
        self.requests = []
        # Why each refused request was refused.
        self.refusals = []
        # The client's port for each chat request, which shows whether connections are reused.
        self.ports = []
        self.respond = lambda body: Reply("Okay.")
        self._replies = deque()
        self._port = port
        self._closing = False
        self._stack = ExitStack()

    def __enter__(self):
        self.url = self._stack.enter_context(serve(self, port=self._port)) + self.suffix
        return self

    def __exit__(self, *error):
        self._closing = True
        self._stack.close()

    def script(self, *replies):
        self._replies.extend(replies)

    def next_reply(self, body):
        reply = self._replies.popleft() if self._replies else self.respond(body)
        return Reply(reply) if isinstance(reply, str) else reply

    async def __call__(self, scope, receive, send):
        try:
            response = await self.route(Request(scope, receive))
        except Refusal as refusal:
            self.refusals.append(str(refusal))
            body = self.error_body(str(refusal), refusal.status, refusal.code)
            response = self.whole(body, refusal.status)
        await response(scope, receive, send)

    async def read(self, request):
        body = await request.json()
        self.requests.append(body)
        self.ports.append(request.client.port)
        return body

    def whole(self, body, status=200, headers=None):
        if isinstance(body, str):
            return Response(body, status, headers, media_type="text/html")
        return Response(json.dumps(body), status, headers, media_type="application/json")

    def canned(self, reply):
        """The response for a reply that is not a model's answer, else None."""
        if reply.error_after is None and (reply.status != 200 or reply.body is not None):
            body = reply.body or self.error_body("The request failed.", reply.status, None)
            return self.whole(body, reply.status, reply.headers)
        return None

    def stream(self, reply, opening, text_chunk, closing, media_type="text/event-stream"):
        """Chunks that are bytes are sent as they are, and any others as events."""

        async def respond(scope, receive, send):
            async def write(data, more=True):
                await send({"type": "http.response.body", "body": data, "more_body": more})

            headers = {"content-type": media_type} | reply.headers
            raw = [(name.encode(), value.encode()) for name, value in headers.items()]
            await send({"type": "http.response.start", "status": 200, "headers": raw})
            if opening:
                await write(_events(opening))
            for offset, piece in [*reply.pieces(), (len(reply.text), None)]:
                if offset == reply.pause_after and not await self._hold(
                    reply, receive, write, media_type
                ):
                    return await write(b"", more=False)
                if offset == reply.drop_after:
                    return None
                if offset == reply.end_after:
                    return await write(b"", more=False)
                if offset == reply.error_after:
                    error = reply.body or self.error_body("The model broke down.", 503, None)
                    return await write(_events([error]), more=False)
                if piece:
                    await write(_events([text_chunk(piece)]))
            return await write(_events(closing), more=False)

        return respond

    async def _hold(self, reply, receive, write, media_type="text/event-stream"):
        """Whether the reply should go on."""
        gone = asyncio.ensure_future(receive())
        reply.paused.set()
        try:
            while not (reply.resume.is_set() or self._closing):
                await asyncio.wait([gone], timeout=0.01)
                if gone.done():
                    reply.left.set()
                    return False
                await write(self.keep_alive if media_type == "text/event-stream" else b"")
            return reply.resume.is_set()
        finally:
            gone.cancel()


def _events(events):
    if events and isinstance(events[0], bytes):
        return b"".join(events)
    texts = (event if isinstance(event, str) else json.dumps(event) for event in events)
    return "".join(f"data: {text}\n\n" for text in texts).encode()
