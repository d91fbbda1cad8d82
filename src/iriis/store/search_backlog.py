"""The texts in the search index that still lack their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from iriis.store.database import Db
from iriis.store.pages import at_most

Vector = Sequence[float]


@dataclass(frozen=True)
class Due:
    id: int
    text: str


@dataclass(frozen=True)
class Backlog:
    """Counted only up to the number that was asked for."""

    items: int
    passages: int


async def size(db: Db, most: int, conversation: UUID | None = None) -> Backlog:
    row = await db.fetchrow(
        f"""
        SELECT cardinality(ARRAY(SELECT item FROM item_vectors WHERE vector IS NULL
                ORDER BY item {at_most("$1::int")})),
            cardinality(ARRAY(SELECT passage FROM passage_vectors WHERE vector IS NULL
                AND conversation = coalesce($2, conversation)
                ORDER BY created {at_most("$1::int")}))
        """,
        most,
        conversation,
    )
    assert row
    return Backlog(*row)


async def any_item_embedded(db: Db) -> bool:
    return bool(await db.fetchval("SELECT EXISTS (SELECT FROM item_signs)"))


async def turn_under_way(db: Db) -> bool:
    """An older one that is queued may be waiting for the owner, who can take a day."""
    return bool(
        await db.fetchval(
            """
            SELECT EXISTS (SELECT FROM turns WHERE status <> 'closed'
                AND mode = 'chat' AND (status = 'running' OR created > now() - interval '2 s'))
            """
        )
    )


async def newest_item(db: Db) -> Due | None:
    row = await db.fetchrow(
        """
        SELECT id, text FROM mind
        WHERE id = (SELECT item FROM item_vectors WHERE vector IS NULL ORDER BY item DESC LIMIT 1)
        """
    )
    return Due(*row) if row else None


async def newest_passage(db: Db, conversation: UUID | None) -> Due | None:
    row = await db.fetchrow(
        f"""
        SELECT id, (SELECT passage(text, part) FROM messages WHERE id = message) FROM passages
        WHERE id = (
            SELECT passage FROM passage_vectors WHERE vector IS NULL
            AND {"conversation = $1" if conversation else "$1::uuid IS NULL"}
            ORDER BY created DESC, passage DESC LIMIT 1)
        """,
        conversation,
    )
    return Due(*row) if row else None


# A lost vector is made again, so its commit need not wait for the disk. Each statement locks one
# text's rows, in the order that a deletion does, and so cannot deadlock with one.
_UNHURRIED = "set_config('synchronous_commit', 'off', true) = 'off'"


async def save_item(db: Db, item: int, vector: Vector) -> None:
    await db.execute(
        f"""
        WITH saved AS (
            UPDATE item_vectors SET vector = $2::real[]::halfvec
            WHERE item = $1 AND vector IS NULL AND {_UNHURRIED} RETURNING vector
        )
        INSERT INTO item_signs SELECT id, binary_quantize(vector), kind FROM saved, mind
        WHERE id = $1
        """,
        item,
        vector,
    )


async def save_passage(db: Db, passage: int, vector: Vector) -> None:
    await db.execute(
        f"""
        UPDATE passage_vectors SET vector = $2::real[]::halfvec
        WHERE passage = $1 AND vector IS NULL AND {_UNHURRIED}
        """,
        passage,
        vector,
    )
