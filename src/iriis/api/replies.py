"""A turn's reply as another program takes it: text, and then receipts."""

import json
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from uuid import UUID

from pydantic import TypeAdapter

from iriis.api.backend import Backend
from iriis.core.actions import Receipt
from iriis.core.errors import UnavailableError
from iriis.core.events import DoneEvent, ErrorEvent, SentenceEvent
from iriis.store import events, files, turns
from iriis.store.messages import MessageFile

_DONE = TypeAdapter(DoneEvent)


@dataclass(frozen=True)
class Reply:
    """`receipts` say what became of each tool call. The text marks `files` as `[file:ID]`."""

    text: str
    receipts: list[Receipt]
    files: list[MessageFile]
    conversation: str
    turn: UUID


async def reply_as_it_comes(backend: Backend, turn: UUID) -> AsyncGenerator[str | Reply]:
    """Each sentence, and last the whole. Raises `UnavailableError` if the turn failed."""
    db = backend.db
    conversation = await turns.conversation_name(db, turn)
    with backend.perception.making_room():
        async for event in events.follow(db, backend.listener, turn, 0, backend.settings.home):
            if event.name == SentenceEvent.event:
                yield json.loads(event.json)["text"]
            elif event.name == ErrorEvent.event:
                raise UnavailableError(json.loads(event.json)["detail"])
            elif event.name == DoneEvent.event:
                done = _DONE.validate_json(event.json)
                made = await files.of_turns(db, [turn]) if done.receipts else []
                shown = list(map(MessageFile.of, made))
                yield Reply(done.text, list(done.receipts), shown, conversation, turn)


async def whole_reply(backend: Backend, turn: UUID) -> Reply:
    *_, reply = [each async for each in reply_as_it_comes(backend, turn)]
    assert isinstance(reply, Reply), "a turn ends with `done` or with `error`"
    return reply
