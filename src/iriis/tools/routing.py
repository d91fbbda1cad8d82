"""Chooses the tools that a model step is offered, most needed first."""

import asyncio
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from iriis.core.handles import mentioned, without_handles
from iriis.core.messages import ToolSpec
from iriis.core.tools import GO_TO_SLEEP, ServerState, Tool
from iriis.core.turns import History, TurnState
from iriis.tools.routing_index import Ranking, ToolIndex

MORE_TOOLS = "more_tools"
INSPECT_FILE = "inspect_file"
MOST_TOOLS = 64

# The room for tools in the smallest prompts that we expect, such as the local model's.
_SMALL_ROOM = 1150
_FEW = 20  # This many tools beside the core are all offered, whatever the message.
_SURE_CORE = 40  # Core tools beyond these give way to matches when the list is full.
_BEST = 12
_BEST_OF_PREVIOUS = 6
_PREVIOUS_WEIGHT = 0.75
_AHEAD_OF_USED = 3
_BEST_FOR_NEED = 5
_MOST_FOR_NEED = 24
_WATCH_SECONDS = 0.5
_FILES_IN_MIND = 20  # For this many exchanges, an attachment can be looked at again unasked.


@dataclass(frozen=True)
class Found:
    """The tools for a need, best first, and the servers that it names."""

    tools: list[Tool]
    named: tuple[ServerState, ...]


class _Shelf:
    """A catalogue's usable tools, sorted into what is always offered and what is chosen."""

    def __init__(self, servers: Sequence[ServerState]) -> None:
        self.servers = servers
        self.tools = {
            tool.name: tool for server in servers for tool in server.tools if tool.tier != "blocked"
        }
        self.more = self.tools.pop(MORE_TOOLS, None)
        core = {server.name for server in servers if server.core}
        self.core = sorted(
            (tool for tool in self.tools.values() if tool.server in core),
            key=lambda tool: not tool.builtin,
        )
        rest = [tool for tool in self.tools.values() if tool.server not in core]
        # Every owner has these and few messages need them, so they wait to be named or asked for.
        self.on_call = {tool.name for tool in rest if tool.builtin}
        self.others = [tool for tool in rest if not tool.builtin]
        # Then nothing can be left out or cut, and `more_tools` would have nothing to say.
        self.complete = (
            len(self.others) <= _FEW
            and not self.on_call
            and all(server.status == "ready" for server in servers)
            and sum(tool.spec.tokens for tool in self.tools.values()) <= _SMALL_ROOM
        )

    def pick(self, names: Iterable[str]) -> list[Tool]:
        return [self.tools[name] for name in dict.fromkeys(names) if name in self.tools]

    def of_server(self, server: str, ranked: Iterable[str]) -> list[str]:
        names = dict.fromkeys(name for name, tool in self.tools.items() if tool.server == server)
        return list({name: None for name in ranked if name in names} | names)


