"""Signing in to a remote server, and out again. Workers find the tokens in the home."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from mcp.client.oauth import (
    AuthorizationFailedError,
    Challenge,
    OAuthError,
    OAuthUnavailableError,
    PreRegistrationRequiredError,
    authorize_in_browser,
)

from iriis.core.errors import IriisError
from iriis.tools.config import FILE_NAME, ServerConfig
from iriis.tools.oauth import FIXED_REDIRECT, auth_for
from iriis.tools.remote import SignInNeededError, addresses, connect_remote, has_key


async def sign_in(
    name: str, config: ServerConfig, home: Path, open_url: Callable[[str], Awaitable[object]]
) -> None:
    """`open_url` gets a loopback address that leads to the service's own page."""
    if has_key(config):
        raise IriisError(
            f"“{name}” has a key in its `headers` or `url`, which is used instead of a sign-in. "
            f"Take that out of {FILE_NAME} first."
        )
    url, challenge = await _endpoint(name, config, home)
    try:
        auth = await auth_for(name, url, config.oauth, home, discover=True)
        await authorize_in_browser(auth, challenge, open_url=open_url)
    except OAuthError as error:
        raise IriisError(f"Signing in to “{name}” failed. {_explain(error, config)}") from None


async def sign_out(name: str, config: ServerConfig, home: Path) -> bool | None:
    """Whether the service revoked the tokens too, or None if we held none."""
    revoked = []
    for url in dict(addresses(config)):
        auth = await auth_for(name, url, config.oauth, home)
        if await auth.get_tokens():
            revoked.append(await auth.delete_tokens())
    return all(revoked) if revoked else None


async def _endpoint(name: str, config: ServerConfig, home: Path) -> tuple[str, Challenge | None]:
    """Tokens belong to one exact address, and the owner may have given only its start."""
    try:
        async with asyncio.timeout(config.start_timeout), connect_remote(name, config, home) as to:
            assert to.url
            return to.url, None  # Some servers ask for a sign-in only when a tool is called.
    except SignInNeededError as needed:
        return needed.url, needed.challenge
    except TimeoutError:
        raise IriisError(f"“{name}” does not answer. Check that it runs, and its `url`.") from None


def _explain(error: OAuthError, config: ServerConfig) -> str:
    other_way = "If it takes a key instead, put that in its `headers`."
    match error:
        case PreRegistrationRequiredError():
            return (
                f"Register an app with {error.issuer}, with the redirect address "
                f"{config.oauth.redirect_uri or FIXED_REDIRECT}. Then give the server "
                f"`oauth: {{client_id: …, client_secret: …}}` in {FILE_NAME}. {other_way}"
            )
        case OAuthError(reason="port_unavailable"):
            return f"{error}. End what uses that port, or set `oauth.redirect_uri`."
        case AuthorizationFailedError() | OAuthUnavailableError():
            return f"{error}. Try again."
    return f"{error}. Check its `oauth` settings. {other_way}"
