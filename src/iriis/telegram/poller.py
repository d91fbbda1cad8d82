"""Fetches the bot's updates, in one worker at a time."""

import asyncio
import logging
from contextlib import suppress

from iriis.activities.services import Services
from iriis.channels.channel import SendError
from iriis.channels.telegram.bot import Bot, open_bot
from iriis.core.disk import lack_of_room
from iriis.core.tasks import alongside, unless, wait_at_most
from iriis.store import telegram, telegram_chat
from iriis.store.database import CONNECTION_ERRORS, Connection
from iriis.store.errors import log_unexpected
from iriis.store.outages import full_disk
from iriis.telegram.albums import grouped, with_whole_albums
from iriis.telegram.chat import Chat
from iriis.telegram.commands import COMMANDS
from iriis.telegram.full_disk import FullDisk
from iriis.voice.hearing import Hearing

log = logging.getLogger(__name__)

_POLL_SECONDS = 25
_LONGEST_PAUSE = 30
_FAILURES_BEFORE_WARNING = 3
# Telegram shows it for five.
_TYPING_SECONDS = 4
_PAUSE_IF_FULL = 3


async def keep_polling(services: Services, hearing: Hearing | None = None) -> None:
    """Runs until cancelled. While another worker holds the lock, this one stands by."""
    async with open_bot(services.settings) as bot:
        excuses = FullDisk(bot)
        while True:
            try:
                async with telegram.poller_lock(services.db) as lock:
                    excuses.chat = (await telegram.state(lock)).chat if lock else None
                    if lock:
                        await unless(_beat(lock), _Poller(services, bot, hearing, excuses).run())
            except CONNECTION_ERRORS as error:
                if full := full_disk(error, services.settings.home):
                    await excuses.excuse_reply(full)
                    await excuses.excuse_updates(full)
                    await asyncio.sleep(_PAUSE_IF_FULL)
            except Exception as error:
                log_unexpected(log, "Polling Telegram", error)
                await asyncio.sleep(_LONGEST_PAUSE)
            await asyncio.sleep(1)


async def _beat(lock: Connection) -> None:
    """Raises once the connection is lost, and the lock with it."""
    while True:
        await telegram.beat(lock)
        await asyncio.sleep(telegram.BEAT_SECONDS)


class _Poller:
    def __init__(
        self, services: Services, bot: Bot, hearing: Hearing | None, excuses: FullDisk
    ) -> None:
        self._db, self._home, self._excuses = services.db, services.settings.home, excuses
        self._bot = bot
        self._chat = Chat(services.db, services.workflows, bot, services.settings, hearing)
        self._heard = asyncio.Event()
        self._failures = 0
        self._has_menu = False

    async def run(self) -> None:
        async with alongside(self._keep_typing()):
            while True:
                try:
                    await self._poll()
                except SendError as error:
                    await self._failed(error)

    async def _poll(self) -> None:
        me = await self._bot.me()
        await telegram.meet(self._db, me.id, me.username)
        if not self._has_menu:
            with suppress(SendError):  # It is only a convenience.
                await self._bot.set_commands(COMMANDS)
                self._has_menu = True
        # The first request does not wait, so that the end of an outage shows at once.
        offset, seconds = None, 0
        while True:
            updates = await self._bot.updates(offset, seconds)
            await telegram.set_problem(self._db, None)
            chat = self._excuses.chat = (await telegram.state(self._db)).chat
            updates = await with_whole_albums(self._bot, updates, chat)
            for group in grouped(updates, chat):
                await self._chat.take(*group)
                self._heard.set()
            if seconds or updates:  # A rival poller shows only in a request that waits.
                self._failures = 0
            # Only now are they committed. An old offset is dropped, as ids can start anew lower.
            offset, seconds = (updates[-1].update_id + 1 if updates else None), _POLL_SECONDS

    async def _failed(self, error: SendError) -> None:
        self._failures += 1
        await telegram.set_problem(self._db, str(error))
        if self._failures == _FAILURES_BEFORE_WARNING:
            log.warning("Messages from Telegram are not arriving. %s", error)
        pause = min(2 ** min(self._failures, 10) / 4, _LONGEST_PAUSE)
        await asyncio.sleep(max(pause, error.wait))

    async def _keep_typing(self) -> None:
        is_quiet = False
        while True:
            with suppress(SendError, *CONNECTION_ERRORS):
                chat = await telegram_chat.typing_in(self._db)
                self._excuses.note(owes_reply=bool(chat))
                if chat:
                    await self._bot.show_typing(chat)
            # Postgres may go on in the room that its files have, while Temporal has stopped.
            if full := is_quiet and lack_of_room(self._home):
                await self._excuses.excuse_reply(full)
            is_quiet = not await wait_at_most(self._heard, _TYPING_SECONDS)
