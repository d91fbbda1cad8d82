"""Refuses oversized requests before they are read into memory."""

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from iriis.api.problems import problem

LARGEST_BODY = 2_000_000

_TOO_LARGE = f"The request is over {LARGEST_BODY // 1_000_000} MB. Send less at a time."


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if int(Headers(scope=scope).get("content-length", 0)) > LARGEST_BODY:
            return await problem(413, _TOO_LARGE)(scope, receive, send)
        size = 0

        async def count() -> Message:  # A chunked body declares no length.
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > LARGEST_BODY:
                raise HTTPException(413, _TOO_LARGE)
            return message

        return await self._app(scope, count, send)
