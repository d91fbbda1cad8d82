"""The servers that desktops lend, under our own rules, and the calls to them."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from uuid import UUID

import asyncpg
from mcp import types

from iriis.core.actions import Effect, Tier
from iriis.core.desktop import SHELL, OfferedServer, OfferedTool
from iriis.core.messages import JsonObject
from iriis.core.shipped import shipped
from iriis.core.tasks import wait_at_most
from iriis.core.tools import ServerState, Tool
from iriis.core.yaml import read_yaml
from iriis.store import desktop_relay, desktops
from iriis.store.database import CONNECTION_ERRORS, Pool
from iriis.store.errors import log_unexpected
from iriis.store.listener import Listener
from iriis.tools.catalogue import tools_of
from iriis.tools.config import FILE_NAME, ServerConfig, parse_servers
from iriis.tools.effects import default_tier, effect_of, strongest
from iriis.tools.relayed import GRACE_SECONDS, request_for, result_in

log = logging.getLogger(__name__)

_LOOK_EVERY_SECONDS = 1
_LOOSEST_FIRST: tuple[Tier, ...] = ("auto", "confirm", "blocked")


@dataclass(frozen=True)
class Copy:
    """One desktop's copy of a server."""

    desktop: UUID
    desktop_name: str
    online: bool
    server: OfferedServer

    @property
    def usable(self) -> bool:
        return self.online and self.server.status == "ready"

    @property
    def obstacle(self) -> str:
        place = f"It is on the desktop “{self.desktop_name}”"
        if not self.online:
            return f"{place}, which is offline. Start `iriis desktop` there."
        return f"{place}. {self.server.detail}".strip()


@cache
def _builtin_names() -> frozenset[str]:
    configs = parse_servers([read_yaml(shipped(FILE_NAME))])
    return frozenset(name for name, config in configs.items() if config.builtin)


def why_refused(server: str) -> str:
    taken = server in _builtin_names()
    return "A built-in server has this name. Give yours another." if taken else ""


def state_of(copy: Copy, rules: ServerConfig | None, cloud: ServerState | None) -> ServerState:
    """`rules` is our own entry of the same name. The desktop can only tighten it."""
    offered, ours = copy.server, rules or ServerConfig(enabled=False)
    twins = {tool.own_name: tool for tool in cloud.tools} if cloud else {}
    effects = {x.name: _effect(x, rules, twins.get(x.name)) for x in offered.tools}
    tiers = {x.name: _tier(offered.name, x, effects[x.name], rules) for x in offered.tools}
    config = ours.model_copy(update={"effects": effects, "tools": tiers, "outside": True})
    listed = [
        types.Tool.model_construct(
            name=x.name, description=x.description, input_schema=x.parameters
        )
        for x in offered.tools
    ]
    tools = tools_of(offered.name, config, listed)
    if offered.name == SHELL:
        tools = tuple(replace(tool, always_asks=True) for tool in tools)
    return ServerState(
        offered.name,
        offered.status if copy.online else "down",
        "" if copy.usable else copy.obstacle,
        tools,
        ours.core,
        tuple(dict.fromkeys([*ours.keywords, *offered.keywords])),
    )


def _effect(tool: OfferedTool, rules: ServerConfig | None, twin: Tool | None) -> Effect:
    implied = strongest([tool.hinted, effect_of(tool.name)])
    if not rules:
        return tool.effect or implied
    ours = rules.effects.get(tool.name) or implied
    return strongest([ours, tool.effect or "read", twin.effect if twin else "read"])


def _tier(server: str, tool: OfferedTool, effect: Effect, rules: ServerConfig | None) -> Tier:
    tiers: list[Tier] = [tool.tier] if tool.tier else []
    if rules:
        tiers.append(rules.tools.get(tool.name) or rules.tier or default_tier(effect))
    tiers = tiers or [default_tier(effect)]
    if server == SHELL:
        tiers.append("confirm")
    return max(tiers, key=_LOOSEST_FIRST.index)


class Desktops:
    def __init__(self, db: Pool, listener: Listener, on_change: Callable[[], None]) -> None:
        # For each name: the oldest desktop's copy that is usable, or else the nearest to that.
        self.copies: Mapping[str, Copy] = {}
        self._db, self._listener, self._on_change = db, listener, on_change
        self._seen: list[tuple[UUID, bool, int]] = []

    async def follow(self) -> None:
        with self._listener.watch(desktops.TOPIC) as changed:
            while True:
                try:
                    with suppress(*CONNECTION_ERRORS, asyncpg.PostgresError):
                        await self.refresh()
                        await desktop_relay.prune(self._db)
                except Exception as error:
                    log_unexpected(log, "Following the desktops", error)
                await wait_at_most(changed, _LOOK_EVERY_SECONDS)

    async def refresh(self) -> None:
        found = await desktops.listed(self._db)
        if (seen := [(each.id, each.online, each.version) for each in found]) == self._seen:
            return
        every = [
            Copy(each.id, each.name, each.online, server)
            for each in found
            for server in await desktops.offered(self._db, each.id)
            if server.status != "off" and not why_refused(server.name)
        ]
        best: dict[str, Copy] = {}
        for copy in sorted(every, key=lambda each: (not each.usable, not each.online)):
            best.setdefault(copy.server.name, copy)
        self.copies, self._seen = best, seen
        self._on_change()

    async def call(
        self, copy: Copy, tool: Tool, arguments: JsonObject, action: str
    ) -> types.CallToolResult:
        """Raises `RequestError`."""
        request, seconds = request_for(tool, arguments, action), copy.server.timeout + GRACE_SECONDS
        answer = await desktop_relay.ask(self._db, self._listener, copy.desktop, request, seconds)
        return result_in(answer, f"It is on the desktop “{copy.desktop_name}”.")
