"""The socket of a spoken conversation, and the log of its wakes."""

import asyncio
import logging
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from iriis.api.backend import Backend, BackendDep
from iriis.api.fields import ActivityCursor, Limit, activity_of
from iriis.core.errors import IriisError, UnavailableError, root_cause
from iriis.core.tasks import alongside, unless
from iriis.core.text import shorten
from iriis.store import voice_sessions
from iriis.store.database import CONNECTION_ERRORS
from iriis.store.errors import log_unexpected
from iriis.store.pages import Page
from iriis.talk import protocol as p
from iriis.talk.playback import Send
from iriis.talk.session import Parts, Session

log = logging.getLogger(__name__)

router = APIRouter(tags=["voice"])

_START_SECONDS = 30
_FLUSH_SECONDS = 2
_BEAT_SECONDS = 3
_MOST_UNSENT = 5000

Outbox = asyncio.Queue[p.ToOwner | bytes | None]


@router.get("/api/voice/sessions")
async def wakes(
    backend: BackendDep, cursor: ActivityCursor = "", limit: Limit = 50
) -> Page[voice_sessions.LoggedWake]:
    """Newest first."""
    return await voice_sessions.newest(backend.db, activity_of(cursor), limit)


@router.websocket("/ws/voice")
async def voice(socket: WebSocket) -> None:
    await socket.accept()
    outbox = Outbox()
    async with alongside(_write(socket, outbox)) as writing:
        try:
            await _converse(socket, socket.app.state.backend, outbox)
        except Exception as error:
            if problem := _problem(root_cause(error)):
                outbox.put_nowait(problem)
        outbox.put_nowait(None)
        await asyncio.wait([writing], timeout=_FLUSH_SECONDS)


async def _converse(socket: WebSocket, backend: Backend, outbox: Outbox) -> None:
    start, send = None, outbox.put_nowait
    with suppress(TimeoutError):
        start = await asyncio.wait_for(_read(socket), _START_SECONDS)
    if not isinstance(start, p.VoiceStart):
        raise IriisError('The first message must be {"type": "start"}.')
    parts = Parts(
        *(backend.settings, backend.db, backend.listener, backend.workflows),
        *(backend.hearing, backend.speaking),
    )
    session = await Session.open(parts, start, send)
    if isinstance(session, p.VoiceAsleep):
        send(session)
        return

    async def pass_on() -> None:
        while outbox.qsize() < _MOST_UNSENT:
            try:
                await session.receive(await _read(socket))
            except IriisError as error:
                send(p.VoiceProblem(detail=str(error)))
        raise UnavailableError("This socket's messages are not being read. Connect again.")

    async with alongside(_beat(send)):
        if reason := await unless(pass_on(), session.run()):
            send(p.VoiceAsleep(reason=reason))


async def _beat(send: Send) -> None:
    """A browser does not show a page the socket's own pings."""
    while True:
        await asyncio.sleep(_BEAT_SECONDS)
        send(p.VoiceBeat())


async def _read(socket: WebSocket) -> p.FromOwner | bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    if isinstance(sound := message.get("bytes"), bytes):
        return sound
    try:
        return p.FROM_OWNER.validate_json(message["text"])
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "type"
        raise IriisError(
            shorten(f"A message was not read. `{where}`: {fault['msg']}.", 300)
        ) from None


async def _write(socket: WebSocket, outbox: Outbox) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # The reader finds out as well.
        while (message := await outbox.get()) is not None:
            if isinstance(message, bytes):
                await socket.send_bytes(message)
            else:
                await socket.send_text(message.model_dump_json())
        await socket.close()


def _problem(error: BaseException) -> p.VoiceProblem | None:
    if isinstance(error, WebSocketDisconnect):
        return None
    if isinstance(error, IriisError):
        return p.VoiceProblem(detail=str(error), fatal=not isinstance(error, UnavailableError))
    if isinstance(error, CONNECTION_ERRORS):
        return p.VoiceProblem(detail="Postgres is not answering. Try again shortly.")
    id = log_unexpected(log, "A spoken conversation", error)
    return p.VoiceProblem(detail=f"Something went wrong (error {id}). `iriis errors` has more.")
