"""Sends notices to the paired chat."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from iriis.channels.channel import SendError, Sending
from iriis.channels.telegram.bot import Bot, open_bot
from iriis.channels.telegram.buttons import keyboard_of
from iriis.channels.telegram.layout import parts_of
from iriis.channels.telegram.uploads import send_file
from iriis.core.notices import Notice
from iriis.core.settings import Settings
from iriis.store import telegram, telegram_chat
from iriis.store.database import CONNECTION_ERRORS, Pool
from iriis.store.telegram_chat import Noted

_FILE = "file:"


class Telegram:
    """A part of the text is noted as the id of its message, and then each file by its own id."""

    def __init__(self, settings: Settings, db: Pool, bot: Bot) -> None:
        self._public_url = settings.public_url
        self._db = db
        self._bot = bot
        # Keeps one notice's parts together. A ring does not wait for it.
        self._one_at_a_time = asyncio.Lock()

    async def targets(self, notice: Notice) -> list[str]:
        chat = (await telegram.state(self._db)).chat
        return [str(chat)] if chat else []

    async def send(self, sending: Sending) -> None:
        async with nullcontext() if sending.notice.kind == "ring" else self._one_at_a_time:
            await self._send(sending)

    async def withdraw(self, sending: Sending) -> None:
        for message in sending.parts[-1:]:
            await self._bot.remove_buttons(int(sending.target), int(message))

    async def _send(self, sending: Sending) -> None:
        notice, link = sending.notice, self._link(sending.notice)
        chat, parts = int(sending.target), parts_of(notice, link)
        said = sum(not each.startswith(_FILE) for each in sending.parts)
        # By id and not by place, since one may be deleted between two tries.
        files = [each for each in notice.files if f"{_FILE}{each.id}" not in sending.parts]
        arrived = len(sending.parts)
        total = arrived + len(parts[said:]) + len(files)
        try:
            for index in range(said, len(parts)):
                is_last = index == len(parts) - 1
                keyboard = keyboard_of(notice, link) if is_last else ()
                await self._check_paired(sending)
                message = await self._bot.send(chat, parts[index], keyboard)
                # A question counts as shown only once all of it is.
                noted = Noted(False, notice.conversation, notice.confirmation if is_last else None)
                await self._note(sending, message, noted, str(message))
                arrived += 1
            for file in files:
                await self._check_paired(sending)
                if sent := await send_file(self._db, self._bot, chat, file):
                    noted = Noted(False, notice.conversation, None)
                    await self._note(sending, sent, noted, f"{_FILE}{file.id}")
                    arrived += 1
        except SendError as error:
            so_far = f"Only {arrived} of {total} parts arrived. " if arrived else ""
            raise SendError(
                f"{so_far}{error}", permanent=error.permanent, wait=error.wait
            ) from None

    async def _check_paired(self, sending: Sending) -> None:
        if sending.target not in await self.targets(sending.notice):
            raise SendError("That Telegram chat is no longer paired.", permanent=True)

    async def _note(self, sending: Sending, message: int, noted: Noted, part: str) -> None:
        while True:
            try:
                await telegram_chat.note(self._db, int(sending.target), message, noted)
                return await sending.note_part(part)
            except CONNECTION_ERRORS:  # Letting go now would send it again.
                await asyncio.sleep(0.2)

    def _link(self, notice: Notice) -> str | None:
        if self._public_url and notice.call and notice.kind in ("ring", "missed"):
            return f"{self._public_url}/#/call/{notice.call}"
        return None


@asynccontextmanager
async def open_telegram(settings: Settings, db: Pool) -> AsyncIterator[Telegram]:
    async with open_bot(settings) as bot:
        yield Telegram(settings, db, bot)
