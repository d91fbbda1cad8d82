"""The owner's manuals: stored files whose passages are indexed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from iriis.core.errors import NotFoundError
from iriis.store import files
from iriis.store.database import Db, Pool, transaction
from iriis.store.pages import Page, latest

# A term that this many passages have counts as common, and no more of them are looked at.
MOST_HITS = 100

_BATCH = 500
_SELECT = """
    SELECT m.id, file, name, '/api/files/' || file AS url, status, problem, m.created
    FROM manuals m JOIN files ON files.id = file
"""


@dataclass(frozen=True)
class Manual:
    """`problem` says why it has `failed`, or why one that is `ready` was read only in part."""

    id: UUID
    file: int
    name: str
    url: str
    status: Literal["reading", "ready", "failed"]
    problem: str
    created: datetime


@dataclass(frozen=True)
class ManualPassage:
    file: int
    name: str
    place: str
    text: str
    terms: list[str]


async def add(db: Db, file: int) -> Manual:
    """The same file again is the same manual. One that failed is tried anew."""
    await files.find(db, file)
    id = await db.fetchval(
        """
        -- A tool's file would go with its turn.
        WITH kept AS (UPDATE files SET turn = NULL, action = NULL WHERE id = $1 RETURNING id)
        INSERT INTO manuals AS m (file) SELECT id FROM kept ON CONFLICT (file) DO UPDATE
        SET status = CASE m.status WHEN 'ready' THEN 'ready' ELSE 'reading' END,
            problem = CASE m.status WHEN 'ready' THEN m.problem ELSE '' END
        RETURNING id
        """,
        file,
    )
    return await find(db, id)


async def get(db: Db, id: UUID) -> Manual | None:
    row = await db.fetchrow(f"{_SELECT} WHERE m.id = $1", id)
    return Manual(*row) if row else None


async def find(db: Db, id: UUID) -> Manual:
    if not (manual := await get(db, id)):
        raise NotFoundError("There is no such manual. It may have been deleted.")
    return manual


async def listed(db: Db, before: tuple[int, UUID] | None, limit: int) -> Page[Manual]:
    return await latest(db, _SELECT, "created", before, limit, lambda row: Manual(*row[:7]))


async def unread(db: Db) -> list[UUID]:
    return [row[0] for row in await db.fetch("SELECT id FROM manuals WHERE status = 'reading'")]


async def index(pool: Pool, id: UUID, passages: Sequence[tuple[str, str]], problem: str) -> None:
    """Each passage is a place and a text; with none, it has failed. It resumes where it stopped."""
    while True:
        async with transaction(pool) as db:
            start = await db.fetchval(
                "SELECT indexed FROM manuals WHERE id = $1 AND status = 'reading' FOR UPDATE", id
            )
            if start is None:
                return
            if batch := passages[start : start + _BATCH]:
                await _add_passages(db, id, batch)
            elif not passages:
                await db.execute("DELETE FROM manual_passages WHERE manual = $1", id)
            status = "reading" if batch else "ready" if passages else "failed"
            await db.execute(
                "UPDATE manuals SET (status, indexed, problem) = ($2, $3, $4) WHERE id = $1",
                *(id, status, min(start + _BATCH, len(passages)), problem),
            )


async def _add_passages(db: Db, id: UUID, passages: Sequence[tuple[str, str]]) -> None:
    await db.execute(
        r"""
        INSERT INTO manual_passages (manual, place, text, terms)
        SELECT $1, place, text,
            search_terms(regexp_replace(place, '^(Page|Slide) \d+$', '') || ' ' || text)
        FROM unnest($2::text[], $3::text[]) AS given (place, text)
        """,
        id,
        *zip(*passages, strict=True),
    )
    # Every search would have to read through what is left pending.
    await db.execute("SELECT gin_clean_pending_list('manual_passages_by_terms')")


async def terms_of(db: Db, query: str, filler: str) -> tuple[list[str], int]:
    """The query's terms that `filler` lacks, in order, and about how many passages there are."""
    row = await db.fetchrow(
        """
        SELECT search_terms($1), search_terms($2),
            (SELECT coalesce(max(id) - min(id) + 1, 0) FROM manual_passages)
        """,
        query,
        filler,
    )
    assert row
    return [term for term in dict.fromkeys(row[0]) if term not in row[1]], row[2]


async def having(db: Db, groups: Sequence[Sequence[str]]) -> list[list[int]]:
    """For each group of terms, passages that have all of it."""
    rows = await db.fetch(
        f"""
        SELECT manual_passages_with(string_to_array(terms, ' '), {MOST_HITS})
        FROM unnest($1::text[]) WITH ORDINALITY AS wanted (terms, place) ORDER BY place
        """,
        [" ".join(group) for group in groups],
    )
    return [row[0] for row in rows]


async def passages(db: Db, ids: Sequence[int]) -> list[ManualPassage]:
    rows = await db.fetch(
        """
        SELECT file, name, place, text, array_to_string(terms, ' ') FROM manual_passages p
        JOIN manuals m ON m.id = manual JOIN files ON files.id = file
        WHERE p.id = ANY($1) ORDER BY p.id
        """,
        ids,
    )
    return [ManualPassage(row[0], row[1], row[2], row[3], row[4].split()) for row in rows]
