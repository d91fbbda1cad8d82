"""The socket of a spoken conversation, and the log of its wakes."""

from fastapi import APIRouter, WebSocket

from iriis.api.backend import Backend, BackendDep
from iriis.api.fields import ActivityCursor, Limit, activity_of
from iriis.api.sockets import Channel, Dialect
from iriis.store import voice_sessions
from iriis.store.pages import Page
from iriis.talk import protocol as p
from iriis.talk.session import Parts, Session

router = APIRouter(tags=["voice"])

_DIALECT = Dialect(p.FROM_OWNER, p.VoiceBeat(), p.VoiceProblem)


@router.get("/api/voice/sessions")
async def wakes(
    backend: BackendDep, cursor: ActivityCursor = "", limit: Limit = 50
) -> Page[voice_sessions.LoggedWake]:
    """Newest first."""
    return await voice_sessions.newest(backend.db, activity_of(cursor), limit)


@router.websocket("/ws/voice")
async def voice(socket: WebSocket) -> None:
    backend: Backend = socket.app.state.backend
    channel = Channel(socket, _DIALECT)

    async def converse() -> None:
        start = await channel.start(p.VoiceStart)
        parts = Parts(
            *(backend.settings, backend.db, backend.listener, backend.workflows),
            *(backend.hearing, backend.speaking),
        )
        session = await Session.open(parts, start, channel.send)
        if isinstance(session, p.VoiceAsleep):
            channel.send(session)
        elif reason := await channel.during(session.run(), session.receive):
            channel.send(p.VoiceAsleep(reason=reason))

    await channel.serve(converse)
