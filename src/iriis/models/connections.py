"""Loads the SDK that an endpoint needs, and keeps its connections open."""

import asyncio
import ssl
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

import httpx2

from iriis.core.imports import import_alone
from iriis.core.messages import Prompt, UserMessage
from iriis.core.trust import usual_trust
from iriis.models.adapter import Adapter, Request
from iriis.models.failures import Failure
from iriis.models.providers import Endpoint

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Connections:
    def __init__(self) -> None:
        self._clients: list[httpx2.AsyncClient] = []

    async def open(self, endpoint: Endpoint) -> Adapter:
        # The environment's proxy and certificates are not for this machine's own servers.
        trust_env = urlsplit(endpoint.url).hostname not in _LOOPBACK
        trust = await usual_trust(trust_env=trust_env)
        # Importing an SDK takes a second.
        return await asyncio.to_thread(self._open, endpoint, trust, trust_env)

    def _open(self, endpoint: Endpoint, trust: ssl.SSLContext, trust_env: bool) -> Adapter:
        client = httpx2.AsyncClient(
            timeout=httpx2.Timeout(None, connect=5),  # Each attempt sets its own deadlines.
            limits=httpx2.Limits(max_connections=100, keepalive_expiry=90),
            verify=trust,
            trust_env=trust_env,
        )
        self._clients.append(client)
        return _adapter_class(endpoint)(endpoint, client)

    async def close(self) -> None:
        for client in self._clients:
            await client.aclose()


async def warm(endpoint: Endpoint) -> None:
    """Run a request through the SDK and no further, since much of it loads on first use."""
    headers = {"content-type": "text/event-stream"}
    nowhere = httpx2.MockTransport(
        lambda request: httpx2.Response(200, headers=headers, content=b"data: {}\n\n")
    )
    async with httpx2.AsyncClient(transport=nowhere, trust_env=False) as client:
        adapter = await asyncio.to_thread(lambda: _adapter_class(endpoint)(endpoint, client))
        with suppress(Failure):
            async for _ in adapter.stream(Request("-", "-", Prompt("-", (UserMessage("-"),)), 1)):
                pass


def _adapter_class(endpoint: Endpoint) -> Callable[[Endpoint, httpx2.AsyncClient], Adapter]:
    adapter: Callable[[Endpoint, httpx2.AsyncClient], Adapter] = (
        import_alone("iriis.models.gemini").GeminiAdapter
        if endpoint.provider == "gemini"
        else import_alone("iriis.models.openai").OpenAIAdapter
    )
    return adapter
