"""Every MCP server's connection, behind one catalogue."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Literal

import asyncpg
from mcp import types
from mcp.client.oauth import AuthorizationRequiredError

from iriis.core.errors import SettingsError, UnavailableError, describe
from iriis.core.messages import JsonObject
from iriis.core.secrets import redact
from iriis.core.settings import Settings
from iriis.core.tasks import alongside, wait_at_most
from iriis.core.text import clean, clean_json
from iriis.core.tools import PENDING_KEY, UNKNOWN_KEY, ServerState, StoredFile, Tool
from iriis.store import tool_servers
from iriis.store.database import CONNECTION_ERRORS, Pool
from iriis.store.errors import log_unexpected
from iriis.store.listener import Listener
from iriis.tools.catalogue import may_belong
from iriis.tools.connection import RequestError
from iriis.tools.desktops import Copy, Desktops, state_of
from iriis.tools.fleet import Fleet
from iriis.tools.holder import Holder
from iriis.tools.protected import protected_target
from iriis.tools.remote import how_to_sign_in
from iriis.tools.results import read_result
from iriis.tools.server import WAIT_SECONDS, Builtins, Server, may_send_again
from iriis.tools.shell import own_arguments
from iriis.tools.watching import HomeFiles

log = logging.getLogger(__name__)

_STARTING_SECONDS = 8
_LOOK_EVERY_SECONDS = 0.5


@dataclass(frozen=True)
class Outcome:
    status: Literal["succeeded", "failed", "unknown"]
    text: str
    files: tuple[StoredFile, ...] = ()
    pending: bool = False


class Toolbox:
    def __init__(
        self, db: Pool, settings: Settings, builtins: Builtins, listener: Listener | None = None
    ) -> None:
        self.tools: dict[str, Tool] = {}
        self.servers: Sequence[ServerState] = ()
        self._db, self._home, self._builtins = db, settings.home, builtins
        self._files = HomeFiles(settings)
        self._began = time.monotonic()
        self._fleet = Fleet(self._make, holds=False)
        self._servers = self._fleet.servers
        # What each server last listed, before our start.
        self._known: dict[str, Sequence[Tool]] = {}
        self._saved: Sequence[ServerState] = ()
        self._outdated = False
        self._changed = asyncio.Event()
        # A listener that is not running wakes nobody, which costs only time.
        listener = listener or Listener("")
        self._desktops = Desktops(db, listener, self._collect)
        self._holder = Holder(db, listener, self._servers, self._on_new_holder)
        # The servers for which the catalogue holds a desktop's copy.
        self._lent: dict[str, Copy] = {}

    @property
    def starting(self) -> bool:
        """Whether, just after our start, a server's first list of tools is still to come."""
        return time.monotonic() - self._began < _STARTING_SECONDS and any(
            each.status == "starting" and not each.tools for each in self._saved
        )

    async def find(self, name: str) -> Tool | None:
        """The tool of this name, after a short wait if its server may be about to list it."""
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                for server in list(self._servers.values()):
                    if name not in self.tools and may_belong(name, server.name):
                        await server.settled()
        return self.tools.get(name)

    async def unreachable(self, tool: Tool) -> str | None:
        """Why the tool cannot be called now, after waiting a little for its server."""
        if copy := self._lent.get(tool.server):
            down = f"The tool server “{tool.server}” is down. {copy.obstacle}"
            return None if copy.usable else down
        try:
            if not (server := self._cloud(tool)).elsewhere:  # Else its holder finds that out.
                await server.reach()
        except UnavailableError as error:
            return str(error)
        return None

    def protected(self, tool: Tool, arguments: JsonObject) -> str | None:
        """The path, if this call could change a file that grants or holds rights."""
        server = self._servers.get(tool.server)
        return protected_target(tool, arguments, server.config if server else None, self._home)

    async def call(self, tool: Tool, arguments: JsonObject, action: str) -> Outcome:
        unsure: Literal["failed", "unknown"] = "failed" if tool.effect == "read" else "unknown"
        try:
            result = await self._send(tool, own_arguments(tool, arguments), action)
            text, files = await read_result(self._db, result, action)
        except UnavailableError as error:
            return Outcome("failed", str(error))
        except RequestError as error:
            text = f"The call to the tool server “{tool.server}” went wrong. {error}"
            if isinstance(refusal := error.__cause__, AuthorizationRequiredError):
                text += f". {how_to_sign_in(tool.server, refusal.challenge)}"
            return Outcome(unsure if error.fate == "cut" else "failed", redact(clean(text)))
        except Exception as error:
            log_unexpected(log, f"Calling {tool.name}", error)
            return Outcome(unsure, redact(describe(error)))
        marks = (result.meta or {}) if tool.builtin else {}
        if UNKNOWN_KEY in marks:
            return Outcome(unsure, text)
        pending = PENDING_KEY in marks
        return Outcome("failed" if result.is_error else "succeeded", text, files, pending)

    async def _send(self, tool: Tool, arguments: JsonObject, action: str) -> types.CallToolResult:
        storable = clean_json(arguments)
        assert isinstance(storable, dict)
        if copy := self._lent.get(tool.server):
            # A desktop may have come, with stricter rules, since this call was let through.
            now = self.tools.get(tool.name)
            if not now or (now.tier, now.effect) != (tool.tier, tool.effect):
                raise UnavailableError(f"The tool {tool.name} has just changed. Call it again.")
            try:
                return await self._desktops.call(copy, tool, storable, action)
            except RequestError as error:
                cloud = self._servers.get(tool.server)
                if not (cloud and cloud.offers(tool) and may_send_again(tool, error)):
                    raise
        return await self._holder.call(self._cloud(tool), tool, storable, action)

    def _cloud(self, tool: Tool) -> Server:
        if server := self._servers.get(tool.server):
            return server
        raise UnavailableError(f"The tool {tool.name} is no longer on offer.")

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._known = {each.name: each.tools for each in await tool_servers.states(self._db)}
        try:
            self._declare()
            self._known = {}
            for server in self._servers.values():
                if server.config.builtin:
                    await server.settled()
            await self._desktops.refresh()
            await self._save()
            async with (
                alongside(self._keep_current()),
                alongside(self._desktops.follow()),
                alongside(self._holder.run()),
            ):
                yield
        finally:
            await self._fleet.close()

    def _make(self, name: str) -> Server:
        known = self._known.get(name, ())
        return Server(name, self._home, self._builtins, known=known, on_change=self._collect)

    def _declare(self) -> None:
        self._fleet.declare(*self._files.read())
        if any(server.elsewhere for server in self._fleet.declared):
            self._holder.wanted.set()
        self._collect()

    def _on_new_holder(self) -> None:
        self._fleet.hold(self._holder.is_us)
        self._outdated = True
        self._changed.set()

    def _collect(self) -> None:
        by_name = {server.name: server.state for server in self._fleet.declared}
        self._lent = {}
        for name, copy in self._desktops.copies.items():
            cloud = by_name.get(name)
            rules = self._servers[name].config if cloud else None
            covered = not copy.usable and cloud and cloud.status != "off"
            if not covered and not (rules and rules.builtin):
                self._lent[name], by_name[name] = copy, state_of(copy, rules, cloud)
        states = tuple(by_name.values())
        if states != self.servers:
            self.servers = states
            self.tools = {tool.name: tool for state in states for tool in state.tools}
            self._changed.set()

    async def _save(self) -> None:
        states = self.servers
        if states is not self._saved or self._outdated:
            await tool_servers.keep_only(self._db, [each.name for each in states])
            for state in filter(self._is_ours_to_say, states):
                if state not in self._saved or self._outdated:
                    await tool_servers.save(self._db, state)
            self._saved, self._outdated = states, False

    def _is_ours_to_say(self, state: ServerState) -> bool:
        server = self._servers.get(state.name)
        return not (server and server.elsewhere)

    async def restate(self) -> None:
        """The rows hold the last word of any worker, which may be that of one that has died."""
        rows = await tool_servers.states(self._db)
        if any(state not in rows for state in filter(self._is_ours_to_say, self._saved)):
            self._outdated = True
            self._changed.set()

    async def _keep_current(self) -> None:
        while True:
            await wait_at_most(self._changed, _LOOK_EVERY_SECONDS)
            try:
                if self._files.tokens_changed():
                    for server in self._servers.values():
                        server.retry_now()
                if self._files.settings_changed():
                    self._declare()
                with suppress(*CONNECTION_ERRORS, asyncpg.PostgresError):
                    await self._save()
            except SettingsError as error:
                log.warning("The tool servers stay as they were. %s", error)
            except Exception as error:
                log_unexpected(log, "Updating the tool servers", error)


@asynccontextmanager
async def open_toolbox(
    db: Pool, settings: Settings, builtins: Builtins, listener: Listener | None = None
) -> AsyncIterator[Toolbox]:
    toolbox = Toolbox(db, settings, builtins, listener)
    async with toolbox.running():
        yield toolbox
