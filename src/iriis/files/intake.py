"""Takes in a file from the owner, on any channel."""

import asyncio
from pathlib import Path

from iriis.core.errors import IriisError
from iriis.core.files import plain_name
from iriis.core.tools import StoredFile
from iriis.files.kinds import media_type_of
from iriis.store import files
from iriis.store.database import Db


async def receive(db: Db, path: Path, name: str) -> StoredFile:
    name, size = plain_name(name), path.stat().st_size
    if not size:
        raise IriisError(f"{name} is empty. Check that it was saved or downloaded whole.")
    if size > files.LARGEST_UPLOAD:
        most = files.LARGEST_UPLOAD // 10**6
        raise IriisError(f"{name} is over {most} MB. Send a smaller copy, or a part of it.")
    media_type = await asyncio.to_thread(media_type_of, path, name)
    return await files.add_upload(db, name, media_type, path)
