"""Under `/v1`, an error also has the shape that OpenAI's clients read."""

import json
from typing import Any

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_CODES = {
    401: "invalid_api_key",
    404: "not_found",
    409: "conflict",
    413: "request_too_large",
    429: "rate_limit_exceeded",
    503: "unavailable",
}


def error_body(status: int, detail: str) -> dict[str, Any]:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    error = {"message": detail, "type": kind, "param": None, "code": _CODES.get(status)}
    return {"error": error, "detail": detail}


class CompletionErrors:
    """Middleware, since a request may be refused before it reaches any route."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/v1/"):
            return await self._app(scope, receive, send)
        refusal: Message | None = None

        async def reshape(message: Message) -> None:
            nonlocal refusal
            if message["type"] == "http.response.start" and message["status"] >= 400:
                refusal = message
            elif refusal:
                await _reshaped(refusal, message["body"])(scope, receive, send)
            else:
                await send(message)

        return await self._app(scope, receive, reshape)


def _reshaped(start: Message, body: bytes) -> JSONResponse:
    status = 400 if start["status"] == 422 else start["status"]
    headers = {k: v for k, v in Headers(raw=start["headers"]).items() if k != "content-length"}
    if status < 500:  # The SDK would send a 409 or a 429 again, to the same end.
        headers["x-should-retry"] = "false"
    return JSONResponse(error_body(status, json.loads(body)["detail"]), status, headers)
