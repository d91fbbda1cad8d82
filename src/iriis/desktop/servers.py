"""The desktop's MCP servers: the shipped ones, with those of its own YAML merged over them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path

from mcp.server.mcpserver import MCPServer

from iriis.core.desktop import SHELL, DesktopAnswer, DesktopCall, OfferedServer, OfferedTool
from iriis.core.errors import SettingsError
from iriis.core.settings import read_env_file
from iriis.core.tasks import alongside
from iriis.core.text import clean
from iriis.core.watching import FileWatch
from iriis.core.yaml import YamlFile, read_yaml
from iriis.tools.config import FILE_NAME, ServerConfig, parse_servers
from iriis.tools.connection import Connection
from iriis.tools.effects import effect_of
from iriis.tools.fleet import Fleet
from iriis.tools.relayed import answer_to
from iriis.tools.server import Server

log = logging.getLogger(__name__)

_LOOK_EVERY_SECONDS = 0.5
# Stands for a command, so that the owner's YAML can change a shipped server or replace it.
_IN_PROCESS = "(shipped)"
_SHIPPED: dict[str, dict[str, object]] = {
    "files": {"keywords": ["file", "folder", "directory", "computer", "laptop", "pc", "downloads"]},
    SHELL: {"keywords": ["command", "terminal", "shell", "script", "computer"], "timeout": 120},
}


class _LocalServer(Server):
    shipped: MCPServer | None = None

    @asynccontextmanager
    async def open_connection(self) -> AsyncIterator[Connection]:
        if self.shipped and self.config.command == _IN_PROCESS:
            connection = Connection()
            async with connection.over(self.shipped):
                yield connection
        else:
            async with super().open_connection() as connection:
                yield connection

    def offer(self) -> OfferedServer:
        config = self.config
        listed = {each.name: each for each in self.listed}
        tools = [
            OfferedTool(
                name=each.own_name,
                description=each.description,
                parameters=listed[each.own_name].input_schema,
                hinted=effect_of(each.own_name, listed[each.own_name].annotations),
                tier=config.tools.get(each.own_name) or config.tier,
                effect=config.effects.get(each.own_name),
            )
            for each in self.state.tools
        ]
        return OfferedServer(
            name=self.name,
            status=self.state.status,
            detail=clean(self.state.detail),
            tools=tools,
            keywords=config.keywords,
            timeout=config.timeout,
        )


class Servers:
    def __init__(
        self,
        home: Path,
        shipped: Mapping[str, MCPServer],
        environment: Mapping[str, str],
    ) -> None:
        self._home, self._shipped, self._environment = home, shipped, environment
        self.changed = asyncio.Event()
        self._watch = FileWatch([home / FILE_NAME, home / ".env"])
        self._fleet = Fleet(self._make)

    def offer(self) -> list[OfferedServer]:
        return [server.offer() for server in self._fleet.declared]

    async def answer(self, call: DesktopCall) -> DesktopAnswer:
        return await answer_to(call, self._fleet.servers.get(call.server))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            self._configure()
            async with alongside(self._keep_current()):
                yield
        finally:
            await self._fleet.close()

    async def _keep_current(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY_SECONDS)
            try:
                if self._watch.changed():
                    self._configure()
            except SettingsError as error:
                log.warning("The tool servers stay as they were. %s", error)

    def _make(self, name: str) -> _LocalServer:
        server = _LocalServer(name, self._home, {}, on_change=self.changed.set)
        server.shipped = self._shipped.get(name)
        return server

    def _configure(self) -> None:
        configs, (from_file, _) = self._read(), read_env_file(self._home / ".env")
        self._fleet.declare(configs, {**from_file, **self._environment})
        self.changed.set()

    def _read(self) -> dict[str, ServerConfig]:
        path = self._home / FILE_NAME
        entries = {
            name: {"command": _IN_PROCESS, "enabled": name in self._shipped, **fields}
            for name, fields in _SHIPPED.items()
        }
        files = [
            YamlFile(path, {"servers": entries}),
            *([read_yaml(path)] if path.exists() else []),
        ]
        configs = parse_servers(files)
        for name, config in configs.items():
            if config.builtin:
                place = files[-1].place(["servers", name, "builtin"])
                raise SettingsError(f"{place}: built-in servers run only in Iriis. Take it out.")
        # Without a folder there is no `files`.
        return {k: v for k, v in configs.items() if k in self._shipped or v.command != _IN_PROCESS}
