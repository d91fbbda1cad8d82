"""One session with one server, whatever carries it, and what its failures mean."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal, cast

import httpx2
from mcp import Client, MCPError, types
from mcp.client import Transport
from mcp.client.oauth import OAuthError
from mcp.server.mcpserver import MCPServer
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError, SessionNotFoundError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from iriis.core.errors import IriisError, describe, root_cause
from iriis.core.messages import JsonObject
from iriis.core.tools import ACTION_KEY
from iriis.tools.mending import mend

_MOST_PAGES = 200
# The SDK words some transport failures as if the server had sent them.
_SDK_ERRORS = (
    "SSE stream",
    "HTTP request failed",
    "Unexpected content type",
    "server answered a request with 202",
    "Redirect to",
)

# `stale` and `unsent` never reached the tool. `cut` may have, and `error` is the server's answer.
Fate = Literal["stale", "unsent", "error", "cut"]


class RequestError(IriisError):
    def __init__(self, fate: Fate, cause: str) -> None:
        super().__init__(cause)
        self.fate = fate


@dataclass
class Exchange:
    """The SDK hides the HTTP status of a request, so the HTTP client notes it here."""

    status: int | None = None


exchange: ContextVar[Exchange | None] = ContextVar("exchange", default=None)


class Connection:
    client: Client

    def __init__(self) -> None:
        self.url: str | None = None
        self.calls = 0
        self.tools_changed = asyncio.Event()
        self.lost = asyncio.Event()
        self.loss: Exception | None = None

    @asynccontextmanager
    async def over(self, carrier: Transport | MCPServer) -> AsyncIterator[None]:
        # A result that strays from its declared schema still tells what a write did.
        async with Client(
            carrier,
            message_handler=self._notice,
            middleware=[] if isinstance(carrier, MCPServer) else [mend],
            cache=None,
            validate_tool_results=False,
        ) as self.client:
            yield

    def drop(self, why: Exception) -> None:
        self.loss = self.loss or why
        self.lost.set()

    async def idle(self) -> None:
        """Wait for the calls under way. Cutting a write short would leave its outcome unknown."""
        while self.calls:  # noqa: ASYNC110
            await asyncio.sleep(0.02)

    async def _notice(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self.tools_changed.set()

    @property
    def _stateless(self) -> bool:
        return self.client.protocol_version in MODERN_PROTOCOL_VERSIONS

    async def subscribe(self) -> None:
        """A stateless server tells of changes to its tools only while it is asked to."""
        offered = self.client.server_capabilities.tools
        while self._stateless and offered and offered.list_changed and not self.loss:
            with suppress(Exception):
                async with self.client.listen(tools_list_changed=True) as changes:
                    self.tools_changed.set()  # For any change while we were not listening.
                    async for _ in changes:
                        self.tools_changed.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(30):
                    await self.lost.wait()

    async def list_tools(self) -> list[types.Tool]:
        tools: list[types.Tool] = []
        cursors: list[str | None] = [None]
        while len(cursors) <= _MOST_PAGES:
            try:
                page = await self.client.list_tools(cursor=cursors[-1])
            except MCPError as error:
                if error.code == types.METHOD_NOT_FOUND:
                    break  # It has only prompts or resources.
                raise
            tools += page.tools
            if not page.next_cursor or page.next_cursor in cursors:
                break
            cursors.append(page.next_cursor)
        return tools

    async def check(self, seconds: float) -> None:
        """Drop the connection unless the server answers, or is busy with a call of ours."""
        if self.calls:
            return
        try:
            async with self._request(seconds):
                if self._stateless:
                    await self.client.session.send_discover(self.client.protocol_version)
                else:
                    await self.client.session.send_ping()
        except RequestError as error:
            # A server that knows no ping has shown, by saying so, that it is alive.
            if error.fate != "error" and not self.calls:
                self.drop(error)

    async def call(
        self, name: str, arguments: JsonObject, action: str, seconds: float
    ) -> types.CallToolResult:
        """Raises `RequestError`."""
        self.calls += 1
        try:
            async with self._request(seconds):
                meta = cast(types.RequestParamsMeta, {ACTION_KEY: action})
                return await self.client.call_tool(name, arguments, meta=meta)
        finally:
            self.calls -= 1

    @asynccontextmanager
    async def _request(self, seconds: float) -> AsyncIterator[None]:
        seen = Exchange()
        token = exchange.set(seen)
        try:
            async with asyncio.timeout(seconds):
                yield
        except TimeoutError as error:
            raise RequestError("cut", f"It gave no answer within {seconds:g} s.") from error
        except Exception as error:
            cause = root_cause(error)
            raise RequestError(_fate(cause, seen.status), _cause(cause, seen.status)) from cause
        finally:
            exchange.reset(token)


def _fate(error: BaseException, status: int | None) -> Fate:
    if status is None and isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
        return "unsent"
    if isinstance(error, OAuthError) and status in (None, 401, 403):
        return "unsent"
    if status in (400, 404) and (
        isinstance(error, SessionNotFoundError) or "session" in str(error).lower()
    ):
        return "stale"
    if status and 400 <= status < 500 and status != 408:
        return "unsent" if status in (401, 404) else "error"
    # A gateway's 5xx says nothing of what the server behind it did.
    if (status and status >= 300) or not isinstance(error, MCPError):
        return "cut"
    made_up = (
        isinstance(error, ConnectionClosedError | RequestTimeoutError)
        or error.code in (types.PARSE_ERROR, types.REQUEST_TIMEOUT)
        or error.message.startswith(_SDK_ERRORS)
        or (error.code == types.INTERNAL_ERROR and re.search("(?i)timed? ?out", error.message))
    )
    return "cut" if made_up else "error"


def _cause(error: BaseException, status: int | None) -> str:
    if isinstance(error, ConnectionClosedError):
        detail = f" ({describe(error.__cause__)})" if error.__cause__ else ""
        return f"The connection to it was lost{detail}."
    if isinstance(error, ValidationError):  # It quotes values cut short, past redacting.
        return "Its answer does not follow the protocol."
    text = str(error) if isinstance(error, MCPError | OAuthError) else describe(error)
    return f"HTTP {status}: {text}" if status and status >= 300 else text
