"""Who may call: whoever holds a key. Where a request comes from grants nothing."""

import hmac
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from fastapi import Depends, Request
from fastapi.responses import Response
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from iriis.api.backend import Backend
from iriis.api.origins import OTHER_SITE, is_from_us
from iriis.api.problems import problem
from iriis.store import keys

_PUBLIC = {"/healthz", "/sign-in"}
_NO_KEY = (
    "This needs a valid key. Send `Authorization: Bearer KEY`, with a key from `iriis keys add`, "
    "or open a link from `iriis sign-in`."
)
_POLICY_VIOLATION = 1008


@dataclass(frozen=True)
class Caller:
    # None for a key of IRIIS_KEYS, which has no row.
    key: UUID | None


def cookie_name(backend: Backend) -> str:
    """Browsers share cookies between a host's ports, so each home needs a name of its own."""
    return f"iriis_{backend.installation.hex[:12]}"


async def identify(backend: Backend, key: str | None) -> Caller | None:
    if not key:
        return None
    given = keys.digest(key)
    if any(hmac.compare_digest(given, keys.digest(each)) for each in backend.settings.keys):
        return Caller(None)
    stored = await keys.use(backend.db, key)
    return Caller(stored) if stored else None


class RequireKey:
    """Middleware, so that a new route is closed unless it is listed as public."""

    def __init__(self, app: ASGIApp, backend: Backend) -> None:
        self._app = app
        self._backend = backend

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or (scope["type"] == "http" and scope["path"] in _PUBLIC):
            return await self._app(scope, receive, send)
        verdict = await self._judge(HTTPConnection(scope))
        if isinstance(verdict, Caller):
            scope["auth"] = verdict
            return await self._app(scope, receive, send)
        if scope["type"] == "websocket":  # Before it is accepted, this refuses the handshake.
            return await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
        return await verdict(scope, receive, send)

    async def _judge(self, request: HTTPConnection) -> Caller | Response:
        backend = self._backend
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        bearer = token.strip() if scheme.lower() == "bearer" else None
        caller = await identify(backend, bearer or request.cookies.get(cookie_name(backend)))
        if not caller:
            return problem(401, _NO_KEY, {"WWW-Authenticate": "Bearer"})
        # A browser adds the cookie by itself, even for a page on another port of this host.
        if not bearer and not is_from_us(request, backend.settings.public_url):
            return problem(403, OTHER_SITE)
        return caller


async def _caller_of(request: Request) -> Caller:
    caller: Caller = request.auth
    return caller


CallerDep = Annotated[Caller, Depends(_caller_of)]
