"""A stored file as a message: a photo, else a document, else a note that says where it is."""

import asyncio
from tempfile import TemporaryFile
from typing import IO

from iriis.channels.telegram.bot import Bot, RefusedError
from iriis.channels.telegram.parts import Part
from iriis.core.tools import StoredFile
from iriis.store import files
from iriis.store.database import Db

_PHOTO_TYPES = ("image/jpeg", "image/png", "image/webp")
_LARGEST_PHOTO = 10_000_000
_LARGEST_DOCUMENT = 50_000_000


async def send_file(db: Db, bot: Bot, chat: int, file: StoredFile) -> int | None:
    """The message's id, or None if the owner has deleted the file meanwhile."""
    if file.size > _LARGEST_DOCUMENT:
        cause = "It is over 50 MB, the most that Telegram lets a bot send."
    else:
        with TemporaryFile() as content:
            if not await _copy(db, file, content):
                return None
            try:
                return await _upload(bot, chat, file, content)
            except RefusedError as error:
                if not error.is_about_request:
                    raise
                cause = str(error)
    note = f"I could not send “{file.name}” here. {cause} It is in the app, in this conversation."
    return await bot.send(chat, Part(note))


async def _copy(db: Db, file: StoredFile, target: IO[bytes]) -> bool:
    async for part in files.parts(db, file.id, range(file.size)):
        await asyncio.to_thread(target.write, part)
    target.flush()
    return target.tell() == file.size


async def _upload(bot: Bot, chat: int, file: StoredFile, content: IO[bytes]) -> int:
    if file.media_type in _PHOTO_TYPES and file.size <= _LARGEST_PHOTO:
        try:
            return await bot.upload(chat, "photo", file.name, content)
        except RefusedError as error:  # Telegram is the judge of a photo's shape.
            if not error.is_about_request:
                raise
    return await bot.upload(chat, "document", file.name, content)
