"""Who may call: whoever holds a key. Where a request comes from grants nothing."""

import asyncio
import hmac
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from fastapi import Depends, Request
from fastapi.responses import Response
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from iriis.api.attempts import attempts_of, too_many
from iriis.api.backend import Backend
from iriis.api.origins import OTHER_SITE, is_from_us
from iriis.api.problems import problem
from iriis.core.desktop import PATH as DESKTOP_PATH
from iriis.core.tasks import unless
from iriis.store import keys
from iriis.store.database import CONNECTION_ERRORS

_PUBLIC = {"/healthz", "/sign-in"}
# A webhook has a secret of its own, which its route checks and which opens nothing else.
HOOKS = "/hooks/"
_NO_KEY = (
    "This needs a valid key. Send `Authorization: Bearer KEY`, with a key from `iriis keys add`, "
    "or open a link from `iriis sign-in`."
)
_REFUSE_SOCKET = {"type": "websocket.close", "code": 1008}
_RECHECK_SECONDS = 1


@dataclass(frozen=True)
class Caller:
    # None for a key of IRIIS_KEYS, which has no row.
    key: UUID | None


def cookie_name(backend: Backend) -> str:
    """Browsers share cookies between a host's ports, so each home needs a name of its own."""
    return f"iriis_{backend.installation.hex[:12]}"


def bearer_of(request: HTTPConnection) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


async def identify(backend: Backend, key: str | None, *, desktop: bool = False) -> Caller | None:
    """A desktop's key opens its socket alone. There, every caller has a row."""
    if not key:
        return None
    given = keys.digest(key)
    if not any(hmac.compare_digest(given, keys.digest(each)) for each in backend.settings.keys):
        stored = await keys.use(backend.db, key, desktop=desktop)
    elif desktop:
        stored = await keys.desktop_for_fixed(backend.db, key)
    else:
        return Caller(None)
    return Caller(stored) if stored else None


class RequireKey:
    """Middleware, so that a new route is closed unless it is listed as public."""

    def __init__(self, app: ASGIApp, backend: Backend) -> None:
        self._app = app
        self._backend = backend

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or (scope["type"] == "http" and scope["path"] in _PUBLIC):
            return await self._app(scope, receive, send)
        if scope.get("method") == "POST" and scope["path"].startswith(HOOKS):
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        bearer = bearer_of(request)
        if scope["type"] == "websocket" and scope.get("query_string"):  # It can have no header.
            bearer = bearer or request.query_params.get("key", "")
        key = bearer or request.cookies.get(cookie_name(self._backend), "")
        verdict = await self._judge(request, key, is_bearer=bool(bearer))
        if isinstance(verdict, Caller):
            scope["auth"] = verdict
            if verdict.key:
                return await self._until_revoked(verdict.key, scope, receive, send)
            return await self._app(scope, receive, send)
        if scope["type"] == "websocket":  # Before it is accepted, this refuses the handshake.
            return await send(_REFUSE_SOCKET)
        return await verdict(scope, receive, send)

    async def _judge(
        self, request: HTTPConnection, key: str, *, is_bearer: bool
    ) -> Caller | Response:
        desktop = (request.scope["type"], request.scope["path"]) == ("websocket", DESKTOP_PATH)
        caller = await identify(self._backend, key, desktop=desktop)
        if not caller:
            # Only after the check, so that nobody's guesses can lock a right key out.
            if is_bearer:
                attempts, address = attempts_of(request)
                if wait := attempts.fail(address, keys.digest(key)):
                    return too_many(wait)
            return problem(401, _NO_KEY, {"WWW-Authenticate": "Bearer"})
        # A browser adds the cookie by itself, even for a page on another port of this host.
        if not is_bearer and not is_from_us(request, self._backend.settings.public_url):
            return problem(403, OTHER_SITE)
        return caller

    async def _until_revoked(self, key: UUID, scope: Scope, receive: Receive, send: Send) -> None:
        """An event stream or a socket ends with its key. Any other request is left to finish."""
        streaming = asyncio.Event()

        async def note_stream(message: Message) -> None:
            if _opens_stream(message):
                streaming.set()
            await send(message)

        async def revoked() -> None:
            await streaming.wait()
            while True:
                await asyncio.sleep(_RECHECK_SECONDS)
                with suppress(*CONNECTION_ERRORS):  # A stream outlasts a restart of Postgres.
                    if not await keys.stands(self._backend.db, key):
                        return

        async def serve() -> bool:
            await self._app(scope, receive, note_stream)
            return True

        if not await unless(revoked(), serve()):
            is_socket = scope["type"] == "websocket"
            await send(_REFUSE_SOCKET if is_socket else {"type": "http.response.body"})


def _opens_stream(message: Message) -> bool:
    if message["type"] == "http.response.start":
        media_type = Headers(raw=message.get("headers", [])).get("content-type", "")
        return media_type.startswith("text/event-stream")
    return bool(message["type"] == "websocket.accept")


async def _caller_of(request: Request) -> Caller:
    caller: Caller = request.auth
    return caller


CallerDep = Annotated[Caller, Depends(_caller_of)]
