"""Text to speech and back. Nothing here is stored."""

import asyncio
import base64
import json
from collections.abc import AsyncIterator
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from iriis.api.backend import Backend, BackendDep
from iriis.api.fields import MessageText
from iriis.api.uploads import ONE_FILE, uploaded
from iriis.core.errors import FileError, IriisError, UnavailableError
from iriis.core.events import SentenceEvent
from iriis.files import dictation
from iriis.store import events
from iriis.store.events import StoredEvent
from iriis.voice.sound import wav
from iriis.voice.wording import Wording

router = APIRouter(prefix="/api", tags=["speech"])

_WAV = "audio/wav"
_LONGEST_TEXT = 4000


class SpeechRequest(BaseModel):
    text: Annotated[MessageText, Field(max_length=_LONGEST_TEXT)]


class Transcript(BaseModel):
    text: str


@router.post("/speech", response_class=Response, responses={200: {"content": {_WAV: {}}}})
async def speech(request: SpeechRequest, backend: BackendDep) -> Response:
    """Markdown, read out as a reply would be: mono 16-bit WAV at 16 kHz."""
    if not (words := await asyncio.to_thread(Wording().aloud, request.text)):
        raise IriisError("`text` has no words to say. Code, marks and emoji are not read out.")
    return Response(wav(await backend.speaking.whole(words)), media_type=_WAV)


@router.post("/transcribe", openapi_extra=ONE_FILE)
async def transcribe(request: Request, backend: BackendDep) -> Transcript:
    """The words in audio or video. Silence gives an empty `text`."""
    async with uploaded(request, backend.settings) as (path, _):
        try:
            text = await dictation.transcribe(path, backend.settings, backend.hearing)
        except FileError as error:
            raise FileError(f"The file could not be transcribed. {error}") from None
    return Transcript(text=text)


async def with_audio(
    stream: AsyncIterator[StoredEvent], backend: Backend, turn: UUID, after: int
) -> AsyncIterator[StoredEvent]:
    """A turn's events above `after`, with each sentence followed by its sound."""
    wording, can_speak = await _wording_after(backend, turn, after), True
    async for event in stream:
        yield event
        if can_speak and (words := _words(wording, event)):
            try:
                sound = base64.b64encode(wav(await backend.speaking.whole(words))).decode()
                name, data = "audio", {"media_type": _WAV, "data": sound}
            except UnavailableError as error:
                can_speak = False  # Else each sentence would wait for the same failure.
                name, data = "status", {"text": str(error)}
            yield StoredEvent(event.number, name, json.dumps(data))


async def _wording_after(backend: Backend, turn: UUID, after: int) -> Wording:
    """A stream may be resumed in the middle of a block of code."""
    wording = Wording()
    if after:
        async for event in events.follow(backend.db, backend.listener, turn, 0):
            if event.number <= after:
                _words(wording, event)
            if event.number >= after:
                break
    return wording


def _words(wording: Wording, event: StoredEvent) -> str:
    is_sentence = event.name == SentenceEvent.event
    return wording.aloud(json.loads(event.json)["text"]) if is_sentence else ""
