"""The web app's files, and the headers that keep every response from being misused."""

import asyncio
import gzip
import hashlib
from dataclasses import dataclass
from pathlib import Path

from fastapi.responses import Response
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from iriis.api.problems import problem
from iriis.core.shipped import shipped

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
    "connect-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'"
)
_ALWAYS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
# Not `mimetypes`, whose answers depend on the machine.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".webmanifest": "application/manifest+json",
}
_NOT_BUILT = (
    "The web app is not built. In the checkout, run `scripts/web build` and restart Iriis. "
    "`iriis chat` works without it."
)


@dataclass(frozen=True)
class _File:
    media_type: str
    plain: bytes
    packed: bytes
    tag: str


class WebApp:
    """Middleware. The files hold nothing of the owner's, so they need no key."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._files: dict[str, _File] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _ALWAYS.items():
                    headers.setdefault(name, value)
            await send(message)

        return await (await self._response(scope) or self._app)(scope, receive, with_headers)

    async def _response(self, scope: Scope) -> Response | None:
        path = scope["path"]
        if scope["method"] not in ("GET", "HEAD") or path.startswith(("/api/", "/healthz")):
            return None
        if not self._files:  # Held whole, so that a rebuild cannot mix two versions.
            self._files = await asyncio.to_thread(_read, shipped("web/dist"))
        if not (file := self._files.get("/index.html" if path == "/" else path)):
            return problem(503, _NOT_BUILT) if path == "/" else None
        request = Headers(scope=scope)
        headers = {
            # An asset's name changes with its content.
            "Cache-Control": "max-age=31536000, immutable" if "/assets/" in path else "no-cache",
            "Content-Security-Policy": _POLICY,
            "ETag": file.tag,
            "Vary": "Accept-Encoding",
        }
        if file.tag in request.get("if-none-match", ""):
            return Response(None, 304, headers)
        if "gzip" in request.get("accept-encoding", ""):
            headers["Content-Encoding"] = "gzip"
            return Response(file.packed, 200, headers, file.media_type)
        return Response(file.plain, 200, headers, file.media_type)


def _read(folder: Path) -> dict[str, _File]:
    files = {}
    for path in folder.rglob("*"):
        if media_type := _TYPES.get(path.suffix):
            plain = path.read_bytes()
            tag = f'W/"{hashlib.sha256(plain).hexdigest()[:16]}"'
            name = f"/{path.relative_to(folder).as_posix()}"
            files[name] = _File(media_type, plain, gzip.compress(plain), tag)
    return files
