"""Finding items by words and by meaning. A reply waits for these, so their work is bounded."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from iriis.store.database import Db
from iriis.store.search_backlog import Vector

_MOST_TERMS = 48
# Shared among the query's words. Of a word that more items have, only the latest count.
_MOST_POSTINGS = 4000


@dataclass(frozen=True)
class Candidate:
    id: int
    kind: str
    importance: float
    last_used: datetime
    # The cosine to the query, if both have vectors.
    likeness: float | None


async def by_words(db: Db, query: str, kinds: Sequence[str], limit: int) -> dict[int, float]:
    """The best BM25 scores."""
    rows = await db.fetch(
        f"""
        WITH said AS (
            SELECT term, place, count(*) OVER () AS length
            FROM unnest(search_terms($1)) WITH ORDINALITY AS said (term, place)
        ), asked AS (
            -- People put the request first or last.
            SELECT term FROM said GROUP BY term
            ORDER BY min(least(place, length + 1 - place)) LIMIT {_MOST_TERMS}
        ), sizes AS MATERIALIZED (
            SELECT max(item) AS latest, max(item) - min(item) + 1.0::float AS total,
                (SELECT {_MOST_POSTINGS} / greatest(count(*), 4) FROM asked) AS share
            FROM item_vectors
        ), found AS MATERIALIZED (
            -- How common a word is, where not all its items were read, shows in how soon they came.
            SELECT items, weights, ln(1 + (total - holders + 0.5) / (holders + 0.5)) AS rarity
            FROM sizes, asked, LATERAL (
                SELECT array_agg(item) AS items, array_agg(weight) AS weights,
                    CASE WHEN count(*) < share THEN count(*)
                    ELSE count(*) * total / (latest - min(item) + 1) END AS holders
                FROM (
                    SELECT item, weight FROM item_terms
                    WHERE term = asked.term AND ($2::text[] = '{{}}' OR kind = ANY($2))
                    ORDER BY item DESC LIMIT share) postings
            ) word
        )
        SELECT item, sum(weight * rarity) AS score
        FROM (SELECT unnest(items) AS item, unnest(weights) AS weight, rarity FROM found) postings
        GROUP BY item ORDER BY score DESC, item DESC LIMIT $3
        """,
        query,
        kinds,
        limit,
    )
    return {row["item"]: row["score"] for row in rows}


async def candidates(
    db: Db, items: Sequence[int], vector: Vector | None, kinds: Sequence[str], nearest: int
) -> list[Candidate]:
    """Those of `items` that are active, and about the `nearest` to the vector."""
    rows = await db.fetch(
        """
        -- With the arguments out of the planner's sight, it keeps one plan and saves a millisecond.
        WITH given AS MATERIALIZED (
            SELECT $1::bigint[] AS items, $2::real[]::halfvec AS asked, $3::text[] AS kinds,
                $4::int AS nearest
        )
        SELECT id, kind, importance, last_used,
            (SELECT -(vector <#> (SELECT asked FROM given)) FROM item_vectors WHERE item = id)
        FROM (
            SELECT unnest(items) FROM given UNION (
                SELECT item FROM item_signs
                WHERE (SELECT asked IS NOT NULL FROM given)
                AND ((SELECT kinds = '{}' FROM given)
                    OR kind = ANY((SELECT kinds FROM given)::text[]))
                ORDER BY signs <~> (SELECT binary_quantize(asked) FROM given)
                LIMIT (SELECT nearest FROM given))
        ) AS found (wanted),
        -- OFFSET keeps these as look-ups, whatever the planner believes of the table's size.
        LATERAL (
            SELECT id, kind, importance, last_used FROM active_mind WHERE id = wanted OFFSET 0
        ) known
        """,
        items,
        vector,
        kinds,
        nearest,
    )
    return [Candidate(*row) for row in rows]
