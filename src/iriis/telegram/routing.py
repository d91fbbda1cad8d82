"""Which conversation a message is for, and whether it can answer the open question there."""

from typing import NamedTuple

from iriis.agent.replies import read_reply
from iriis.channels.telegram.updates import Message
from iriis.store import confirmations, telegram_chat
from iriis.store.confirmations import OpenConfirmation
from iriis.store.database import Db


class Route(NamedTuple):
    conversation: str
    may_answer: bool


async def route(db: Db, message: Message, chosen: str) -> Route:
    chat, id = message.chat.id, message.message_id
    if message.is_second_hand:
        return Route(chosen, False)
    if message.reply_to_message:
        quoted = await telegram_chat.find(db, chat, message.reply_to_message.message_id)
        conversation = (quoted and quoted.conversation) or chosen
        asked = await _open_question(db, conversation)
        return Route(conversation, bool(asked and quoted and quoted.confirmation == asked.id))
    conversation = chosen
    last = await telegram_chat.last_before(db, chat, id)
    if last and not last.by_owner:
        if last.conversation is None:  # A yes to a ring, say, is none to an earlier question.
            return Route(chosen, False)
        if _is_answer(message.text or "", await _open_question(db, last.conversation)):
            conversation = last.conversation
    asked = await _open_question(db, conversation)
    seen = asked is not None and await telegram_chat.shown_before(db, chat, id, asked.id)
    return Route(conversation, seen)


async def _open_question(db: Db, conversation: str) -> OpenConfirmation | None:
    return next(reversed(await confirmations.open_in(db, conversation)), None)


def _is_answer(text: str, asked: OpenConfirmation | None) -> bool:
    if asked:
        return read_reply(text, asked.tool, asked.arguments, None) is not None
    return read_reply(text, "", {}, None) in ("yes", "no")
