"""The servers that one process runs, kept in step with what is declared."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from iriis.core.secrets import hold_secrets_among
from iriis.tools.config import ServerConfig
from iriis.tools.server import Server

S = TypeVar("S", bound=Server)


class Fleet(Generic[S]):
    def __init__(self, make: Callable[[str], S], *, holds: bool = True) -> None:
        # A server that was taken out stays here, switched off, so it can finish its calls.
        self.servers: dict[str, S] = {}
        self._make = make
        self._configs: Mapping[str, ServerConfig] = {}
        self._variables: Mapping[str, str] = {}
        self._holds = holds
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def declared(self) -> list[S]:
        return [self.servers[name] for name in self._configs]

    def declare(self, configs: Mapping[str, ServerConfig], variables: Mapping[str, str]) -> None:
        hold_secrets_among(variables)
        for name in configs:
            if name not in self.servers:
                self.servers[name] = self._make(name)
                self._tasks.append(asyncio.create_task(self.servers[name].run()))
        self._configs, self._variables = configs, variables
        self._configure()

    def hold(self, holds: bool) -> None:
        """Whether those that keep state are to run here."""
        self._holds = holds
        self._configure()

    def _configure(self) -> None:
        for name, server in self.servers.items():
            config = self._configs.get(name, ServerConfig(enabled=False))
            server.configure(config, self._variables, holds=self._holds)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
