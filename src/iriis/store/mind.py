"""The items of the mind. Whoever changes them holds `lock`."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from datetime import datetime

import asyncpg

from iriis.core.errors import NotFoundError
from iriis.core.mind import Draft, Item, Kind, State
from iriis.store.database import Connection, Db
from iriis.store.pages import Page, page

_COLUMNS = ", ".join(field.name for field in fields(Item))
# An item that has run out is retired, whether or not anything has noted that.
_STATE = "CASE WHEN state = 'active' AND expires <= now() THEN 'retired' ELSE state END"
_SELECT = f"SELECT {_COLUMNS.replace('state', f'{_STATE} AS state')}"


def _item(row: asyncpg.Record) -> Item:
    return Item(*row[: len(fields(Item))])


async def lock(db: Connection) -> None:
    """Until the transaction ends. It comes after the locks of turns and conversations."""
    await db.execute("SELECT pg_advisory_xact_lock(hashtext('iriis mind'))")


async def find(db: Db, id: int) -> Item:
    for item in await these(db, [id]):
        return item
    raise NotFoundError(f"There is no memory item {id}. It may have been deleted already.")


async def these(db: Db, ids: Sequence[int]) -> list[Item]:
    """In the order given, without those that are gone."""
    rows = await db.fetch(f"{_SELECT} FROM mind WHERE id = ANY($1)", ids) if ids else ()
    found = {row["id"]: _item(row) for row in rows}
    return [found[id] for id in ids if id in found]


async def foremost(db: Db, limits: Mapping[Kind, int]) -> list[Item]:
    """The most important active items of each kind."""
    rows = await db.fetch(
        f"""
        SELECT best.* FROM unnest($1::text[], $2::int[]) AS wanted (name, most), LATERAL (
            {_SELECT} FROM active_mind WHERE kind = name
            ORDER BY importance DESC, affirmed DESC LIMIT most
        ) best ORDER BY importance DESC, affirmed DESC
        """,
        list(limits),
        list(limits.values()),
    )
    return list(map(_item, rows))


async def newest(
    db: Db, kinds: Sequence[Kind], state: State, before: int | None, limit: int
) -> Page[Item]:
    rows = await db.fetch(
        f"""
        {_SELECT}, id AS cursor FROM mind
        WHERE kind = ANY($1) AND {_STATE} = $2 AND ($3::bigint IS NULL OR id < $3)
        ORDER BY id DESC LIMIT $4 + 1
        """,
        kinds,
        state,
        before,
        limit,
    )
    return page(rows, limit, _item)


async def with_terms(
    db: Db, terms: Sequence[str], state: State, limit: int, kinds: Sequence[Kind] | None = None
) -> list[Item]:
    """Those that share the most of them first."""
    # The index of terms is of these two states, and the planner has to be shown as much.
    indexed = "state IN ('active', 'review')" if state in ("active", "review") else "true"
    rows = await db.fetch(
        f"""
        {_SELECT} FROM mind WHERE terms && $1 AND {indexed} AND {_STATE} = $2
        AND ($4::text[] IS NULL OR kind = ANY($4))
        ORDER BY (SELECT count(*) FROM unnest(terms) term WHERE term = ANY($1)) DESC, id DESC
        LIMIT $3
        """,
        *(terms, state, limit, kinds),
    )
    return list(map(_item, rows))


async def alike(db: Db, kinds: Sequence[Kind], terms: Sequence[str], slot: str) -> list[Item]:
    """The standing items with this slot, or with more than three quarters of these terms."""
    # Such an item must hold one of any quarter of them, and long words are the rare ones.
    telling = sorted(terms, key=len, reverse=True)[: len(terms) // 4 + 1]
    rows = await db.fetch(
        f"""
        {_SELECT} FROM mind
        WHERE state IN ('active', 'review') AND kind = ANY($1) AND (slot = $4 OR terms && $3 AND (
            SELECT count(*) FROM unnest(terms) term WHERE term = ANY($2)
        ) > 0.75 * greatest(cardinality(terms), cardinality($2::text[])))
        ORDER BY id DESC
        """,
        kinds,
        terms,
        telling,
        slot,
    )
    return list(map(_item, rows))


async def versions(db: Db, id: int) -> list[Item]:
    """Every version of an item, the latest first."""
    rows = await db.fetch(
        f"""
        {_SELECT} FROM mind
        WHERE coalesce(line, id) = (SELECT coalesce(line, id) FROM mind WHERE id = $1)
        ORDER BY created DESC, id DESC
        """,
        id,
    )
    return list(map(_item, rows))


async def counts(db: Db) -> dict[tuple[Kind, State], int]:
    rows = await db.fetch(f"SELECT kind, {_STATE}, count(*) FROM mind GROUP BY 1, 2")
    return {(kind, state): count for kind, state, count in rows}


async def add(
    db: Connection, draft: Draft, state: State, at: datetime, terms: Sequence[str], slot: str
) -> Item:
    row = await db.fetchrow(
        f"""
        INSERT INTO mind (
            kind, text, state, importance, topic, valence, terms, slot,
            created, last_used, affirmed, expires)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $9, $9, $9::timestamptz + $10::interval)
        RETURNING {_COLUMNS}
        """,
        *(draft.kind, draft.text, state, draft.importance, draft.topic, draft.valence),
        *(terms, slot, at, draft.lifetime),
    )
    assert row
    return _item(row)


async def reinforce(db: Connection, id: int, draft: Draft, at: datetime) -> None:
    await db.execute(
        """
        UPDATE mind SET importance = least(10, greatest(importance + 0.5, $2)),
            last_used = greatest(last_used, $3), affirmed = greatest(affirmed, $3),
            expires = CASE WHEN expires IS NOT NULL THEN $3::timestamptz + $4::interval END
        WHERE id = $1
        """,
        id,
        draft.importance,
        at,
        draft.lifetime,
    )


async def join_line(db: Connection, ids: Sequence[int]) -> None:
    """Make these, and all their versions, versions of one item."""
    await db.execute(
        """
        WITH lines AS (SELECT array_agg(coalesce(line, id)) AS ids FROM mind WHERE id = ANY($1))
        UPDATE mind SET line = ids[1] FROM lines WHERE coalesce(line, id) = ANY(ids)
        """,
        ids,
    )


async def set_aside(db: Connection, ids: Sequence[int], state: State) -> None:
    """What was concluded from an item no longer stands either."""
    await db.execute(
        """
        UPDATE mind SET state = CASE WHEN id = ANY($1) THEN $2 ELSE 'retired' END
        WHERE id = ANY($1::bigint[] || array(
            SELECT drawn.id FROM grounds
            JOIN sources ON sources.id = source JOIN active_mind drawn ON drawn.id = sources.item
            WHERE grounds.item = ANY($1) AND drawn.kind IN ('insight', 'pattern')))
        """,
        ids,
        state,
    )


async def activate(db: Connection, id: int) -> None:
    await db.execute(
        """
        UPDATE mind SET state = 'active', affirmed = now(),
            expires = CASE WHEN expires > now() THEN expires END
        WHERE id = $1
        """,
        id,
    )


async def set_importance(db: Connection, id: int, importance: float) -> None:
    await db.execute("UPDATE mind SET importance = $2 WHERE id = $1", id, importance)


async def retire_lessons(db: Connection, tools: Sequence[str], before: datetime) -> None:
    """These tools have worked, so what their failures taught is void."""
    await db.execute(
        """
        UPDATE mind SET state = 'retired' WHERE state IN ('active', 'review')
        AND (kind IN ('lesson', 'skill') OR expires IS NOT NULL)
        AND topic = ANY($1) AND affirmed < $2
        """,
        tools,
        before,
    )


async def delete(db: Connection, ids: Sequence[int]) -> None:
    """Whatever rests on them goes too."""
    await db.execute("DELETE FROM mind WHERE id = ANY($1)", ids)


async def note_use(db: Db, ids: Sequence[int]) -> None:
    """It needs no lock, and waits for none: a count is not worth holding up a reply."""
    await db.execute(
        """
        UPDATE mind SET uses = uses + 1, last_used = now() WHERE id = ANY(array(
            SELECT id FROM mind WHERE id = ANY($1) FOR NO KEY UPDATE SKIP LOCKED))
        """,
        ids,
    )