class ToolRouter:
    def __init__(self, index: ToolIndex) -> None:
        self._index = index
        self._shelf = _Shelf(())

    async def watch(self, servers: Callable[[], Sequence[ServerState]]) -> None:
        """Index tools as their servers come up, so that it is done before a turn asks."""
        while True:
            await self._index.update(servers())
            await asyncio.sleep(_WATCH_SECONDS)

    async def for_step(
        self, servers: Sequence[ServerState], state: TurnState, history: History
    ) -> list[ToolSpec]:
        """Everything comes from the turn's rows, so any worker can take the next step."""
        last = history.exchanges[-1] if history.exchanges else None
        asked = [
            action
            for action in state.actions
            if action.tool == MORE_TOOLS and action.status == "succeeded"
        ]
        used = [action.tool for action in reversed(state.actions)]
        # What the model was told it has must stay, even if the ranking has changed since.
        used += [name for action in asked for name in re.findall(r"[\w-]+__[\w-]+", action.result)]
        used += [action.tool for action in last.actions] if last else []
        asks = [each.asked for each in history.exchanges[-_FILES_IN_MIND:]]
        seen = (state.turn.text, *asks, last.reply if last else "")
        if any(map(mentioned, (*seen, *(action.result for action in state.actions)))):
            used.append(INSPECT_FILE)
        if state.turn.voice:
            used.append(GO_TO_SLEEP)
        needs = [str(action.arguments.get("need", "")) for action in asked]
        text, previous = map(without_handles, (state.turn.request, last.asked if last else ""))
        return await self.choose(servers, text, previous, needs, used)

    async def choose(
        self,
        servers: Sequence[ServerState],
        text: str,
        previous: str = "",
        needs: Sequence[str] = (),
        used: Sequence[str] = (),
    ) -> list[ToolSpec]:
        """A small model gets only the start of the list. `used` names tools to keep on it."""
        shelf = self._shelve(servers)
        if shelf.complete and not shelf.others:
            return [tool.spec for tool in shelf.core]
        now = await self._index.rank(servers, text)
        before = await self._index.rank(servers, previous)
        sure = {tool.name for tool in shelf.core[:_SURE_CORE]}
        ranked = _merged(now, before)
        named = {tool.name for server in (*now.named, *before.named) for tool in server.tools}
        passed_over = sure | (shelf.on_call - named)

        def best(names: Iterable[str], count: int) -> list[str]:
            usable = (name for name in names if name in shelf.tools and name not in passed_over)
            return list(islice(usable, count))

        matches = {*best(now.scores, _BEST), *best(before.scores, _BEST_OF_PREVIOUS)}
        matched = [name for name in ranked if name in matches]
        names = [
            tool.name for need in reversed(needs) for tool in (await self.find(servers, need)).tools
        ]
        names += [*matched[:_AHEAD_OF_USED], *used, *matched]
        for server in (*now.named, *before.named):
            whole = shelf.of_server(server.name, ranked)
            names += whole if len({*sure, *names, *whole}) < MOST_TOOLS else whole[:_BEST]
        if len(shelf.others) <= _FEW:
            names += [*best(ranked, _FEW), *(tool.name for tool in shelf.others)]
        return _arrange(shelf, [tool for tool in shelf.pick(names) if tool.name not in sure])

    async def find(self, servers: Sequence[ServerState], need: str) -> Found:
        """The tools of the servers that `need` names, else the best and the rest of its server."""
        shelf = self._shelve(servers)
        ranking = await self._index.rank(servers, need)
        ranked = [name for name in ranking.scores if name in shelf.tools]
        names = [need.strip()]
        if ranking.named:
            named = {server.name for server in ranking.named}
            names += [name for name in ranked if shelf.tools[name].server in named]
            names += [name for server in ranking.named for name in shelf.of_server(server.name, ())]
        elif ranked:
            whole = shelf.of_server(shelf.tools[ranked[0]].server, ranked)
            fits = len(whole) + _BEST_FOR_NEED <= _MOST_FOR_NEED
            names += [*ranked[:_BEST_FOR_NEED], *whole] if fits else ranked[:_BEST]
        return Found(shelf.pick(names)[:_MOST_FOR_NEED], ranking.named)

    def _shelve(self, servers: Sequence[ServerState]) -> _Shelf:
        if servers is not self._shelf.servers:
            self._shelf = _Shelf(servers)
        return self._shelf


def _merged(now: Ranking, before: Ranking) -> list[str]:
    scores = dict(now.scores)
    for name, score in before.scores.items():
        scores[name] = max(scores.get(name, 0), score * _PREVIOUS_WEIGHT)
    return sorted(scores, key=lambda name: -scores[name])


def _arrange(shelf: _Shelf, chosen: list[Tool]) -> list[ToolSpec]:
    """The core leads, as far as it leaves a small model room for `more_tools` and the best tool."""
    first = [shelf.more] if shelf.more and not shelf.complete else []
    room = _SMALL_ROOM - sum(tool.spec.tokens for tool in first)
    if chosen and chosen[0].spec.tokens <= room:
        first.append(chosen[0])
        room -= chosen[0].spec.tokens
    core, spare = shelf.core[:_SURE_CORE], shelf.core[_SURE_CORE:]
    leading = 0
    for tool in core:
        if (room := room - tool.spec.tokens) < 0:
            break
        leading += 1
    ordered = [*core[:leading], *first, *core[leading:], *chosen, *spare]
    return list({tool.name: tool.spec for tool in ordered}.values())[:MOST_TOOLS]
