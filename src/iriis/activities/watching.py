"""Following a turn as its owner, who then needs no notification of its end."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from uuid import UUID

import anyio

from iriis.core.events import LAST_EVENTS
from iriis.store import events, turns
from iriis.store.database import CONNECTION_ERRORS, Pool
from iriis.store.listener import Listener

_WATCH_SECONDS = 1


async def watched(
    db: Pool, listener: Listener, turn: UUID, after: int, *, is_new: bool, home: Path | None = None
) -> AsyncIterator[events.StoredEvent]:
    """A turn that ends while nobody streams it is pushed to the owner."""

    async def keep_watching() -> None:
        pause = _WATCH_SECONDS if is_new else 0  # A new turn starts out as watched.
        while True:
            await asyncio.sleep(pause)
            with suppress(*CONNECTION_ERRORS):
                await turns.watch(db, turn, 3 * _WATCH_SECONDS)
            pause = _WATCH_SECONDS

    watching, is_over = asyncio.create_task(keep_watching()), False
    try:
        async for event in events.follow(db, listener, turn, after, home):
            is_over = event.name in LAST_EVENTS
            yield event
    finally:
        watching.cancel()
        if not is_over:
            with anyio.move_on_after(1, shield=True), suppress(*CONNECTION_ERRORS):
                await turns.watch(db, turn, 0)
