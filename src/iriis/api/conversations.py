"""The list of conversations, what each holds, and what it is doing."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Path
from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

from iriis.activities import deletion
from iriis.api.backend import BackendDep
from iriis.api.fields import (
    ActivityCursor,
    Limit,
    MessageText,
    Name,
    NumberId,
    TimeCursor,
    activity_of,
    place_of,
)
from iriis.core.flatten import flatten, title_of
from iriis.core.text import shorten
from iriis.store import confirmations, messages, overviews, search_messages
from iriis.store.confirmations import OpenConfirmation
from iriis.store.messages import Role, StoredMessage
from iriis.store.pages import Page

router = APIRouter(prefix="/api", tags=["conversations"])

_PREVIEW_CHARACTERS = 200
_MOST_IMPORTED = 10_000
_EARLIEST = datetime(1900, 1, 1, tzinfo=UTC)
_CLOCK_ERROR = timedelta(minutes=5)


@dataclass(frozen=True)
class Conversation:
    name: str
    title: str
    preview: str
    updated: datetime
    waiting: bool


@dataclass(frozen=True)
class ConversationState:
    title: str | None
    turn: UUID | None
    turns: list[UUID]
    confirmations: list[OpenConfirmation]
    version: int
    erasures: int
    # The expert that it is stuck to.
    expert: str | None = None


class Renaming(BaseModel):
    title: str = Field(max_length=200)


def _in_the_past(time: datetime) -> datetime:
    if not _EARLIEST <= time <= datetime.now(UTC) + _CLOCK_ERROR:
        raise ValueError("It must lie between 1900 and now. Check its time zone")
    return time


class PastMessage(BaseModel):
    role: Role
    text: MessageText
    created: Annotated[AwareDatetime, AfterValidator(_in_the_past)]


class Import(BaseModel):
    messages: list[PastMessage] = Field(max_length=_MOST_IMPORTED)


@dataclass(frozen=True)
class Imported:
    ids: list[int]


@router.get("/conversations")
async def conversations(
    backend: BackendDep, cursor: ActivityCursor = "", limit: Limit = 50
) -> Page[Conversation]:
    """Latest activity first."""
    found = await overviews.latest(backend.db, activity_of(cursor), limit)
    return Page(await asyncio.to_thread(lambda: list(map(_listed, found.items))), found.next)


@router.get("/conversations/{name:path}/messages")
async def conversation_messages(
    name: str, backend: BackendDep, cursor: TimeCursor = "", limit: Limit = 50
) -> Page[StoredMessage]:
    """Newest first. A conversation that nobody has spoken in is empty."""
    return await messages.newest(backend.db, name, place_of(cursor), limit)


@router.get("/conversations/{name:path}/state")
async def state(name: str, backend: BackendDep) -> ConversationState:
    """Cheap enough to poll. `version` changes with the messages, `erasures` with each deletion."""
    pulse = await overviews.pulse(backend.db, name)
    is_blank = pulse.expert and not (pulse.title or pulse.first)  # It has only been stuck.
    may_ask = pulse.turns or pulse.has_delegated
    return ConversationState(
        title=title_of(pulse.title, pulse.first) if pulse.exists and not is_blank else None,
        turn=pulse.turn,
        turns=pulse.turns,
        confirmations=await confirmations.open_in(backend.db, name) if may_ask else [],
        version=pulse.version,
        erasures=pulse.erasures,
        expert=pulse.expert,
    )


@router.post("/conversations/{name:path}/import")
async def import_messages(
    name: Annotated[Name, Path()], request: Import, backend: BackendDep
) -> Imported:
    """Add messages from elsewhere, all or none. Each is placed by its time, and searchable."""
    past = [(each.role, each.text, each.created) for each in request.messages]
    ids = await messages.add_past(backend.db, name, past)
    if ids and (conversation := await search_messages.conversation_named(backend.db, name)):
        await backend.recall.absorb(conversation, len(ids))
    return Imported(ids)


@router.patch("/conversations/{name:path}")
async def rename_conversation(name: str, request: Renaming, backend: BackendDep) -> Conversation:
    """A blank title goes back to the one made from the first message."""
    title = " ".join(request.title.split()) or None
    return _listed(await overviews.rename(backend.db, name, title))


@router.delete("/conversations/{name:path}", status_code=204)
async def delete_conversation(name: str, backend: BackendDep) -> None:
    """For good. Its open turns are stopped first, and only the ledger's bare entries stay."""
    await deletion.delete_conversation(backend.db, backend.workflows, name)


@router.delete("/messages/{id}", status_code=204)
async def delete_message(id: NumberId, backend: BackendDep) -> None:
    """For good, with the details of its turn's calls. An open turn is stopped first."""
    await deletion.delete_message(backend.db, backend.workflows, id)


def _listed(each: overviews.Overview) -> Conversation:
    preview = shorten(flatten(each.last), _PREVIEW_CHARACTERS)
    title = title_of(each.title, each.first)
    return Conversation(each.name, title, preview, each.updated, each.waiting)
