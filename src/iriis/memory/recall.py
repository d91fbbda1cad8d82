"""Finds the items and the past messages that bear on a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from iriis.models.embeddings import Embedder
from iriis.store.database import Pool
from iriis.store.messages import Role


@dataclass(frozen=True)
class ItemMatch:
    id: int
    kind: str
    shares_words: bool


@dataclass(frozen=True)
class MessageMatch:
    id: int
    conversation: str
    role: Role
    text: str
    created: datetime


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime


@dataclass(frozen=True)
class FoundMessages:
    """`period` is the time that the query named, if it named one."""

    matches: list[MessageMatch]
    period: Period | None


class Recall:
    def __init__(self, db: Pool, embedder: Embedder) -> None:
        self._db = db

    async def items(self, query: str, limit: int, kinds: Sequence[str] = ()) -> list[ItemMatch]:
        """The active items that bear on it, best first. Quick enough to stand before a reply."""
        rows = await self._db.fetch(
            """
            SELECT id, kind, true FROM active_mind, CAST(
                replace(plainto_tsquery('english', $1)::text, ' & ', ' | ') AS tsquery) AS wanted
            WHERE to_tsvector('english', text) @@ wanted AND ($3::text[] = '{}' OR kind = ANY($3))
            ORDER BY ts_rank(to_tsvector('english', text), wanted) DESC, id DESC LIMIT $2
            """,
            query,
            limit,
            kinds,
        )
        return [ItemMatch(*row) for row in rows]

    async def messages(
        self,
        query: str,
        limit: int,
        now: datetime,
        conversation: UUID | None = None,
        without_turn: UUID | None = None,
    ) -> FoundMessages:
        """Best first. `now` is in the owner's zone. With no conversation, it searches them all."""
        rows = await self._db.fetch(
            """
            SELECT m.id, name, role, text, m.created
            FROM messages m JOIN conversations c ON c.id = conversation, CAST(
                replace(plainto_tsquery('english', $1)::text, ' & ', ' | ') AS tsquery) AS wanted
            WHERE to_tsvector('english', text) @@ wanted AND c.id = coalesce($3, c.id)
            AND (turn = $4) IS NOT TRUE
            ORDER BY ts_rank(to_tsvector('english', text), wanted) DESC, m.id DESC LIMIT $2
            """,
            query,
            limit,
            conversation,
            without_turn,
        )
        return FoundMessages([MessageMatch(*row) for row in rows], None)
