"""An album comes as one update for each file, with nothing to mark the last."""

import asyncio
from collections.abc import Sequence

from iriis.channels.telegram.bot import Bot
from iriis.channels.telegram.updates import Update

_QUIET_SECONDS = 1
# The most updates that Telegram gives at once.
_FULL = 100


async def with_whole_albums(bot: Bot, updates: list[Update], chat: int | None) -> list[Update]:
    """Asks again, acknowledging none of them, until the chat's albums have stopped growing."""
    known = 0
    while len(parts := [each for each in updates if _album(each, chat)]) > known:
        if len(updates) >= _FULL:  # The last album may go on, so it waits for the next batch.
            albums = [_album(each, chat) for each in updates]
            return updates[: albums.index(_album(parts[-1], chat))] or updates
        known = len(parts)
        await asyncio.sleep(_QUIET_SECONDS)
        updates = await bot.updates(updates[0].update_id, 0)
    return updates


def grouped(updates: Sequence[Update], chat: int | None) -> list[list[Update]]:
    """Each album together, where it began, and every other update alone."""
    groups: dict[str | int, list[Update]] = {}
    for update in updates:
        groups.setdefault(_album(update, chat) or update.update_id, []).append(update)
    return list(groups.values())


def _album(update: Update, chat: int | None) -> str | None:
    message = update.message
    return message.media_group_id if message and message.chat.id == chat else None
