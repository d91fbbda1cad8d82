"""The certificates that outgoing connections trust."""

import asyncio
import os
import ssl
from functools import lru_cache

import httpx2


async def usual_trust(*, trust_env: bool = True) -> ssl.SSLContext:
    """Shared by every client, since reading the system's certificates takes tens of ms."""
    named = os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR")
    return await asyncio.to_thread(_read, *filter(None, named if trust_env else ()))


@lru_cache(maxsize=2)
def _read(*named_by_variables: str) -> ssl.SSLContext:
    return httpx2.create_ssl_context(trust_env=bool(named_by_variables))
