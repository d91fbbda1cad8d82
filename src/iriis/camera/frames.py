"""A camera's frames: acknowledged at once, perceived when there is time, and kept for a while."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import aclosing

from iriis.camera.parts import Send
from iriis.core.camera_events import CameraFrameAck, CameraPerception
from iriis.core.errors import IriisError
from iriis.core.sight import Percept
from iriis.vision.perception import Watch

LARGEST_FRAME = 1_000_000
_KEPT_SECONDS = 90
# A picture older than this is not what the camera shows.
_LIVE_SECONDS = 3


class Frames:
    def __init__(self, watch: Watch, send: Send) -> None:
        self.watch = watch
        self._send = send
        self._count = 0
        self._arrivals = deque[tuple[int, float]](maxlen=256)
        self._kept = deque[tuple[float, bytes]](maxlen=_KEPT_SECONDS)
        self._newest = (0.0, b"")

    @property
    def is_live(self) -> bool:
        return bool(self._newest[1]) and time.monotonic() - self._newest[0] < _LIVE_SECONDS

    def take(self, jpeg: bytes) -> None:
        """Even a bad frame is acknowledged, or no other would come."""
        self._count, now = self._count + 1, time.monotonic()
        self._send(CameraFrameAck(frame=self._count))
        if not jpeg.startswith(b"\xff\xd8\xff") or len(jpeg) > LARGEST_FRAME:
            raise IriisError(f"Frame {self._count} was dropped. Send a JPEG of at most 1 MB.")
        self._arrivals.append((self._count, now))
        self._newest = (now, jpeg)
        if not self._kept or now - self._kept[-1][0] >= 1:
            self._kept.append(self._newest)
        self.watch.show(self._count, jpeg)

    async def snapshot(self) -> tuple[bytes, Percept] | None:
        return await self.watch.snapshot() if self.is_live else None

    def recent(self) -> list[tuple[float, bytes]]:
        """Of the last 90 seconds, up to the very last, each with its seconds since the first."""
        since = time.monotonic() - _KEPT_SECONDS
        kept = {at: jpeg for at, jpeg in (*self._kept, self._newest) if jpeg and at >= since}
        return [(at - min(kept), jpeg) for at, jpeg in kept.items()]

    async def perceive(self, on_percept: Callable[[Percept], None]) -> None:
        async with aclosing(self.watch.seen()) as results:
            async for seen in results:
                arrivals = self._arrivals
                arrived = next(
                    (at for n, at in reversed(arrivals) if n <= seen.frame), arrivals[0][1]
                )
                age = round((time.monotonic() - arrived) * 1000, 1)
                self._send(
                    CameraPerception(
                        frame=seen.frame, age_ms=age, percept=seen.percept, problem=seen.problem
                    )
                )
                on_percept(seen.percept)
