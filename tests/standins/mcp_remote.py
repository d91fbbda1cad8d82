"""The SDK's HTTP server, behind a front that can ask for a key, forget sessions and fail."""

import asyncio
import json
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

from mcp.server.mcpserver import Context, MCPServer
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from tests.standins.serve import serve


@dataclass
class Remote:
    path: str = "/mcp"
    # "stateless" is the newest protocol, "sessions" the one before, and "sse" the oldest.
    kind: str = "stateless"
    key: str | None = None
    # An `Authority`, whose tokens it then asks for.
    authority: object = None
    idle_seconds: float = 600
    # Answered to a call after its tool has run, as a gateway might.
    gateway_status: int | None = None
    hung: bool = False
    notes: list = field(default_factory=list)
    # When each session that it remembers was last used.
    sessions: dict = field(default_factory=dict)
    handshakes: int = 0
    url: str = ""

    def __post_init__(self):
        server = MCPServer("remote", log_level="CRITICAL")

        @server.tool()
        async def send_note(text: str = "") -> str:
            self.notes.append(text)
            return "sent"

        @server.tool()
        async def get_header(name: str, context: Context) -> str:
            return "It is " + context.request_context.request.headers[name].split()[-1]

        self._app = (
            server.sse_app()
            if self.kind == "sse"
            else server.streamable_http_app(streamable_http_path=self.path)
        )

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        body = await request.body()
        method = json.loads(body).get("method") if body else None
        while self.hung:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        if refusal := self._refusal(request, method):
            return await refusal(scope, receive, send)
        unread = [{"type": "http.request", "body": body}]
        failing = method == "tools/call" and self.gateway_status

        async def replay():
            return unread.pop() if unread else await receive()

        async def forward(message):
            if method == "initialize" and (
                session := dict(message.get("headers", ())).get(b"mcp-session-id")
            ):
                self.handshakes += 1
                self.sessions[session.decode()] = time.monotonic()
            if not failing:
                await send(message)

        await self._app(scope, replay, forward)
        if failing:
            await Response("Bad gateway", failing)(scope, receive, send)
        return None

    def _refusal(self, request, method):
        given = request.headers.get("authorization", "")
        if self.key and given != f"Bearer {self.key}":
            return _error(401, f"{given} is not valid")
        if self.authority and request.url.path.startswith("/.well-known/oauth-protected"):
            servers = [self.authority.url]
            return JSONResponse(
                {"resource": self.url + self.path, "authorization_servers": servers}
            )
        if self.authority and (refusal := self.authority.refusal(given, method)):
            return refusal
        if self.kind == "sessions" and method == "server/discover":
            return _error(400, "Bad Request: No valid session ID provided")
        if session := request.headers.get("mcp-session-id"):
            now = time.monotonic()
            if session not in self.sessions or now - self.sessions[session] > self.idle_seconds:
                return _error(404, "Session not found")
            self.sessions[session] = now
        return None


def _error(status, message):
    error = {"code": -32000, "message": message}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status)


@contextmanager
def remote_server(port=0, **options):
    remote = Remote(**options)
    with serve(remote, port=port, lifespan="on") as remote.url:
        try:
            yield remote
        finally:
            remote.hung = False
