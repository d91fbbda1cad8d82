"""Who may call: whoever holds a key. Where a request comes from grants nothing."""

import hmac

from fastapi.responses import Response
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from iriis.api.backend import Backend
from iriis.api.problems import problem
from iriis.store import keys

COOKIE = "iriis_key"

_PUBLIC = {"/healthz", "/sign-in"}
_NO_KEY = (
    "This needs a valid key. Send `Authorization: Bearer KEY`, with a key from `iriis keys add`, "
    "or open a link from `iriis sign-in`."
)
_OTHER_SITE = "This request came from another site. Open Iriis at its own address."


class RequireKey:
    """Middleware, so that a new route is closed unless it is listed as public."""

    def __init__(self, app: ASGIApp, backend: Backend) -> None:
        self._app = app
        self._backend = backend
        self._configured = [keys.digest(key) for key in backend.settings.keys]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        needs_key = scope["type"] != "lifespan" and scope["path"] not in _PUBLIC
        refusal = await self._refusal(HTTPConnection(scope)) if needs_key else None
        await (refusal or self._app)(scope, receive, send)

    async def _refusal(self, request: HTTPConnection) -> Response | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        bearer = token.strip() if scheme.lower() == "bearer" else None
        key = bearer or request.cookies.get(COOKIE)
        if not key or not await self._is_valid(key):
            return problem(401, _NO_KEY, {"WWW-Authenticate": "Bearer"})
        # A browser adds the cookie by itself, even for a page on another port of this host.
        if not bearer and not _same_origin(request):
            return problem(403, _OTHER_SITE)
        return None

    async def _is_valid(self, key: str) -> bool:
        given = keys.digest(key)
        configured = any(hmac.compare_digest(given, each) for each in self._configured)
        return configured or await keys.is_valid(self._backend.db, key)


def _same_origin(request: HTTPConnection) -> bool:
    origin = request.headers.get("origin")
    return origin is None or origin.partition("://")[2] == request.headers.get("host")
