"""The socket of a camera, or of someone who watches it."""

from fastapi import APIRouter, WebSocket

from iriis.api.backend import Backend
from iriis.api.sockets import Channel, Dialect
from iriis.camera.parts import Parts
from iriis.camera.protocol import FROM_CAMERA, CameraStart
from iriis.camera.session import Session
from iriis.camera.viewer import Viewer
from iriis.core.camera_events import CameraBeat, CameraProblem

router = APIRouter(tags=["camera"])

_DIALECT = Dialect(FROM_CAMERA, CameraBeat(), CameraProblem)


@router.websocket("/ws/camera")
async def camera(socket: WebSocket) -> None:
    backend: Backend = socket.app.state.backend
    channel = Channel(socket, _DIALECT)

    async def converse() -> None:
        start = await channel.start(CameraStart)
        parts = Parts(
            backend.settings, backend.db, backend.listener, backend.workflows, backend.perception
        )
        session = await (Viewer.open if start.watch else Session.open)(parts, start, channel.send)
        await channel.during(session.run(), session.receive)

    await channel.serve(converse)
