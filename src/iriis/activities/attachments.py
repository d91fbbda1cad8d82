"""Gets a turn's files ready before its model is asked."""

import asyncio
from collections.abc import Awaitable, Callable

from iriis.agent.attachments import Attachments
from iriis.core.handles import MOST_ATTACHMENTS, attached, mentioned, without_handles
from iriis.core.tools import StoredFile
from iriis.core.turns import History, TurnState
from iriis.files.reading import PATIENCE_SECONDS, Readings
from iriis.files.views import View
from iriis.store import files
from iriis.store.database import Db

_QUIET_SECONDS = 0.3
# An earlier step has done the waiting, so this is only for the database.
_LATER_PATIENCE_SECONDS = 3


async def read_attachments(
    db: Db, readings: Readings, state: TurnState, tell: Callable[[str], Awaitable[None]]
) -> Attachments:
    if not (ids := attached(state.turn.request)):
        return Attachments()
    wanted, question = ids[:MOST_ATTACHMENTS], without_handles(state.turn.request)
    found = await files.among(db, wanted)
    patience = _LATER_PATIENCE_SECONDS if state.steps else PATIENCE_SECONDS

    async def view(file: StoredFile) -> View:
        reading = await readings.of(file, _QUIET_SECONDS)
        if readings.is_under_way(file.id):
            await tell(f"Reading {file.name}")
            reading = await readings.of(file, patience)
        return await View.of(file, reading, question)

    views = await asyncio.gather(*map(view, found))
    missing = [id for id in wanted if all(file.id != id for file in found)]
    return Attachments(tuple(views), tuple(missing), ids != wanted)


async def files_in_view(db: Db, state: TurnState, history: History) -> list[StoredFile]:
    """Those that the model has been told of, and that still exist."""
    texts = [state.turn.text, history.summary]
    for calls in (state.actions, state.tried, *(each.actions for each in history.exchanges)):
        texts += [call.result for call in calls]
    texts += [text for each in history.exchanges for text in (each.asked, each.reply)]
    return await files.among(db, mentioned("\n".join(text for text in texts if "file" in text)))
