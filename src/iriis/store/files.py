"""Files, kept whole in the database and read in ranges."""

from iriis.core.errors import NotFoundError
from iriis.core.tools import StoredFile
from iriis.store.database import Db

LARGEST = 25_000_000


async def add(db: Db, name: str, media_type: str, content: bytes, *, action: str) -> StoredFile:
    file = await db.fetchval(
        """
        INSERT INTO files (turn, action, name, media_type, content)
        SELECT turn, id, $2, $3, $4 FROM (SELECT) one LEFT JOIN actions ON id = $1 RETURNING id
        """,
        action,
        name,
        media_type,
        content,
    )
    return StoredFile(file, name, media_type)


async def find(db: Db, file: int) -> tuple[StoredFile, int]:
    """The file, and its size in bytes."""
    row = await db.fetchrow(
        "SELECT name, media_type, octet_length(content) AS size FROM files WHERE id = $1", file
    )
    if row is None:
        raise NotFoundError(f"There is no file {file}. It may have been deleted with its message.")
    return StoredFile(file, row["name"], row["media_type"]), row["size"]


async def read(db: Db, file: int, start: int, length: int) -> bytes:
    part = await db.fetchval(
        "SELECT substring(content FROM $2::int + 1 FOR $3::int) FROM files WHERE id = $1",
        file,
        start,
        length,
    )
    return part or b""
