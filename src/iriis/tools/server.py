"""Keeps one server connected, and knows its state and its last tools."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path
from typing import NoReturn
from urllib.parse import parse_qsl

from mcp import types
from mcp.server.mcpserver import MCPServer

from iriis.core.errors import IriisError, UnavailableError, describe, root_cause
from iriis.core.messages import JsonObject
from iriis.core.secrets import hold_secrets_among, redact
from iriis.core.tasks import alongside, unless, wait_at_most
from iriis.core.text import shorten
from iriis.core.tools import ServerState, ServerStatus, Tool
from iriis.tools.catalogue import remembered, stray_entries, tools_of
from iriis.tools.config import Builtin, ServerConfig
from iriis.tools.connection import Connection, RequestError
from iriis.tools.remote import connect_remote
from iriis.tools.stdio import connect_stdio

log = logging.getLogger(__name__)

PING_EVERY_SECONDS = 15.0
PING_SECONDS = 5.0
WAIT_SECONDS = 10.0

_STABLE_SECONDS = 30
_LONGEST_PAUSE = 60

Builtins = Mapping[Builtin, MCPServer]


@asynccontextmanager
async def connect(
    name: str, config: ServerConfig, home: Path, builtins: Builtins
) -> AsyncIterator[Connection]:
    hold_secrets_of(config)
    if config.builtin:
        connection = Connection()
        async with connection.over(builtins[config.builtin]):
            yield connection
    else:
        opener = connect_stdio if config.url is None else connect_remote
        async with opener(name, config, home) as connection:
            yield connection


def hold_secrets_of(config: ServerConfig) -> None:
    hold_secrets_among(config.env)
    hold_secrets_among(config.headers)
    hold_secrets_among(dict(parse_qsl((config.url or "").partition("?")[2])))
    hold_secrets_among({"url": config.url or "", "secret": config.oauth.client_secret or ""})
    for option, following in zip(config.args, [*config.args[1:], ""], strict=False):
        name, _, value = option.partition("=")
        if option.startswith("-") or value:
            hold_secrets_among({name: value or following})


def why_off(config: ServerConfig, variables: Mapping[str, str]) -> str:
    if not config.enabled:
        return "It has `enabled: false`."
    if missing := config.missing(variables):
        return f"It needs {', '.join(missing)}. Set that in the home's .env file."
    return ""


def timed_out(error: RequestError) -> bool:
    return isinstance(error.__cause__, TimeoutError)


def may_send_again(tool: Tool, error: RequestError) -> bool:
    """A call that never arrived may be, and so may a read that was cut off. A write never."""
    harmless = tool.effect == "read" and error.fate == "cut" and not timed_out(error)
    return harmless or error.fate in ("stale", "unsent")


class Server:
    def __init__(
        self,
        name: str,
        home: Path,
        builtins: Builtins,
        *,
        known: Sequence[Tool] = (),
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        self.name = name
        self.state = ServerState(name, "off")
        self.config = ServerConfig(enabled=False)
        # Another worker runs it, and all that we know of it comes through `mirror`.
        self.elsewhere = False
        self._home, self._builtins, self._known, self._on_change = home, builtins, known, on_change
        self._off = ""
        self._listed: list[types.Tool] | None = None
        self._connection: Connection | None = None
        self._outdated = asyncio.Event()
        self._wanted = asyncio.Event()
        # Set, and replaced, each time that an attempt to connect ends either way.
        self._attempt = asyncio.Event()

    def configure(
        self, declared: ServerConfig, variables: Mapping[str, str], *, holds: bool = True
    ) -> None:
        """Only a change to how the server is reached restarts it.

        One that keeps state runs only in the worker that `holds` those.
        """
        config, off = declared.expanded(variables), why_off(declared, variables)
        elsewhere = config.keeps_state and not (holds or off)
        restart = (config.launch, off, elsewhere) != (self.config.launch, self._off, self.elsewhere)
        self.config, self._off, self.elsewhere = config, off, elsewhere
        if restart:
            self._outdated.set()
            self._publish("off" if off else "starting", off)
        else:
            self._publish(self.state.status, self.state.detail)

    def mirror(self, state: ServerState) -> None:
        if self.elsewhere:
            self._known, self._listed = state.tools, None
            self._publish(state.status, state.detail)
            self._end_attempt()

    def retry_now(self) -> None:
        if self.state.status == "down":
            self._wanted.set()

    async def settled(self) -> None:
        while self.state.status == "starting":
            await self._attempt.wait()

    @property
    def connection(self) -> Connection | None:
        usable = self._connection and not self._connection.loss and not self._outdated.is_set()
        return self._connection if usable else None

    async def reach(self) -> Connection:
        """A connection that has just answered, or a new one. Raises `UnavailableError`."""
        if self.connection and not self.config.builtin:
            await self.connection.check(self._ping_seconds)
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                for _ in range(2):  # The first attempt may be older than the cure, say a sign-in.
                    if not self.connection and not self._off:
                        self._wanted.set()
                        await self._attempt.wait()
        if self.connection:
            return self.connection
        if self.state.status in ("down", "off"):
            problem = f"is {self.state.status}. {self.state.detail}"
        else:
            problem = "is still starting. Try again in a moment; `iriis tools` shows its state."
        raise UnavailableError(f"The tool server “{self.name}” {problem}")

    async def call(self, tool: Tool, arguments: JsonObject, action: str) -> types.CallToolResult:
        """Raises `RequestError`, or `UnavailableError` if it was not sent."""

        async def send(*, probe: bool) -> types.CallToolResult:
            connection = (None if probe else self.connection) or await self.reach()
            if not self.offers(tool):
                raise UnavailableError(f"The tool {tool.name} is no longer on offer.")
            try:
                return await connection.call(tool.own_name, arguments, action, self.config.timeout)
            except RequestError as error:
                if error.fate == "stale":
                    connection.drop(error)
                raise

        try:
            return await send(probe=False)
        except RequestError as error:
            if not may_send_again(tool, error):
                raise
        return await send(probe=True)

    def offers(self, tool: Tool) -> bool:
        return any(each.name == tool.name and each.tier != "blocked" for each in self.state.tools)

    @property
    def listed(self) -> Sequence[types.Tool]:
        return self._listed or ()

    def open_connection(self) -> AbstractAsyncContextManager[Connection]:
        return connect(self.name, self.config, self._home, self._builtins)

    @property
    def _ping_seconds(self) -> float:
        return min(PING_SECONDS, self.config.timeout)

    async def run(self) -> None:
        while True:
            self._outdated.clear()
            if self._off:
                self._end_attempt()
                await self._outdated.wait()
            elif self.elsewhere:
                await self._outdated.wait()
            else:
                await unless(self._outdated_and_idle(), self._keep_connected())

    async def _outdated_and_idle(self) -> None:
        await self._outdated.wait()
        if self._connection:
            await self._connection.idle()

    async def _keep_connected(self) -> None:
        failures, warned = 0, False
        while True:
            began, attempt = time.monotonic(), self._attempt
            # In a task of its own, as an error in closing can take a cancellation's place.
            async with alongside(self._serve_until_lost()) as serving:
                await asyncio.wait([serving])
            cause = serving.result()
            was_ready = attempt.is_set()
            if was_ready and time.monotonic() - began > _STABLE_SECONDS:
                failures, warned = 0, False
            if isinstance(cause, RequestError) and cause.fate == "stale" and was_ready:
                await wait_at_most(self._wanted, 1)  # Forgetting idle sessions is no fault.
                continue
            detail = shorten(redact(describe(cause)), 3000)
            if not warned:
                log.warning("The tool server “%s” is down. %s", self.name, detail)
            failures, warned = failures + 1, True
            if not self._outdated.is_set():
                self._publish("down", detail)
            if not was_ready:
                self._end_attempt()
            await wait_at_most(self._wanted, min(0.25 * 2 ** min(failures, 10), _LONGEST_PAUSE))

    async def _serve_until_lost(self) -> BaseException:
        try:
            await self._serve()
        except Exception as error:
            return root_cause(error)

    async def _serve(self) -> NoReturn:
        """Ends only by raising why the connection could not be made, or was lost."""
        seconds = self.config.start_timeout
        try:
            async with (
                asyncio.timeout(seconds) as limit,
                self.open_connection() as connection,
            ):
                self._listed = await connection.list_tools()
                limit.reschedule(None)
                self._connection = connection
                self._publish("ready")
                self._end_attempt()
                if self.config.builtin:
                    await connection.lost.wait()
                async with alongside(connection.subscribe()), alongside(self._watch(connection)):
                    try:
                        await connection.lost.wait()
                    finally:  # This ends both loops, even if one swallows its cancellation.
                        connection.drop(IriisError("The connection to it was closed."))
                # Calls beside the one that met a forgotten session are about to be refused too.
                with suppress(TimeoutError):
                    async with asyncio.timeout(self._ping_seconds):
                        await connection.idle()
                assert connection.loss
                raise connection.loss
        except TimeoutError:
            raise IriisError(
                f"It did not answer within {seconds:g} s of starting. Check that it is an MCP "
                "server and waits for no input, or raise its `start_timeout`."
            ) from None
        finally:
            self._connection = None

    async def _watch(self, connection: Connection) -> None:
        while not connection.loss:
            if await wait_at_most(connection.tools_changed, PING_EVERY_SECONDS):
                with suppress(Exception):  # The old list serves, and a ping decides the rest.
                    async with asyncio.timeout(self.config.timeout):
                        self._listed = await connection.list_tools()
                    self._publish(self.state.status, self.state.detail)
                    await asyncio.sleep(0.2)  # Some servers announce a change at each listing.
                    continue
            await connection.check(self._ping_seconds)

    def _end_attempt(self) -> None:
        self._wanted.clear()
        self._attempt.set()
        self._attempt = asyncio.Event()

    def _publish(self, status: ServerStatus, detail: str = "") -> None:
        config = self.config
        if self._off:
            status, detail, tools = "off", self._off, tuple[Tool, ...]()
        elif self._listed is None:
            tools = remembered(config, self._known)
        else:
            tools = tools_of(self.name, config, self._listed)
        if status == "ready" and not self.elsewhere:
            detail = stray_entries(config, [each.name for each in self.listed])
            if detail and detail != self.state.detail:
                log.warning("The tool server “%s”: %s", self.name, detail)
        # Else a built-in one that was never set up would keep a need from the owner's own servers.
        keywords = () if config.builtin and self._off else tuple(config.keywords)
        state = ServerState(self.name, status, detail, tools, config.core, keywords)
        if state != self.state:
            self.state = state
            self._on_change()
