"""Starting, following and stopping turns."""

from collections.abc import AsyncIterator
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Header
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field

from iriis.activities import intake
from iriis.activities.watching import watched
from iriis.api.backend import Backend, BackendDep
from iriis.api.fields import MessageText, Name
from iriis.api.speech import with_audio
from iriis.core.handles import without_handles
from iriis.core.turns import DEFAULT_CONVERSATION, turn_id
from iriis.store import confirmations, events, turns

router = APIRouter(prefix="/api", tags=["turns"])


class ChatRequest(BaseModel):
    text: MessageText
    conversation: Name | None = None
    id: Name | None = None
    seen: list[UUID] | None = Field(
        None, description="The questions on show when it was written. It answers no other."
    )
    speak: bool = Field(False, description="Follow each sentence with an `audio` event.")


class RetryRequest(BaseModel):
    id: Name | None = None


class Interruption(BaseModel):
    heard: int | None = Field(None, ge=0, le=1_000_000)


class Stopped(BaseModel):
    turn: UUID


LastEventId = Annotated[str, Header(pattern=r"^[0-9]{0,9}$")]
Events = AsyncIterator[events.StoredEvent]

# Whatever can be refused is in a dependency: a stream's status goes out before its body runs.


async def _accepted(
    request: ChatRequest, backend: BackendDep, last_event_id: LastEventId = ""
) -> Events:
    turn, conversation = turn_id(request.id), request.conversation or DEFAULT_CONVERSATION
    backend.recall.expect(without_handles(request.text))
    may_answer = True
    if request.seen is not None:
        latest = (await confirmations.open_in(backend.db, conversation))[-1:]
        may_answer = any(asked.id in request.seen for asked in latest)
    await intake.accept(
        backend.db, backend.workflows, turn, conversation, request.text, may_answer=may_answer
    )
    return _watched(backend, turn, last_event_id, is_new=True, speak=request.speak)


async def _retried(
    id: str,
    backend: BackendDep,
    request: RetryRequest | None = None,
    last_event_id: LastEventId = "",
) -> Events:
    turn = turn_id(request.id if request else None)
    await intake.retry(backend.db, backend.workflows, turn_id(id), turn)
    return _watched(backend, turn, last_event_id, is_new=True)


async def _found(
    id: str, backend: BackendDep, last_event_id: LastEventId = "", speak: bool = False
) -> Events:
    if not await turns.was_deleted(backend.db, turn_id(id)):  # Its stream still has an end.
        await turns.conversation_name(backend.db, turn_id(id))
    return _watched(backend, turn_id(id), last_event_id, is_new=False, speak=speak)


def _watched(
    backend: Backend, turn: UUID, last_event_id: str, *, is_new: bool, speak: bool = False
) -> Events:
    after = int(last_event_id or 0)
    home = backend.settings.home
    stream = watched(backend.db, backend.listener, turn, after, is_new=is_new, home=home)
    return with_audio(stream, backend, turn, after) if speak else stream


async def _with_room(backend: BackendDep) -> AsyncIterator[None]:
    with backend.perception.making_room():
        yield


@router.post("/chat", response_class=EventSourceResponse, dependencies=[Depends(_with_room)])
async def chat(stream: Annotated[Events, Depends(_accepted)]) -> AsyncIterator[ServerSentEvent]:
    """The message is committed before the stream starts. The same `id` again joins its turn."""
    async for event in stream:
        yield _encode(event)


@router.get("/turns/{id:path}/events", response_class=EventSourceResponse)
async def turn_events(stream: Annotated[Events, Depends(_found)]) -> AsyncIterator[ServerSentEvent]:
    """The turn's stream, from the start or from after `Last-Event-ID`."""
    async for event in stream:
        yield _encode(event)


@router.post("/turns/{id:path}/retry", response_class=EventSourceResponse)
async def retry(stream: Annotated[Events, Depends(_retried)]) -> AsyncIterator[ServerSentEvent]:
    """A new turn with the same text. The body's `id` names it, and joins it when sent again."""
    async for event in stream:
        yield _encode(event)


@router.post("/turns/{id:path}/interrupt")
async def interrupt(id: str, backend: BackendDep, request: Interruption | None = None) -> Stopped:
    """Stop the turn. `heard` is how many sentences reached the owner; history keeps only those."""
    heard = request.heard if request else None
    await intake.interrupt(backend.db, backend.workflows, turn_id(id), heard)
    return Stopped(turn=turn_id(id))


def _encode(event: events.StoredEvent) -> ServerSentEvent:
    return ServerSentEvent(raw_data=event.json, event=event.name, id=str(event.number))
