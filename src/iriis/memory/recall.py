"""Finds the items and the past messages that bear on a text."""

import asyncio
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from iriis.core.recent import Recent
from iriis.memory import message_ranking as ranking
from iriis.memory.indexing import FEW, Indexer
from iriis.memory.item_ranking import rank_items
from iriis.memory.periods import Period, named_time
from iriis.models.embeddings import Embedder
from iriis.models.reranker import Reranker
from iriis.store import search_backlog, search_items, search_messages
from iriis.store.database import Pool
from iriis.store.messages import Role
from iriis.store.search_backlog import Vector
from iriis.store.search_messages import Hit, Scope

__all__ = ["FoundMessages", "ItemMatch", "MessageMatch", "Period", "Recall"]

_READ_CHARACTERS = 600  # From each end of a long query.
_SPARE_CANDIDATES = 30
_GIVEN_CONTEXT = 150
_RERANKED = 40
# A download goes on after these, for the next caller.
_SEARCH_WAITS_SECONDS = 3
_IMPORT_WAITS_SECONDS = 90
_LARGEST_AWAITED_IMPORT = 2000
_MOST_AWAITED_PASSAGES = 4000


@dataclass(frozen=True)
class ItemMatch:
    id: int
    kind: str
    shares_words: bool
    # The cosine to the query, from about 0 to 1. None where either has no vector.
    likeness: float | None = None


@dataclass(frozen=True)
class MessageMatch:
    id: int
    conversation: str
    role: Role
    text: str
    created: datetime
    # The part that matched, of up to 700 characters.
    passage: str = ""


@dataclass(frozen=True)
class FoundMessages:
    """`period` is the time that the query named, if it named one."""

    matches: list[MessageMatch]
    period: Period | None


