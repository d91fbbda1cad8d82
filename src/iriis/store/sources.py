"""Where each item came from, and what a source or a tool's result rests on.

Triggers do the rest: a lost ground takes its source, and an item goes with its last source.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from iriis.core.mind import Origin, Source
from iriis.store.database import Connection, Db

_QUOTED_CHARACTERS = 300
_MOST_SHOWN = 50


@dataclass(frozen=True)
class ShownSource:
    """`quote` is the start of the message that it came from, and `items` what it was drawn from."""

    origin: Origin
    at: datetime
    label: str | None
    conversation: str | None
    message: int | None
    quote: str | None
    items: list[int]


async def add(db: Connection, item: int, source: Source) -> bool:
    """False if the item has had that occasion already."""
    added = await db.fetchval(
        """
        WITH source AS (
            INSERT INTO sources (item, origin, occasion, label, at) VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT DO NOTHING RETURNING id
        ), messages AS (
            INSERT INTO grounds (source, message) SELECT id, unnest($6::bigint[]) FROM source
        ), items AS (
            INSERT INTO grounds (source, item)
            SELECT id, unnest(array_remove($7::bigint[], $1)) FROM source
        )
        SELECT true FROM source
        """,
        *(item, source.origin, source.occasion, source.label, source.at),
        *(source.messages, source.items),
    )
    return bool(added)


async def of(db: Db, item: int) -> list[ShownSource]:
    """The latest first."""
    rows = await db.fetch(
        f"""
        SELECT origin, at, label, c.name, m.id, left(m.text, {_QUOTED_CHARACTERS}),
            array(SELECT item FROM grounds WHERE source = s.id AND item IS NOT NULL ORDER BY 1)
        FROM sources s
        LEFT JOIN messages m ON m.id = (SELECT min(message) FROM grounds WHERE source = s.id)
        LEFT JOIN conversations c ON c.id = m.conversation
        WHERE s.item = $1 ORDER BY at DESC, s.id DESC LIMIT {_MOST_SHOWN}
        """,
        item,
    )
    return [ShownSource(*row) for row in rows]


async def origins(db: Db, items: Sequence[int]) -> dict[int, list[Origin]]:
    """Each item's, the first first."""
    rows = await db.fetch(
        """
        SELECT item, array_agg(origin ORDER BY first) FROM (
            SELECT item, origin, min(id) AS first FROM sources WHERE item = ANY($1) GROUP BY 1, 2
        ) each GROUP BY item
        """,
        items,
    )
    return {row[0]: row[1] for row in rows}


async def all_stand(db: Db, messages: Sequence[int], items: Sequence[int]) -> bool:
    """Whether none of these has been deleted."""
    found = await db.fetchval(
        """
        SELECT (SELECT count(*) FROM messages WHERE id = ANY($1))
             + (SELECT count(*) FROM mind WHERE id = ANY($2))
        """,
        messages,
        items,
    )
    return bool(found == len(set(messages)) + len(set(items)))


async def note_quotes(
    db: Db,
    action: str,
    messages: Sequence[int] = (),
    items: Sequence[int] = (),
    digests: Sequence[UUID] = (),
) -> None:
    """A call's result is about to quote these. Raises `ForeignKeyViolationError` if one is gone."""
    if messages or items or digests:
        await db.execute(
            """
            INSERT INTO grounds (action, message, item, digest)
            SELECT action, quoted.* FROM action_details, (
                SELECT unnest($2::bigint[]), NULL::bigint, NULL::uuid
                UNION ALL SELECT NULL, unnest($3::bigint[]), NULL
                UNION ALL SELECT NULL, NULL, unnest($4::uuid[])
            ) quoted WHERE action = $1
            """,
            *(action, messages, items, digests),
        )
