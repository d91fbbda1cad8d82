"""Ranks a catalogue's tools against a text: by words at once, and by meaning when it can."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from iriis.core.imports import import_alone
from iriis.core.recent import Recent
from iriis.core.tools import ServerState, Tool
from iriis.models.embeddings import Embedder
from iriis.store.errors import log_unexpected
from iriis.tools.routing_words import WordIndex, phrase, spaced, terms

if TYPE_CHECKING:
    from iriis.tools.routing_meaning import MeaningIndex

log = logging.getLogger(__name__)

# Words add to a score by meaning. Where there is none, they are scaled to compete with one.
_WORDS_BESIDE = 0.16
_WORDS_ALONE = 0.7
_NAMED_SERVER = 0.1
_READ_CHARACTERS = 1500  # From each end of a long message.


@dataclass(frozen=True)
class Ranking:
    """`scores` go by tool name, best first, and hold only the tools that match at all."""

    scores: dict[str, float]
    named: tuple[ServerState, ...]


class _Catalogue:
    def __init__(self, servers: Sequence[ServerState]) -> None:
        self.servers = servers
        self.tools = [tool for server in servers for tool in server.tools]
        self.words = WordIndex(
            [
                " ".join([server.name, *server.keywords, tool.own_name, tool.description])
                for server in servers
                for tool in server.tools
            ]
        )
        self._phrases = [
            {phrase(each) for each in (server.name, spaced(server.name), *server.keywords)}
            for server in servers
        ]

    def named_in(self, text: str) -> tuple[ServerState, ...]:
        said = phrase(text)
        return tuple(
            server
            for server, phrases in zip(self.servers, self._phrases, strict=True)
            if any(each in said for each in phrases if each.strip())
        )


class ToolIndex:
    """Follows one changing catalogue, in which a change shows as a new sequence of servers."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._catalogue = _Catalogue(())
        self._updating = asyncio.Lock()
        # After a change it still serves the tools that it knows, until the next one is built.
        self._meaning: MeaningIndex | None = None
        self._understood: Sequence[Tool] = ()
        self._building: asyncio.Task[None] | None = None
        self._rankings: Recent[str, Ranking] = Recent(16)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        if self._building:
            self._building.cancel()
            await asyncio.wait([self._building])

    async def update(self, servers: Sequence[ServerState]) -> None:
        """Index the words now, and the meanings in the background."""
        if servers is not self._catalogue.servers:
            async with self._updating:
                if servers is not self._catalogue.servers:
                    self._catalogue = await asyncio.to_thread(_Catalogue, servers)
                    self._rankings = Recent(16)
        idle = self._building is None or self._building.done()
        if idle and self._is_behind() and not self._embedder.failed_lately:
            self._building = asyncio.create_task(self._build())

    async def settle(self, seconds: float) -> None:
        """Wait until the meanings are indexed, or cannot be, or the time is up."""
        if self._building and not self._building.done():
            await asyncio.wait([self._building], timeout=seconds)

    async def rank(self, servers: Sequence[ServerState], text: str) -> Ranking:
        await self.update(servers)
        rankings = self._rankings
        if (ranking := rankings.get(text)) is None:
            ranking = await self._rank(self._catalogue, text)
            rankings.put(text, ranking)
        return ranking

    async def _rank(self, catalogue: _Catalogue, text: str) -> Ranking:
        read = text
        if len(text) > 2 * _READ_CHARACTERS:
            read = f"{text[:_READ_CHARACTERS]} {text[-_READ_CHARACTERS:]}"
        said, named = terms(read), catalogue.named_in(read)
        meant: dict[str, float] = {}
        # Even a greeting is nearer to some tools than to others, but it asks for none.
        if said and (meaning := self._meaning):
            meant = meaning.scores(await self._embedder.embed(text))
        bonus = {server.name: _NAMED_SERVER for server in named}
        scores = []
        for tool, words in zip(catalogue.tools, catalogue.words.scores(said), strict=True):
            weight = _WORDS_BESIDE if tool.name in meant else _WORDS_ALONE
            score = meant.get(tool.name, 0) + weight * words + bonus.get(tool.server, 0)
            if score > 0:
                scores.append((tool.name, score))
        return Ranking(dict(sorted(scores, key=lambda each: (-each[1], each[0]))), named)

    def _is_behind(self) -> bool:
        tools = self._catalogue.tools
        # The built-in tools are few, and not worth the memory that the model takes.
        return tools is not self._understood and not all(tool.builtin for tool in tools)

    async def _build(self) -> None:
        while self._is_behind() and await self._embedder.load():
            tools = self._catalogue.tools
            try:
                if tools != self._understood:
                    module = await asyncio.to_thread(import_alone, "iriis.tools.routing_meaning")
                    self._meaning = await module.build(tools, self._embedder)
                    self._rankings = Recent(16)
            except Exception as error:
                log_unexpected(log, "Indexing the tools", error)
            self._understood = tools