class Recall:
    def __init__(self, db: Pool, embedder: Embedder, reranker: Reranker | None = None) -> None:
        self.indexer = Indexer(db, embedder)
        self._db = db
        self._embedder = embedder
        self._reranker = reranker
        self._has_item_vectors = False
        self._serves_turns = False
        self._found: Recent[Hashable, list[ItemMatch]] = Recent(32)

    async def items(self, query: str, limit: int, kinds: Sequence[str] = ()) -> list[ItemMatch]:
        """The active items that bear on it, best first. Quick enough to stand before a reply."""
        wanted = limit + _SPARE_CANDIDATES
        words, vector = await asyncio.gather(
            search_items.by_words(self._db, _ends(query), kinds, wanted), self._item_vector(query)
        )
        if not words and not vector:
            return []
        found = await search_items.candidates(self._db, list(words), vector, kinds, wanted)
        return [
            ItemMatch(each.id, each.kind, each.id in words, each.likeness)
            for each in rank_items(found, words, datetime.now(UTC))[:limit]
        ]

    async def items_once(
        self, occasion: Hashable, query: str, limit: int, kinds: Sequence[str]
    ) -> list[ItemMatch]:
        """As `items`, but the same again for the same `occasion`, unless that is None."""
        key, self._serves_turns = (occasion, limit, tuple(kinds)), True
        if occasion is None or (found := self._found.get(key)) is None:
            self._found.put(key, found := await self.items(query, limit, kinds))
        return found

    def expect(self, query: str) -> None:
        """A turn is about to search for this, so its vector is made while the turn gets there.

        An API that has no worker beside it would make that vector for nothing.
        """
        if self._serves_turns and self._has_item_vectors and self._embedder.loaded:
            self._embedder.begin(query)

    async def prepare_items(self) -> None:
        """For a search that can wait: after this, `items` goes by meaning for the newest too."""
        due = await search_backlog.size(self._db, 1)
        wanted = (
            due.items or self._has_item_vectors or await search_backlog.any_item_embedded(self._db)
        )
        if wanted and await self.indexer.ready(_SEARCH_WAITS_SECONDS) and due.items:
            await self.indexer.embed_items(FEW)

    async def messages(
        self,
        query: str,
        limit: int,
        now: datetime,
        conversation: UUID | None = None,
        without_turn: UUID | None = None,
    ) -> FoundMessages:
        """Best first. `now` is in the owner's zone. With no conversation, it searches them all."""
        query = _ends(query)
        if not any(map(str.isalnum, query)):
            return FoundMessages([], None)
        named = named_time(query, now)
        firm = named if named and named.firm else None
        times = (named.period.start, named.period.end) if named else (None, None)
        scope = Scope(conversation, without_turn, *times)
        # The models know no calendar, so the words for the time would only distract them.
        topic = firm.rest if firm and any(map(str.isalnum, firm.rest)) else query
        (worded, meant), timed, _ = await asyncio.gather(
            self._hits(scope, query, topic),
            search_messages.by_time(self._db, scope) if firm else asyncio.sleep(0, []),
            self._start_reranker(),
        )
        own = ranking.matches(worded, meant, timed)
        best = [each.message for each in ranking.in_order(own, named)[:_GIVEN_CONTEXT]]
        around = await search_messages.neighbours(self._db, scope, best)
        found = ranking.in_order(ranking.with_context(query, own, around), named)
        parts = {each.message: each.part for each in found[: max(limit, _RERANKED)]}
        read = await search_messages.read(self._db, parts)
        found = [each for each in found if each.message in read]
        passages = {each.message: read[each.message].passage for each in found[:_RERANKED]}
        found = ranking.in_order(ranking.reranked(found, await self._judge(topic, passages)), named)
        matches = [MessageMatch(**vars(read[each.message])) for each in found[:limit]]
        return FoundMessages(matches, firm.period if firm else None)

    async def absorb(self, conversation: UUID, added: int) -> None:
        """After an import: do what a search would need to rank it fully, unless it is huge."""
        if added > _LARGEST_AWAITED_IMPORT:
            return

        async def embed() -> None:
            # A search does a few itself, so the model need not be loaded for them.
            if (await search_backlog.size(self._db, FEW)).passages < FEW:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._embedder.fetch(), _IMPORT_WAITS_SECONDS)
            elif await self.indexer.ready(_IMPORT_WAITS_SECONDS):
                await self.indexer.embed_passages(conversation, _MOST_AWAITED_PASSAGES)

        await asyncio.gather(embed(), self._fetch_reranker(_IMPORT_WAITS_SECONDS))

    async def _item_vector(self, query: str) -> Vector | None:
        # With nothing to compare it with, a turn should not pay for the query's vector.
        if self._embedder.loaded and not self._has_item_vectors:
            self._has_item_vectors = await search_backlog.any_item_embedded(self._db)
        return await self._vector(query) if self._has_item_vectors else None

    async def _vector(self, query: str) -> Vector:
        vector: Vector = (await self._embedder.embed(query)).whole.tolist()
        return vector

    async def _hits(self, scope: Scope, query: str, topic: str) -> tuple[list[Hit], list[Hit]]:
        worded, ready = await asyncio.gather(
            search_messages.by_words(self._db, scope, query),
            self.indexer.ready(_SEARCH_WAITS_SECONDS),
        )
        if not ready:
            return worded, []
        # A large backlog is the worker's, and a few more vectors would only cost this search time.
        if (await search_backlog.size(self._db, FEW, scope.conversation)).passages < FEW:
            await self.indexer.embed_passages(scope.conversation, FEW)
        vector, also = await self._vector(topic), [hit.passage for hit in worded]
        return worded, await search_messages.by_meaning(self._db, scope, vector, also)

    async def _fetch_reranker(self, seconds: float) -> None:
        if self._reranker:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._reranker.fetch(), seconds)

    async def _start_reranker(self) -> None:
        await self._fetch_reranker(_SEARCH_WAITS_SECONDS)
        if self._reranker:
            await self._reranker.start()

    async def _judge(self, query: str, passages: dict[int, str]) -> dict[int, float]:
        if not self._reranker or len(passages) < 2:
            return {}
        scores = await self._reranker.scores(query, list(passages.values()))
        return dict(zip(passages, scores, strict=True)) if scores else {}


def _ends(query: str) -> str:
    if len(query) <= 2 * _READ_CHARACTERS:
        return query
    return f"{query[:_READ_CHARACTERS]} {query[-_READ_CHARACTERS:]}"
