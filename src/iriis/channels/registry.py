"""Every channel, built once for each worker."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

from iriis.channels.channel import Channel
from iriis.core.notices import ChannelName
from iriis.core.settings import Settings
from iriis.store.database import Pool

Channels = Mapping[ChannelName, Channel]


@asynccontextmanager
async def open_channels(settings: Settings, db: Pool) -> AsyncIterator[Channels]:
    channels: dict[ChannelName, Channel] = {}
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        if settings.telegram_token:
            from iriis.channels.telegram.channel import open_telegram

            channels["telegram"] = await enter(open_telegram(settings, db))
        yield channels
