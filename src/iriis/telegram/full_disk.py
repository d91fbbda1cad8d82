"""Tells the owner why no answer comes while the disk is full. It needs no database to do so."""

from contextlib import suppress

from iriis.channels.channel import SendError
from iriis.channels.telegram.bot import Bot
from iriis.channels.telegram.parts import split_plain

_KEPT = "Your message is kept, and is answered once there is room."
_HELD = "Telegram holds your message for a day, and it is answered once there is room."


class FullDisk:
    def __init__(self, bot: Bot) -> None:
        # The owner's, as last read. None unless this worker was the last to poll.
        self.chat: int | None = None
        self._bot = bot
        self._owes_reply = self._told_of_reply = False
        self._told_of_update: int | None = None

    def note(self, *, owes_reply: bool) -> None:
        """Whether a reply to the chat is being worked on."""
        self._owes_reply = owes_reply
        self._told_of_reply &= owes_reply

    async def excuse_reply(self, full: str) -> None:
        if self._owes_reply and not self._told_of_reply:
            self._told_of_reply = await self._say(f"{full} {_KEPT}")

    async def excuse_updates(self, full: str) -> None:
        """Once for each new message. None is acknowledged, so all come again."""
        with suppress(SendError):
            updates = await self._bot.updates(None, 0) if self.chat else []
            waiting = [
                each.update_id
                for each in updates
                if (sent := each.message or each.callback_query)
                and sent.sender
                and sent.sender.id == self.chat
            ]
            is_new = waiting and waiting[-1] != self._told_of_update
            if is_new and await self._say(f"{full} {_HELD}"):
                self._told_of_update = waiting[-1]

    async def _say(self, text: str) -> bool:
        with suppress(SendError):
            if self.chat:
                await self._bot.send(self.chat, split_plain(text)[0])
                return True
        return False
