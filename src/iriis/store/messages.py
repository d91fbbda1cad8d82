"""A conversation's messages, as the owner sees them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

import asyncpg

from iriis.core.actions import Receipt
from iriis.core.errors import NotFoundError
from iriis.core.tools import StoredFile
from iriis.store import files
from iriis.store.database import Db
from iriis.store.ledger import read_receipts, receipts_of
from iriis.store.pages import Page, at_most, cursor_of, page, time_at

Role = Literal["user", "assistant"]

# A reply that broke off is shown with the reason.
SHOWN_TEXT = "concat_ws(E'\\n\\n', nullif(text, ''), failure)"
# Of a message `m`: the turns that it reports on, and their receipts.
_WORK = "CASE WHEN m.role = 'assistant' THEN coalesce(m.work, ARRAY[m.turn]) END"
RECEIPTS = receipts_of(f"ANY({_WORK})")


@dataclass(frozen=True)
class MessageFile:
    url: str
    name: str
    media_type: str
    id: int = 0
    size: int = 0

    @classmethod
    def of(cls, file: StoredFile) -> "MessageFile":
        return cls(file.url, file.name, file.media_type, file.id, file.size)


@dataclass(frozen=True)
class StoredMessage:
    id: int
    role: Role
    text: str
    created: datetime
    turn: UUID | None
    receipts: list[Receipt]
    files: list[MessageFile]
    failed: bool
    retried: bool


@dataclass(frozen=True)
class Located:
    """Where a message stands."""

    id: int
    conversation: UUID
    turn: UUID | None
    role: Role
    placed: datetime


async def locate(db: Db, message: int) -> Located:
    row = await db.fetchrow(
        "SELECT id, conversation, turn, role, placed FROM messages WHERE id = $1", message
    )
    if row is None:
        raise NotFoundError(f"There is no message {message}. It may have been deleted already.")
    return Located(*row)


async def of_turn(db: Db, turn: UUID) -> dict[Role, tuple[int, str]]:
    """The id and text of its message and of its reply, as far as they exist."""
    rows = await db.fetch("SELECT role, id, text FROM messages WHERE turn = $1", turn)
    return {role: (id, text) for role, id, text in rows}


async def reply_to(db: Db, turn: UUID) -> str:
    """Empty if it has none."""
    _, text = (await of_turn(db, turn)).get("assistant", (0, ""))
    return text


async def save_reply(db: Db, turn: UUID, text: str, failure: str | None = None) -> int:
    id: int = await db.fetchval(
        """
        INSERT INTO messages (conversation, turn, role, text, created, placed, failure, work)
        SELECT conversation, id, 'assistant', $2, clock_timestamp(), greatest(created, (
            -- A reply that waited for the owner belongs after their answer.
            SELECT max(answered) FROM confirmations
            WHERE turn = $1 AND status IN ('approved', 'declined'))), $3,
            -- It carries the receipts of the experts that it called on.
            (SELECT $1 || array_agg(id) FROM delegations WHERE callers @> ARRAY[$1::uuid]
             HAVING count(*) > 0)
        FROM turns WHERE id = $1
        ON CONFLICT (turn, role) DO UPDATE SET text = excluded.text RETURNING id
        """,
        turn,
        text,
        failure,
    )
    return id


async def attach(db: Db, turn: UUID, file: int, line: str) -> None:
    """To the owner's message, after it was sent."""
    await db.execute(
        """
        WITH changed AS (
            UPDATE messages SET text = $3 || E'\\n' || text WHERE turn = $1 AND role = 'user'
            RETURNING id
        )
        INSERT INTO attachments SELECT id, $2 FROM changed
        """,
        *(turn, file, line),
    )


async def add_own(db: Db, name: str, text: str, work: Sequence[UUID] = ()) -> int:
    """Something that Iriis says unasked. A conversation that was deleted is begun anew."""
    id: int = await db.fetchval(
        """
        WITH conversation AS (
            INSERT INTO conversations (name) VALUES ($1)
            ON CONFLICT (name) DO UPDATE SET turns = conversations.turns RETURNING id
        )
        INSERT INTO messages (conversation, role, text, created, placed, work)
        SELECT id, 'assistant', $2, at, at, $3 FROM conversation, clock_timestamp() at RETURNING id
        """,
        name,
        text,
        work,
    )
    return id


async def unasked(db: Db, name: str, after: datetime) -> list[tuple[datetime, str]]:
    """What Iriis has said of its own accord since then, each with its time."""
    rows = await db.fetch(
        """
        SELECT placed, text FROM messages
        WHERE conversation = (SELECT id FROM conversations WHERE name = $1)
        AND placed > $2 AND work IS NOT NULL AND turn IS NULL ORDER BY placed, id
        """,
        name,
        after,
    )
    return [(row[0], row[1]) for row in rows]


async def add_past(db: Db, name: str, past: Sequence[tuple[Role, str, datetime]]) -> list[int]:
    """Messages that belong to no turn. Ids rise in the order given, which breaks ties of time."""
    if not past:
        return []
    rows = await db.fetch(
        """
        WITH conversation AS (
            INSERT INTO conversations (name) VALUES ($1)
            ON CONFLICT (name) DO UPDATE SET turns = conversations.turns RETURNING id
        )
        INSERT INTO messages (conversation, role, text, created, placed)
        -- A client's fast clock must not place one after the turns that follow.
        SELECT id, role, text, created, least(created, now())
        FROM conversation, unnest($2::text[], $3::text[], $4::timestamptz[])
            WITH ORDINALITY AS given (role, text, created, position)
        ORDER BY position RETURNING id
        """,
        name,
        *zip(*past, strict=True),
    )
    return sorted(row["id"] for row in rows)


async def newest(
    db: Db, name: str, before: tuple[int, int] | None, limit: int
) -> Page[StoredMessage]:
    microseconds, last_id = before or (None, 0)
    rows = await db.fetch(
        f"""
        SELECT id, role, created, turn, failure IS NOT NULL AS failed, {SHOWN_TEXT} AS text,
            {cursor_of("placed", "id")} AS cursor,
            role = 'user' AND (SELECT first_try FROM turns WHERE id = m.turn) IS NOT NULL
                AS retried,
            {RECEIPTS} AS receipts,
            (SELECT json_agg(json_build_array(id, name, media_type, octet_length(content))
                ORDER BY id)
             FROM files WHERE turn = ANY({_WORK})) AS files
        FROM messages m
        WHERE conversation = (SELECT id FROM conversations WHERE name = $1)
        AND (placed, id) < ({time_at("$2")}, $3)
        ORDER BY placed DESC, id DESC {at_most("$4 + 1")}
        """,
        name,
        microseconds,
        last_id,
        limit,
    )
    ids = [id for row in rows for id in files.named_by(row["role"], row["text"])]
    named = {file.id: file for file in await files.among(db, ids)}
    return page(rows, limit, lambda row: _stored_message(row, named))


def _stored_message(row: asyncpg.Record, named: Mapping[int, StoredFile]) -> StoredMessage:
    own = [StoredFile(*each) for each in row["files"] or ()]
    own += [named[id] for id in files.named_by(row["role"], row["text"]) if id in named]
    return StoredMessage(
        id=row["id"],
        role=row["role"],
        text=row["text"],
        created=row["created"],
        turn=row["turn"],
        receipts=read_receipts(row["receipts"]),
        files=list(map(MessageFile.of, dict.fromkeys(own))),
        failed=row["failed"],
        retried=row["retried"],
    )
