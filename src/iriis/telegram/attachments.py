"""Fetches the files of the owner's message from Telegram, and stores them."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from iriis.channels.channel import SendError
from iriis.channels.telegram.bot import LARGEST_DOWNLOAD, Bot, RefusedError
from iriis.channels.telegram.updates import Media
from iriis.core.errors import FileError
from iriis.core.settings import Settings
from iriis.core.text import shorten
from iriis.core.tools import StoredFile
from iriis.files.intake import receive
from iriis.files.scratch import scratch_folder
from iriis.telegram.owner import Owner

# Between tries. Later updates wait meanwhile.
_PAUSES = (0.5, 2)
_LONGEST_WAIT = 10
_TOO_LARGE = (
    "It is over 20 MB, the most that Telegram lets a bot fetch. "
    "Attach it in the app, which takes 200 MB."
)


async def fetch(owner: Owner, offered: Sequence[Media], settings: Settings) -> list[StoredFile]:
    """Those that arrived. None is stored until the owner has been told of the rest."""
    with scratch_folder(settings) as folder:
        arrived, problems = [], []
        for number, media in enumerate(offered):
            path = folder / str(number)
            try:
                await download(owner.bot, media, path)
                arrived.append((path, media.file_name))
            except FileError as error:
                problems.append(f"I could not take “{shorten(media.file_name, 80)}”. {error}")
        if problems:
            outcome = "I am going on with the rest." if arrived else "I have done nothing with it."
            await owner.insist("\n\n".join([*problems, outcome]))
        return [await receive(owner.db, path, name) for path, name in arrived]


async def download(bot: Bot, media: Media, path: Path) -> None:
    if media.file_size > LARGEST_DOWNLOAD:
        raise FileError(_TOO_LARGE)
    for pause in (*_PAUSES, None):
        try:
            if not await bot.download(media.file_id, path):
                raise FileError("It is empty.")
            return
        except SendError as error:
            if isinstance(error, RefusedError) and error.is_about("too big"):
                raise FileError(_TOO_LARGE) from None
            # Even a refusal is tried again: Telegram gives one for "temporarily unavailable".
            if pause is None or error.wait > _LONGEST_WAIT:
                raise FileError(f"{error} Please send it again.") from None
            await asyncio.sleep(max(pause, error.wait + 0.1))
