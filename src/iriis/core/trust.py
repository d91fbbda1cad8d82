"""The certificates that outgoing connections trust."""

import asyncio
import os
import ssl
from functools import lru_cache

import httpx2


async def usual_trust() -> ssl.SSLContext:
    """Shared by every client, since reading the system's certificates takes tens of ms."""
    return await asyncio.to_thread(_read, os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR"))


@lru_cache(maxsize=1)
def _read(*named_by_variables: str | None) -> ssl.SSLContext:
    return httpx2.create_ssl_context()
