"""Every channel, built once for each worker."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

from iriis.channels.channel import Channel
from iriis.channels.desktop import Announcements
from iriis.channels.ntfy import open_ntfy
from iriis.channels.push import Push
from iriis.core.notices import ChannelName
from iriis.core.settings import Settings
from iriis.store.database import Pool
from iriis.store.listener import Listener

Channels = Mapping[ChannelName, Channel]


@asynccontextmanager
async def open_channels(
    settings: Settings, db: Pool, listener: Listener | None = None
) -> AsyncIterator[Channels]:
    channels: dict[ChannelName, Channel] = {"push": Push(settings, db)}
    if listener:
        channels["desktop"] = Announcements(db, listener)
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        if settings.ntfy_url:
            channels["ntfy"] = await enter(open_ntfy(settings.ntfy_url, settings, db))
        if settings.telegram_token:
            from iriis.channels.telegram.channel import open_telegram

            channels["telegram"] = await enter(open_telegram(settings, db))
        yield channels
