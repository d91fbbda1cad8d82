"""What the owner has asked Iriis to remember."""

from dataclasses import dataclass
from datetime import datetime

from iriis.store.database import Db


@dataclass(frozen=True)
class Memory:
    text: str
    created: datetime
    outside: bool


async def add(db: Db, text: str, action: str | None, *, outside: bool) -> None:
    """The same words are kept once, which also makes a retry harmless.

    A fact from outside stops being one when the owner gives it themselves. A call that was erased
    while under way stores nothing.
    """
    await db.execute(
        """
        INSERT INTO memories (text, action, outside) SELECT $1, $2, $3
        WHERE NOT EXISTS (SELECT FROM actions WHERE id = $2)
        OR EXISTS (SELECT FROM action_details WHERE action = $2 FOR KEY SHARE)
        ON CONFLICT (md5(lower(text))) DO UPDATE SET outside = memories.outside AND $3
        """,
        text,
        action,
        outside,
    )


async def search(db: Db, query: str, limit: int) -> list[Memory]:
    """Those that share any word with the query, best first."""
    rows = await db.fetch(
        """
        SELECT text, created, outside
        FROM memories,
             CAST(replace(plainto_tsquery('english', $1)::text, ' & ', ' | ') AS tsquery) AS wanted
        WHERE words @@ wanted OR strpos(lower(text), lower($1)) > 0
        ORDER BY ts_rank(words, wanted) DESC, id DESC LIMIT $2
        """,
        query,
        limit,
    )
    return [Memory(*row) for row in rows]


async def latest(db: Db, limit: int) -> list[Memory]:
    rows = await db.fetch(
        "SELECT text, created, outside FROM memories ORDER BY id DESC LIMIT $1", limit
    )
    return [Memory(*row) for row in rows]
