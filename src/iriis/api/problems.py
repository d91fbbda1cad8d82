"""Every error leaves as `{detail}`: one string, with the cause and the remedy."""

import logging

import asyncpg
from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from iriis.core.disk import lack_of_room
from iriis.core.errors import ConflictError, IriisError, NotFoundError, UnavailableError
from iriis.core.text import clean, shorten
from iriis.store.database import CONNECTION_ERRORS
from iriis.store.errors import log_unexpected

log = logging.getLogger(__name__)

_STATUSES = {NotFoundError: 404, ConflictError: 409, UnavailableError: 503}


def problem(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": clean(detail)}, status, headers)


async def refused_request(request: Request, error: Exception) -> JSONResponse:
    """The framework's own refusals, which name no remedy."""
    assert isinstance(error, HTTPException)
    detail = {
        400: "The body could not be read. Send a JSON object, in UTF-8.",
        404: "There is no such route. /openapi.json lists them.",
        405: f"This route does not take {request.method}. /openapi.json lists what it takes.",
    }.get(error.status_code, error.detail)
    return problem(error.status_code, detail, dict(error.headers or {}))


async def invalid_request(request: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, RequestValidationError)
    faults = []
    for each in error.errors()[:5]:
        if each["type"] == "json_invalid" or each["loc"] == ("body",):
            faults.append("The body must be a JSON object, sent as application/json.")
        else:
            field = shorten(".".join(map(str, each["loc"][1:])), 80)
            faults.append(f"`{field}`: {each['msg'].removeprefix('Value error, ')}.")
    return problem(422, " ".join(faults))


class Problems:
    """Middleware that answers for whatever the routes, or the other middleware, raise."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def note_start(message: Message) -> None:
            nonlocal started
            started = True
            await send(message)

        try:
            await self._app(scope, receive, note_start)
        except Exception as error:
            status, detail = explain(error, f"{scope.get('method')} {scope.get('path')}")
            # A full disk shows itself in many ways, such as a Postgres that does not answer.
            if status >= 500 and (full := lack_of_room(scope["app"].state.backend.settings.home)):
                status, detail = 503, full
            if scope["type"] == "http" and not started:
                await problem(status, detail)(scope, receive, send)


def explain(error: BaseException, request: str) -> tuple[int, str]:
    """The status and the detail. An error that nobody expected is logged."""
    if isinstance(error, IriisError):
        statuses = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
        return next(statuses, 422), str(error)
    if isinstance(error, asyncpg.DiskFullError):
        return 503, "Postgres's disk is full. Free some space, and try again."
    if isinstance(error, asyncpg.InsufficientResourcesError):
        return 503, f"Postgres has run out of something: {error}. Free some, and try again."
    # An `OSError` that names a file is not a connection's.
    if isinstance(error, CONNECTION_ERRORS) and not getattr(error, "filename", None):
        return 503, "Postgres is not answering. Try again shortly, or run `iriis doctor`."
    error_id = log_unexpected(log, request, error)
    return 500, f"Something went wrong (error {error_id}). `iriis errors` has the details."
