"""What a conversation holds, and what it is doing."""

from dataclasses import dataclass
from uuid import UUID

from fastapi import APIRouter

from iriis.api.backend import BackendDep
from iriis.api.fields import Limit, TimeCursor, place_of
from iriis.store import confirmations, conversations, turns
from iriis.store.confirmations import OpenConfirmation
from iriis.store.conversations import StoredMessage
from iriis.store.pages import Page

router = APIRouter(prefix="/api/conversations", tags=["conversations"])


@dataclass(frozen=True)
class ConversationState:
    turn: UUID | None
    confirmations: list[OpenConfirmation]


@router.get("/{name:path}/messages")
async def messages(
    name: str, backend: BackendDep, cursor: TimeCursor = "", limit: Limit = 50
) -> Page[StoredMessage]:
    """Newest first. A conversation that nobody has spoken in is empty."""
    return await conversations.messages(backend.db, name, place_of(cursor), limit)


@router.get("/{name:path}/state")
async def state(name: str, backend: BackendDep) -> ConversationState:
    """The turn under way and the open questions, for a client that has just opened."""
    conversation = await conversations.find(backend.db, name)
    turn = await turns.current(backend.db, conversation) if conversation else None
    return ConversationState(turn, await confirmations.open_in(backend.db, name))
