"""What earlier imports brought, so that none brings it again."""

from collections.abc import Sequence

from iriis.store.database import Connection, Db


async def open_conversation(db: Connection, name: str, title: str | None) -> bool:
    """True if it is new. It is locked either way, and keeps a title that it has."""
    added = await db.fetchval(
        """
        INSERT INTO conversations (name, title) VALUES ($1, $2)
        ON CONFLICT (name) DO UPDATE SET title = conversations.title WHERE false RETURNING true
        """,
        name,
        title,
    )
    return bool(added)


async def claim_messages(db: Connection, name: str, keys: Sequence[str]) -> set[str]:
    """Those of the keys that the conversation has never had."""
    rows = await db.fetch(
        """
        INSERT INTO imported_messages SELECT id, unnest($2::text[]) FROM conversations
        WHERE name = $1 ON CONFLICT DO NOTHING RETURNING key
        """,
        name,
        keys,
    )
    return {key for (key,) in rows}


async def items_of(db: Db, occasions: Sequence[str]) -> dict[str, list[int]]:
    """For each occasion that is known, every version of the item that it gave."""
    rows = await db.fetch(
        """
        SELECT occasion, array_agg(version.id) FROM sources JOIN mind ON mind.id = item
        JOIN mind version ON coalesce(version.line, version.id) = coalesce(mind.line, mind.id)
        WHERE origin = 'import' AND occasion = ANY($1) GROUP BY occasion
        """,
        occasions,
    )
    return {row[0]: row[1] for row in rows}
