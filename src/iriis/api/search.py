"""Search over everything that was ever said."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query

from iriis.api.backend import BackendDep
from iriis.api.fields import LONGEST_MESSAGE, Limit, NumberCursor, number_of, page_of
from iriis.memory.recall import MessageMatch
from iriis.store import owner, search_messages
from iriis.store.pages import Page

router = APIRouter(prefix="/api", tags=["search"])


@router.get("/search")
async def search(
    backend: BackendDep,
    q: Annotated[str, Query(max_length=LONGEST_MESSAGE)],
    conversation: str = "",
    cursor: NumberCursor = "",
    limit: Limit = 12,
) -> Page[MessageMatch]:
    """Best first, as the agent's own search ranks them. With no conversation, it searches all."""
    within = None
    if conversation:
        within = await search_messages.conversation_named(backend.db, conversation)
        if within is None:
            return Page([])
    now = datetime.now(await owner.timezone(backend.db, backend.settings))
    wanted = (number_of(cursor) or 0) + limit + 1  # The one more shows whether a page follows.
    return page_of((await backend.recall.messages(q, wanted, now, within)).matches, cursor, limit)
