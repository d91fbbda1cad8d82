"""Files, kept whole in the database and read in ranges."""

import asyncio
import struct
from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from pathlib import Path
from uuid import UUID

from iriis.core.errors import NotFoundError
from iriis.core.handles import LARGEST_UPLOAD as LARGEST_UPLOAD
from iriis.core.handles import attached, marked
from iriis.core.tools import StoredFile
from iriis.store.database import Db
from iriis.store.pages import Page, page

# What a tool may return. The owner may upload more.
LARGEST = 25_000_000

_PART = 1 << 20
_COPY_SECONDS = 300
_FILE = "id, name, media_type, octet_length(content)"


async def add(
    db: Db, name: str, media_type: str, content: bytes, *, action: str, position: int | None = None
) -> StoredFile:
    """A call that is run again gets the file that it had at this `position`."""
    row = await db.fetchrow(
        f"""
        INSERT INTO files (turn, action, name, media_type, content, position)
        SELECT turn, id, $2, $3, $4, $5 FROM (SELECT) one LEFT JOIN actions ON id = $1
        ON CONFLICT (action, position) DO UPDATE SET position = $5 RETURNING {_FILE}
        """,
        action,
        name,
        media_type,
        content,
        position,
    )
    assert row
    return StoredFile(*row)


async def add_own(db: Db, name: str, media_type: str, content: bytes) -> StoredFile:
    """One that no call made. It is kept as an upload is."""
    query = f"INSERT INTO files (name, media_type, content) VALUES ($1, $2, $3) RETURNING {_FILE}"
    row = await db.fetchrow(query, name, media_type, content)
    assert row
    return StoredFile(*row)


async def add_upload(db: Db, name: str, media_type: str, path: Path) -> StoredFile:
    """By COPY, which is the one way to send a value without holding all of it."""
    id: int = await db.fetchval("SELECT nextval(pg_get_serial_sequence('files', 'id'))")
    size = path.stat().st_size
    fields = (struct.pack("!q", id), name.encode(), media_type.encode())

    async def row() -> AsyncIterator[bytes]:
        yield b"PGCOPY\n\xff\r\n\0" + struct.pack("!iih", 0, 0, len(fields) + 1)
        yield b"".join(struct.pack("!i", len(field)) + field for field in fields)
        yield struct.pack("!i", size)
        with path.open("rb") as file:
            while part := await asyncio.to_thread(file.read, _PART):
                yield part
        yield struct.pack("!h", -1)

    columns = ("id", "name", "media_type", "content")
    await db.copy_to_table(
        "files", source=row(), columns=columns, format="binary", timeout=_COPY_SECONDS
    )
    return StoredFile(id, name, media_type, size)


async def find(db: Db, file: int) -> tuple[StoredFile, int]:
    """The file, and its size in bytes."""
    found = await among(db, [file])
    if not found:
        raise NotFoundError(f"There is no file {file}. It may have been deleted with its message.")
    return found[0], found[0].size


async def among(db: Db, ids: Sequence[int]) -> list[StoredFile]:
    """Those that exist, in the order given."""
    if not ids:
        return []
    query = f"SELECT {_FILE} FROM files WHERE id = ANY($1) ORDER BY array_position($1, id)"
    return [StoredFile(*row) for row in await db.fetch(query, ids)]


async def of_turns(db: Db, turns: Sequence[UUID]) -> list[StoredFile]:
    rows = await db.fetch(f"SELECT {_FILE} FROM files WHERE turn = ANY($1) ORDER BY id", turns)
    return [StoredFile(*row) for row in rows]


async def made_by(db: Db, actions: Sequence[str]) -> list[int]:
    query = "SELECT id FROM files WHERE action = ANY($1) ORDER BY id"
    return [row["id"] for row in await db.fetch(query, actions)] if actions else []


def named_by(role: str, text: str) -> list[int]:
    return attached(text) if role == "user" else marked(text)


async def of_message(db: Db, message: int) -> list[StoredFile]:
    """The files that it names, and those that the work behind a reply made."""
    query = "SELECT role, text, coalesce(work, ARRAY[turn]) AS work FROM messages WHERE id = $1"
    if not (row := await db.fetchrow(query, message)):
        return []
    made = await of_turns(db, row["work"]) if row["role"] == "assistant" else []
    return list(dict.fromkeys(made + await among(db, named_by(row["role"], row["text"]))))


async def newest(db: Db, before: int | None, limit: int) -> Page[tuple[StoredFile, datetime]]:
    rows = await db.fetch(
        f"""
        SELECT {_FILE}, created, id AS cursor FROM files
        WHERE $1::bigint IS NULL OR id < $1 ORDER BY id DESC LIMIT $2 + 1
        """,
        before,
        limit,
    )
    return page(rows, limit, lambda row: (StoredFile(*row[:4]), row["created"]))


async def delete(db: Db, file: int) -> None:
    await find(db, file)
    await db.execute(
        """
        WITH gone AS (DELETE FROM files WHERE id = $1 RETURNING turn)
        DELETE FROM events USING gone
        WHERE events.turn = gone.turn AND name = 'screen' AND data->>'url' = '/api/files/' || $1
        """,
        file,
    )


async def read(db: Db, file: int, start: int, length: int) -> bytes:
    part = await db.fetchval(
        "SELECT substring(content FROM $2::int + 1 FOR $3::int) FROM files WHERE id = $1",
        file,
        start,
        length,
    )
    return part or b""


async def copy(db: Db, file: StoredFile, path: Path) -> None:
    with path.open("wb") as target:
        async for part in parts(db, file.id, range(file.size)):
            await asyncio.to_thread(target.write, part)


async def parts(db: Db, file: int, wanted: range) -> AsyncIterator[bytes]:
    """A query for each part, so that a slow reader holds neither memory nor a connection."""
    for start in wanted[::_PART]:
        yield await read(db, file, start, min(_PART, wanted.stop - start))
