"""The HTTP application, and the server that runs it."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from iriis.api import (
    autonomy,
    calls,
    camera,
    camera_records,
    changes,
    completions,
    confirmations,
    conversations,
    deliveries,
    desktop,
    experts,
    export,
    files,
    flows,
    health,
    imports,
    journal,
    keys,
    links,
    mcp_server,
    memory,
    providers,
    push,
    search,
    setup,
    sign_in,
    speech,
    tasks,
    telegram,
    tool_servers,
    tools,
    turns,
    vision,
    voice,
    webhooks,
    when,
    workshop,
)
from iriis.api.attempts import Attempts
from iriis.api.auth import RequireKey
from iriis.api.backend import Backend
from iriis.api.completion_errors import CompletionErrors
from iriis.api.limits import LARGEST_BODY, BodyLimit
from iriis.api.previews import Previews
from iriis.api.problems import Problems, invalid_request, refused_request
from iriis.api.socket_schemas import describe_sockets
from iriis.api.web import WebApp
from iriis.core.tls import server_context


def app_with_routes() -> FastAPI:
    """Enough to describe the API, which the web app's types are made from."""
    # The bundled documentation pages would load their scripts from another site.
    app = FastAPI(title="Iriis", version=version("iriis"), docs_url=None, redoc_url=None)
    for routes in (
        turns,
        experts,
        conversations,
        search,
        confirmations,
        tools,
        tool_servers,
        files,
        links,
        memory,
        deliveries,
        push,
        calls,
        camera,
        desktop,
        tasks,
        flows,
        autonomy,
        workshop,
        changes,
        camera_records,
        journal,
        imports,
        export,
        voice,
        when,
        keys,
        sign_in,
        setup,
        speech,
        vision,
        providers,
        telegram,
        mcp_server,
        completions,
        webhooks,
        health,
    ):
        # `include_router` would build each route a second time, during the first request.
        app.router.routes += routes.router.routes
    describe_sockets(app)
    return app


def create_app(backend: Backend) -> FastAPI:
    app = app_with_routes()
    app.state.backend = backend
    app.state.previews = Previews(backend.settings.web_allow)
    app.state.sign_in_attempts = Attempts()
    app.add_exception_handler(RequestValidationError, invalid_request)
    app.add_exception_handler(HTTPException, refused_request)
    app.add_middleware(BodyLimit)
    app.add_middleware(RequireKey, backend)
    app.add_middleware(Problems)
    app.add_middleware(CompletionErrors)
    app.add_middleware(WebApp)  # The last is the outermost.
    return app


@asynccontextmanager
async def serve_api(backend: Backend, port: socket.socket) -> AsyncIterator[None]:
    await keys.ensure_home_key(backend)
    tls = server_context(backend.settings)
    config = uvicorn.Config(
        create_app(backend),
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="websockets-sansio",
        ws_max_size=LARGEST_BODY,
        ws_per_message_deflate=False,  # Sound and pictures do not shrink.
        timeout_keep_alive=75,
        forwarded_allow_ips=list(backend.settings.trusted_proxies),
        ssl_context_factory=(lambda *_: tls) if tls else None,
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([port]))
    while not server.started:
        if (await asyncio.wait([serving], timeout=0.005))[0]:
            serving.result()
    try:
        yield
    finally:
        # Streams resume, so there is nothing to wait for.
        server.should_exit = server.force_exit = True
        for connection in list(server.server_state.connections):
            connection.transport.close()
        await serving


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # The command handles signals, as it has more to stop than this.
