"""What one update does. Anyone but the owner can only offer the pairing code."""

import logging
from contextlib import suppress

from iriis.activities import intake
from iriis.agent.results import wrap
from iriis.channels.telegram.bot import Bot
from iriis.channels.telegram.updates import Chat as Place
from iriis.channels.telegram.updates import Message, Update, User
from iriis.core.errors import ConflictError, NotFoundError
from iriis.core.turns import turn_id
from iriis.core.workflows import Workflows
from iriis.store import telegram, telegram_chat, turns
from iriis.store.database import CONNECTION_ERRORS, Pool
from iriis.store.errors import log_unexpected
from iriis.store.telegram import State
from iriis.store.telegram_chat import Noted
from iriis.telegram.commands import HELP, read_command, run_command
from iriis.telegram.owner import Owner
from iriis.telegram.presses import take_press
from iriis.telegram.routing import route

log = logging.getLogger(__name__)

_ONLY_TEXT = (
    "I can only read text here for now, not files, pictures or voice messages, so I have done "
    "nothing with that one. Please type it."
)
_FORWARDED = "I am forwarding this message, which someone else wrote:"


class Chat:
    def __init__(self, db: Pool, workflows: Workflows, bot: Bot) -> None:
        self._db = db
        self._workflows = workflows
        self._bot = bot

    async def take(self, update: Update) -> None:
        """Once it returns, the update may be acknowledged. After a crash it is safe to repeat."""
        if await telegram_chat.was_handled(self._db, update.update_id):
            return
        state = await telegram.state(self._db)
        message, press = update.message, update.callback_query
        if press and press.message:
            sender = _in_private(press.sender, press.message.chat)
        else:
            sender = _in_private(message.sender, message.chat) if message else None
        if not sender:
            return
        owner = Owner(self._db, self._workflows, self._bot, sender.id)
        if sender.id == state.chat:
            await self._from_owner(owner, state, update)
        elif message and await self._pair(message, sender):
            await owner.say(f"Paired. {HELP}")
        else:
            return
        await telegram_chat.set_handled(self._db, update.update_id)

    async def _pair(self, message: Message, sender: User) -> bool:
        guess = (message.text or "").removeprefix("/start")
        return await telegram.pair(self._db, guess, sender.id, sender.name)

    async def _from_owner(self, owner: Owner, state: State, update: Update) -> None:
        try:
            if update.callback_query:
                await take_press(owner, update.callback_query)
            elif update.message and not update.message.is_housekeeping:
                await self._message(owner, state, update.update_id, update.message)
        except CONNECTION_ERRORS:
            raise
        except Exception as error:  # Tried for ever, it would hold up all that follow.
            id = log_unexpected(log, "Taking a message from Telegram", error)
            await owner.say(f"Something went wrong inside Iriis (error {id}). Please try again.")

    async def _message(self, owner: Owner, state: State, update: int, message: Message) -> None:
        text, conversation = message.text, None
        if not (text and text.strip()):
            await owner.say(_ONLY_TEXT)
            return
        if not message.is_second_hand and (command := read_command(text)):
            await run_command(owner, state.conversation, *command)
        else:
            conversation, may_answer = await route(self._db, message, state.conversation)
            if message.is_second_hand:
                text = f"{_FORWARDED}\n{wrap(text)}"
            turn = turn_id(f"telegram:{state.bot}:{update}:{message.date}")
            # It was taken before a crash, and since then deleted or routed otherwise.
            with suppress(ConflictError, NotFoundError):
                if not may_answer:
                    # Once stored, it is taken as sent again, and such a message answers nothing.
                    await turns.enqueue(self._db, turn, conversation, text, channel="telegram")
                await intake.accept(self._db, self._workflows, turn, conversation, text, "telegram")
        noted = Noted(True, conversation, None)
        await telegram_chat.note(self._db, owner.chat, message.message_id, noted)


def _in_private(sender: User | None, place: Place) -> User | None:
    is_private = sender and not sender.is_bot and place.type == "private" and place.id == sender.id
    return sender if is_private else None
