"""The socket to Iriis, kept open for as long as the key holds."""

import asyncio
import platform
import random
import ssl
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from pydantic import ValidationError
from websockets import CloseCode, ConnectionClosed, InvalidStatus, WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from iriis.core import desktop as p
from iriis.core.errors import IriisError, UnavailableError, describe
from iriis.core.tasks import alongside
from iriis.desktop.announcing import Announcer
from iriis.desktop.folders import Folders
from iriis.desktop.home import Options
from iriis.desktop.servers import Servers

_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 30
_STABLE_SECONDS = 10
_NEW_KEY = (
    "Make another in Settings, under Devices, or with `iriis keys add --desktop NAME`, "
    "and enter it with `iriis desktop --new-key`."
)


def pause_after(failures: int) -> float:
    return min(_FIRST_PAUSE * (1 << min(failures, 10)), _LONGEST_PAUSE) * random.uniform(0.7, 1)


class Link:
    def __init__(
        self,
        options: Options,
        key: str,
        servers: Servers,
        folders: Folders,
        show: Callable[[str], None],
    ) -> None:
        self._options, self._key, self._servers, self._folders = options, key, servers, folders
        self._show = show
        self._trust = options.trust()
        self._announcer = Announcer(show, speak=options.speak)
        self._sending = asyncio.Lock()
        # These outlast their socket: stopping a write halfway would only make things worse.
        self._work: set[asyncio.Task[None]] = set()
        self._trouble = ""

    async def run(self) -> NoReturn:
        """Raises `IriisError` once connecting again would not help."""
        failures = 0
        while True:
            began = time.monotonic()
            try:
                await self._connect()
            except (OSError, WebSocketException, UnavailableError) as error:
                if (trouble := self._explain(error)) != self._trouble:
                    self._show(f"{trouble} Trying again.")
                    self._trouble = trouble
                was_up = isinstance(error, ConnectionClosed | UnavailableError)
                stable = was_up and time.monotonic() - began > _STABLE_SECONDS
                failures = 0 if stable else failures + 1
            await asyncio.sleep(pause_after(failures))

    def _explain(self, error: Exception) -> str:
        url = self._options.url
        match error:
            case ConnectionClosed(rcvd=close) if close and close.code == CloseCode.POLICY_VIOLATION:
                raise IriisError(f"This desktop's key was revoked. {_NEW_KEY}") from None
            case InvalidStatus(response=response) if response.status_code in (401, 403):
                raise IriisError(
                    f"{url} refused the key: it is mistyped, or was revoked. {_NEW_KEY}"
                ) from None
            case ssl.SSLCertVerificationError():
                return (
                    f"The certificate of {url} is refused ({error.verify_message}). "
                    "If you made it yourself, give it with `--certificate`."
                )
            case ConnectionClosed():
                return "The connection to Iriis was lost."
            case UnavailableError():
                return str(error)
        return f"Iriis does not answer at {url} ({describe(error)})."

    async def _connect(self) -> NoReturn:
        async with connect(
            self._options.socket_url,
            additional_headers={"Authorization": f"Bearer {self._key}"},
            ssl=self._trust,
            proxy=True if self._trust else None,  # A proxy would see a plain connection's key.
            compression=None,
            max_size=p.LARGEST_MESSAGE,
            ping_interval=None,
            close_timeout=1,
        ) as socket:
            await self._send(socket, p.DesktopStart(system=platform.system()))
            async with alongside(self._keep_offering(socket)):
                while True:
                    self._handle(socket, await self._receive(socket))

    async def _keep_offering(self, socket: ClientConnection) -> None:
        while True:
            self._servers.changed.clear()
            await self._send(socket, p.DesktopOffer(servers=self._servers.offer()))
            await self._servers.changed.wait()

    async def _receive(self, socket: ClientConnection) -> p.ToDesktop:
        # By the wall clock, which runs on while the computer sleeps. A call that waited in a
        # buffer meanwhile has been given up, and must not run now.
        began = time.time()
        with suppress(TimeoutError):
            text = await asyncio.wait_for(socket.recv(), p.SILENCE_SECONDS)
            if time.time() - began < p.SILENCE_SECONDS:
                try:
                    return p.TO_DESKTOP.validate_json(text)
                except ValidationError:
                    raise IriisError(
                        "Iriis sent a message that this agent does not know. "
                        "Install the same version on both."
                    ) from None
        raise UnavailableError("Iriis has fallen silent.")

    def _handle(self, socket: ClientConnection, message: p.ToDesktop) -> None:
        match message:
            case p.DesktopReady():
                self._folders.protected.add(Path(message.home))
                self._trouble = ""
                self._show(f"Connected to {self._options.url} as “{message.name}”.")
            case p.DesktopBeat():
                self._begin(self._send(socket, p.DesktopAlive()))
            case p.DesktopCall():
                self._begin(self._call(socket, message))
            case p.DesktopAnnouncement():
                if self._announcer.show(message):
                    self._begin(self._announcer.alert(message))
                self._begin(self._send(socket, p.DesktopAnswer(id=message.id)))
            case p.DesktopProblem(fatal=True):
                raise IriisError(message.detail)
            case p.DesktopProblem():
                self._show(message.detail)

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._work.add(task)
        task.add_done_callback(self._work.discard)

    async def _call(self, socket: ClientConnection, call: p.DesktopCall) -> None:
        self._show(f"Running {call.tool} ({call.server}).")
        await self._send(socket, await self._servers.answer(call))

    async def _send(self, socket: ClientConnection, message: p.FromDesktop) -> None:
        """In pieces if it is long, so that a slow upload is not taken for silence."""
        data = message.model_dump_json().encode()
        with suppress(ConnectionClosed):  # The reader finds out as well.
            if len(data) <= p.PIECE_BYTES:
                await socket.send(data, text=True)
                return
            async with self._sending:
                for start in range(0, len(data), p.PIECE_BYTES):
                    await socket.send(data[start : start + p.PIECE_BYTES])
                await socket.send(b"")
