"""Finding passages of past messages by words, by meaning and by time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from iriis.store.database import Db
from iriis.store.messages import Role
from iriis.store.search_backlog import Vector

_MOST_TERMS = 20
_MOST_FOUND = 300
_MOST_OF_PERIOD = 60
# Messages further apart than this are not part of one sitting.
PAUSE = timedelta(hours=2)


@dataclass(frozen=True)
class Scope:
    """The time from `start` to `end` narrows nothing: its best are found beside the others."""

    conversation: UUID | None
    without_turn: UUID | None
    start: datetime | None
    end: datetime | None

    @property
    def arguments(self) -> tuple[object, ...]:
        return self.conversation, self.without_turn, self.start, self.end

    @property
    def condition(self) -> str:
        """Two texts, so that each gets a plan of its own."""
        return "conversation = $1" if self.conversation else "$1::uuid IS NULL"


_IN_PERIOD = "created >= $3 AND created < $4"
_LEFT_OUT = """ARRAY(
    SELECT p.id FROM messages m JOIN passages p ON message = m.id WHERE turn = $2)"""


@dataclass(frozen=True)
class Hit:
    passage: int
    message: int
    part: int
    created: datetime
    score: float


@dataclass(frozen=True)
class Neighbour:
    """`distance` counts messages from the one that was asked about, which itself has 0."""

    of: int
    distance: int
    id: int
    created: datetime
    opening: str
    asks: bool


@dataclass(frozen=True)
class FoundMessage:
    id: int
    conversation: str
    role: Role
    text: str
    created: datetime
    passage: str


async def conversation_named(db: Db, name: str) -> UUID | None:
    found: UUID | None = await db.fetchval("SELECT id FROM conversations WHERE name = $1", name)
    return found


async def by_words(db: Db, scope: Scope, query: str) -> list[Hit]:
    """By BM25, with each word's rarity counted within the scope."""
    rows = await db.fetch(
        f"""
        WITH sizes AS MATERIALIZED (
            SELECT count(*)::float AS total, avg(cardinality(terms))::float AS usual
            FROM passages WHERE {scope.condition}
        ), asked AS (
            -- Of too many words, the longer are likely to be the rarer.
            SELECT term FROM unnest(search_terms($5)) term
            GROUP BY term ORDER BY octet_length(term) DESC, term LIMIT {_MOST_TERMS}
        ), scored AS MATERIALIZED (
            SELECT id, min(created) AS created, sum(
                ln(1 + (total - holders + 0.5) / (holders + 0.5))
                * times * 2.2 / (times + 0.72 + 0.48 * length / usual)) AS score
            FROM sizes, asked, LATERAL (
                SELECT id, created, cardinality(terms)::float AS length,
                    cardinality(array_positions(terms, term))::float AS times,
                    count(*) OVER ()::float AS holders
                FROM passages WHERE terms @> ARRAY[term] AND {scope.condition}
                AND id <> ALL({_LEFT_OUT})
            ) postings GROUP BY id
        ), best AS (
            (SELECT id, score FROM scored ORDER BY score DESC, id DESC LIMIT {_MOST_FOUND}) UNION
            (SELECT id, score FROM scored WHERE {_IN_PERIOD}
                ORDER BY score DESC, id DESC LIMIT {_MOST_OF_PERIOD})
        )
        SELECT id, message, part, created, score FROM best JOIN passages USING (id)
        """,
        *scope.arguments,
        query,
    )
    return [Hit(*row) for row in rows]


async def by_meaning(db: Db, scope: Scope, vector: Vector, also: Sequence[int]) -> list[Hit]:
    """The cosines of the nearest passages, and of those in `also`."""
    measured = f"""
        SELECT passage AS id, -(vector <#> (SELECT $5::real[]::halfvec)) AS score
        FROM passage_vectors WHERE vector IS NOT NULL AND {scope.condition}
        AND passage <> ALL({_LEFT_OUT})
    """
    rows = await db.fetch(
        f"""
        WITH best AS (
            ({measured} ORDER BY score DESC, id DESC LIMIT {_MOST_FOUND})
            UNION ({measured} AND $3::timestamptz IS NOT NULL AND {_IN_PERIOD}
                ORDER BY score DESC, id DESC LIMIT {_MOST_OF_PERIOD})
            UNION ({measured} AND passage = ANY($6))
        )
        SELECT id, message, part, created, score FROM best JOIN passages USING (id)
        """,
        *scope.arguments,
        vector,
        also,
    )
    return [Hit(*row) for row in rows]


async def by_time(db: Db, scope: Scope) -> list[Hit]:
    """The period's messages that say the most, each with a score of 0."""
    rows = await db.fetch(
        f"""
        SELECT id, message, part, created, 0::float FROM passages
        WHERE {scope.condition} AND {_IN_PERIOD} AND part = 0 AND id <> ALL({_LEFT_OUT})
        ORDER BY cardinality(terms) DESC, id DESC LIMIT {_MOST_OF_PERIOD}
        """,
        *scope.arguments,
    )
    return [Hit(*row) for row in rows]


async def neighbours(db: Db, scope: Scope, messages: Sequence[int]) -> list[Neighbour]:
    """Each of the messages, with the two before it and the two after."""

    def side(comparison: str, order: str) -> str:
        return f"""
            SELECT row_number() OVER (ORDER BY placed {order}, id {order}) AS steps, * FROM (
                SELECT * FROM messages WHERE conversation = m.conversation
                AND (placed, id) {comparison} (m.placed, m.id)
                ORDER BY placed {order}, id {order} LIMIT 2) nearest
        """

    rows = await db.fetch(
        f"""
        SELECT m.id, n.distance, n.id, n.created, left(n.text, 700), right(n.text, 3) ~ '[?？؟]'
        FROM messages m, LATERAL (
            SELECT 0 AS distance, m.id, m.created, m.text, m.turn
            UNION ALL SELECT -steps, id, created, text, turn FROM ({side("<", "DESC")}) earlier
            UNION ALL SELECT steps, id, created, text, turn FROM ({side(">", "ASC")}) later
        ) n
        WHERE m.id = ANY($1) AND (n.turn = $2) IS NOT TRUE AND n.text <> ''
        AND n.created BETWEEN m.created - $3::interval AND m.created + $3::interval
        """,
        messages,
        scope.without_turn,
        PAUSE,
    )
    return [Neighbour(*row) for row in rows]


async def read(db: Db, parts: dict[int, int]) -> dict[int, FoundMessage]:
    """The messages that still exist, each with the text of one of its parts."""
    rows = await db.fetch(
        """
        SELECT m.id, name, role, text, m.created, passage(text, part)
        FROM unnest($1::bigint[], $2::int[]) AS wanted (id, part)
        JOIN messages m USING (id) JOIN conversations c ON c.id = conversation
        """,
        list(parts),
        list(parts.values()),
    )
    return {row["id"]: FoundMessage(*row) for row in rows}
