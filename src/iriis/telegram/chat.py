"""What one update does. Anyone but the owner can only offer the pairing code."""

import errno
import logging
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from uuid import UUID

from iriis.activities import intake
from iriis.agent.results import wrap
from iriis.channels.telegram.bot import Bot
from iriis.channels.telegram.updates import Chat as Place
from iriis.channels.telegram.updates import Message, Update, User
from iriis.core.disk import lack_of_room
from iriis.core.errors import ConflictError, NotFoundError
from iriis.core.handles import attachment_line
from iriis.core.settings import Settings, load_settings
from iriis.core.turns import turn_id
from iriis.core.watching import LiveSettings
from iriis.core.workflows import Workflows
from iriis.store import telegram, telegram_chat, turns
from iriis.store.database import CONNECTION_ERRORS, Pool
from iriis.store.errors import log_unexpected
from iriis.store.telegram import State
from iriis.store.telegram_chat import Noted
from iriis.telegram.attachments import fetch
from iriis.telegram.commands import HELP, read_command, run_command
from iriis.telegram.owner import Owner, UnheardError
from iriis.telegram.presses import take_press
from iriis.telegram.routing import route
from iriis.telegram.voice_notes import dictated, is_dictated
from iriis.voice.hearing import Hearing

log = logging.getLogger(__name__)

_UNREADABLE = (
    "I can only read text, files, pictures, sound and video here, so I have done nothing with "
    "that one."
)
_FORWARDED = "I am forwarding this message, which someone else wrote:"
_FORWARDED_FILES = "I am forwarding this from someone else."
_INCOMPLETE = "(Not all of the files that I sent have reached you.)"


class Chat:
    def __init__(
        self,
        db: Pool,
        workflows: Workflows,
        bot: Bot,
        settings: Settings | None = None,
        hearing: Hearing | None = None,
    ) -> None:
        self._settings = settings or load_settings()
        self._hearing = hearing
        self._db = db
        self._workflows = workflows
        self._bot = bot

    async def take(self, update: Update, *album: Update) -> None:
        """Once it returns, the updates may be acknowledged. After a crash it is safe to repeat."""
        updates = [
            each
            for each in (update, *album)
            if not await telegram_chat.was_handled(self._db, each.update_id)
        ]
        if not updates:
            return
        state = await telegram.state(self._db)
        message, press = updates[0].message, updates[0].callback_query
        if press and press.message:
            sender = _in_private(press.sender, press.message.chat)
        else:
            sender = _in_private(message.sender, message.chat) if message else None
        if not sender:
            return
        owner = Owner(self._db, self._workflows, self._bot, sender.id)
        if sender.id == state.chat:
            await self._from_owner(owner, state, updates)
        elif message and await self._pair(message, sender):
            await owner.say(f"Paired. {HELP}")
        else:
            return
        await telegram_chat.set_handled(self._db, *(each.update_id for each in updates))

    async def _pair(self, message: Message, sender: User) -> bool:
        guess = (message.text or "").removeprefix("/start")
        return await telegram.pair(self._db, guess, sender.id, sender.name)

    async def _from_owner(self, owner: Owner, state: State, updates: Sequence[Update]) -> None:
        update, messages = updates[0], [each.message for each in updates if each.message]
        try:
            if update.callback_query:
                await take_press(owner, update.callback_query)
            elif update.message and not update.message.is_housekeeping:
                await self._message(owner, state, update.update_id, messages)
        except (UnheardError, *CONNECTION_ERRORS):
            raise
        except Exception as error:  # Tried for ever, it would hold up all that follow.
            id = log_unexpected(log, "Taking a message from Telegram", error)
            await owner.say(f"Something went wrong inside Iriis (error {id}). Please try again.")

    async def _message(
        self, owner: Owner, state: State, update: int, messages: Sequence[Message]
    ) -> None:
        """`messages` is one, or those of an album."""
        first, conversation = messages[0], None
        typed = first.text or ""
        if not (typed.strip() or first.media):
            await owner.say(_UNREADABLE)
            return
        if not first.is_second_hand and (command := read_command(typed)):
            await run_command(owner, state.conversation, *command)
        else:
            conversation, may_answer = await route(self._db, first, state.conversation)
            turn = turn_id(f"telegram:{state.bot}:{update}:{first.date}")
            if first.media and await telegram_chat.was_taken(self._db, turn):
                # Its files or its words came before a crash.
                self._workflows.wake_soon("turn", turn)
            elif first.media and lack_of_room(self._settings.home):
                raise OSError(errno.ENOSPC, "No room for its files")  # It is left to come again.
            elif text := await self._text(owner, messages):
                await self._accept(turn, conversation, text, may_answer and not first.media)
        for each in messages:
            noted = Noted(True, conversation, None)
            await telegram_chat.note(self._db, owner.chat, each.message_id, noted)

    async def _text(self, owner: Owner, messages: Sequence[Message]) -> str | None:
        if not is_dictated(messages[0]):
            return await _text_of(owner, messages, self._settings)
        shared = self._hearing and nullcontext(self._hearing)
        async with shared or Hearing(LiveSettings(self._settings)) as hearing:
            return await dictated(owner, messages[0], self._settings, hearing)

    async def _accept(self, turn: UUID, conversation: str, text: str, may_answer: bool) -> None:
        # It was taken before a crash, and since then deleted or routed otherwise.
        with suppress(ConflictError, NotFoundError):
            if not may_answer:
                # Once stored, it is taken as sent again, and such a message answers nothing.
                await turns.enqueue(self._db, turn, conversation, text, channel="telegram")
            await intake.accept(self._db, self._workflows, turn, conversation, text, "telegram")


async def _text_of(owner: Owner, messages: Sequence[Message], settings: Settings) -> str | None:
    """A line for each file, and then the words. None if it had files and none of them arrived."""
    words = "\n".join(filter(None, (each.text or each.caption for each in messages)))
    if any(each.is_second_hand for each in messages):
        words = f"{_FORWARDED}\n{wrap(words)}" if words else _FORWARDED_FILES
    offered = [media for each in messages if (media := each.media)]
    if not offered:
        return words
    stored = await fetch(owner, offered, settings)
    gap = _INCOMPLETE if len(stored) < len(offered) else ""
    return "\n".join(filter(None, [*map(attachment_line, stored), gap, words])) if stored else None


def _in_private(sender: User | None, place: Place) -> User | None:
    is_private = sender and not sender.is_bot and place.type == "private" and place.id == sender.id
    return sender if is_private else None
