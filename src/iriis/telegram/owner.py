"""The owner's chat, as a command or a button is given it."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from iriis.channels.channel import SendError
from iriis.channels.telegram.bot import Bot
from iriis.channels.telegram.buttons import Keyboard
from iriis.channels.telegram.parts import Part, split_plain
from iriis.core.workflows import Workflows
from iriis.store.database import Pool

log = logging.getLogger(__name__)

# Later updates wait meanwhile.
_LONGEST_WAIT = 5


class UnheardError(SendError):
    """The owner has yet to be told what became of their message."""


@dataclass(frozen=True)
class Owner:
    db: Pool
    workflows: Workflows
    bot: Bot
    chat: int

    async def say(self, text: str, keyboard: Keyboard = ()) -> None:
        await self.show(split_plain(text), keyboard)

    async def show(self, parts: Sequence[Part], keyboard: Keyboard = ()) -> None:
        """Not by the outbox: the answer to a command is no use later, and can be asked again."""
        try:
            for part in parts:
                await self._send(part, keyboard)
        except SendError as error:
            log.warning("An answer could not be sent by telegram. %s", error)

    async def insist(self, text: str) -> None:
        """Raises if it may get through later, so that the update is left to come again."""
        try:
            for part in split_plain(text):
                await self._send(part, ())
        except SendError as error:
            if not error.permanent:
                raise UnheardError(str(error), wait=error.wait) from None
            log.warning("An answer could not be sent by telegram. %s", error)

    async def _send(self, part: Part, keyboard: Keyboard) -> None:
        try:
            await self.bot.send(self.chat, part, keyboard)
        except SendError as error:
            if not 0 < error.wait <= _LONGEST_WAIT:
                raise
            await asyncio.sleep(error.wait + 0.1)
            await self.bot.send(self.chat, part, keyboard)
