"""Refuses oversized requests before they are read into memory."""

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from iriis.api.problems import problem
from iriis.store.files import LARGEST_UPLOAD

LARGEST_BODY = 2_000_000
_ENVELOPE = 100_000
# These routes take files. All but the last write them to disk as they arrive.
LARGEST_UPLOADS = {
    "/api/import": 4_000_000_000,
    "/api/files": LARGEST_UPLOAD + _ENVELOPE,
    "/api/transcribe": LARGEST_UPLOAD + _ENVELOPE,
    "/api/vision/read": LARGEST_UPLOAD + _ENVELOPE,
    "/v1/chat/completions": 20_000_000,
}


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        largest = LARGEST_UPLOADS.get(scope["path"], LARGEST_BODY)
        too_large = f"The request is over {largest // 1_000_000:,} MB. Send less at a time."
        if int(Headers(scope=scope).get("content-length", 0)) > largest:
            return await problem(413, too_large)(scope, receive, send)
        size = 0

        async def count() -> Message:  # A chunked body declares no length.
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > largest:
                raise HTTPException(413, too_large)
            return message

        return await self._app(scope, count, send)
