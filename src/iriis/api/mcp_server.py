"""`/mcp`: Iriis as an MCP server. It keeps no sessions, so any API process can answer."""

import asyncio
from typing import TYPE_CHECKING, Any

from fastapi import APIRouter
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from iriis.api.backend import Backend

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server


class _Endpoint:
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        state = scope["app"].state
        if not hasattr(state, "mcp_server"):  # At the first request, to spare the start.
            state.mcp_server = await asyncio.to_thread(_build, state.backend)
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        # With no sessions, a manager need not outlive its request. Nor does it check the Host,
        # which guards only servers that have no key.
        manager = StreamableHTTPSessionManager(state.mcp_server, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)


def _build(backend: Backend) -> "Server[Any]":
    from iriis.api.mcp_tools import build

    server = build(backend)
    server.streamable_http_app()  # The one public way to the protocol's server is through this.
    return server.session_manager.app


router = APIRouter(routes=[Route("/mcp", _Endpoint())])
