"""Finding items by words and by meaning. A reply waits for these, so their work is bounded.

Planning a query takes longer than running it. With its arguments out of sight in `given`, the
planner keeps one plan.
"""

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
        WITH given AS MATERIALIZED (
            SELECT $1::text AS query, $2::text[] AS kinds, $3::int AS most
        ), said AS (
            SELECT term, place, count(*) OVER () AS length
            FROM given, unnest(search_terms(query)) WITH ORDINALITY AS said (term, place)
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
            FROM given, sizes, asked, LATERAL (
                SELECT array_agg(item) AS items, array_agg(weight) AS weights,
                    CASE WHEN count(*) < share THEN count(*)
                    ELSE count(*) * total / (latest - min(item) + 1) END AS holders
                FROM (
                    SELECT item, weight FROM item_terms
                    WHERE term = asked.term
                    -- With `= ANY` the planner expects few rows, and reads them all to sort them.
                    AND (kinds = '{{}}' OR array_position(kinds, kind) IS NOT NULL)
                    ORDER BY item DESC LIMIT share) postings
            ) word
        )
        SELECT item, sum(weight * rarity) AS score
        FROM (SELECT unnest(items) AS item, unnest(weights) AS weight, rarity FROM found) postings
        GROUP BY item ORDER BY score DESC, item DESC LIMIT (SELECT most FROM given)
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
        -- OFFSET keeps these as look-ups by id. Shown the state too, a planner that believes the
        -- table small would read the whole index of active items for each.
        LATERAL (
            SELECT id, kind, importance, last_used, state, expires FROM mind
            WHERE id = wanted OFFSET 0
        ) known
        WHERE state = 'active' AND (expires IS NULL OR expires > now())
        """,
        items,
        vector,
        kinds,
        nearest,
    )
    return [Candidate(*row) for row in rows]
