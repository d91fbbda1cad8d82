"""A server that is reached over HTTP."""

import shlex
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
from mcp.client.oauth import (
    AuthorizationRequiredError,
    Challenge,
    OAuthError,
    OAuthUnavailableError,
)
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from iriis.core.errors import IriisError, describe, root_cause
from iriis.core.trust import usual_trust
from iriis.tools.config import ServerConfig
from iriis.tools.connection import Connection, Exchange, exchange
from iriis.tools.oauth import auth_for

_LONGEST_EVENT = 100_000_000


def how_to_sign_in(name: str, challenge: Challenge | None) -> str:
    command = f"`iriis tools login {shlex.quote(name)}`"
    if challenge and challenge.insufficient_scope:
        return f"Add {', '.join(challenge.scopes)} to its `oauth.scopes`, and run {command}."
    return f"Run {command}, or put a key in its `headers`."


class SignInNeededError(IriisError):
    def __init__(self, name: str, url: str, challenge: Challenge | None = None) -> None:
        super().__init__(f"It needs you to sign in. {how_to_sign_in(name, challenge)}")
        self.url, self.challenge = url, challenge


class _WrongAddressError(IriisError):
    """Something answers there, but not as an MCP server."""


def addresses(config: ServerConfig) -> list[tuple[str, bool]]:
    """Where to look for the server, likeliest first, and whether to speak the older SSE there."""
    url = (config.url or "").strip()
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise IriisError("Its `url` is not a web address. Write it like https://example.com/mcp.")
    path = parts.path.rstrip("/")
    mcp, sse = (parts._replace(path=f"{path}/{end}").geturl() for end in ("mcp", "sse"))
    if config.transport == "sse" or path.endswith("/sse"):
        return [(url, True), (url, False)] + ([] if path else [(sse, True)])
    if path.endswith("/mcp"):
        return [(url, False), (url, True)]
    if path:
        return [(url, False), (mcp, False), (url, True)]
    return [(mcp, False), (url, False), (sse, True)]


def clean_headers(config: ServerConfig) -> dict[str, str]:
    """A pasted key often brings a line break along, which no header may hold."""
    headers = {name.strip(): " ".join(value.split()) for name, value in config.headers.items()}
    for name, value in headers.items():
        if not (name + value).isascii():
            raise IriisError(f"Its header {name} holds a non-ASCII character. Paste it again.")
    return {name: value for name, value in headers.items() if value}


def has_key(config: ServerConfig) -> bool:
    """Whether its requests carry an Authorization header, which OAuth would replace."""
    url, _ = addresses(config)[0]
    return "authorization" in map(str.lower, clean_headers(config)) or bool(urlsplit(url).password)


@asynccontextmanager
async def connect_remote(name: str, config: ServerConfig, home: Path) -> AsyncIterator[Connection]:
    refusals: list[IriisError] = []
    async with AsyncExitStack() as stack:
        for url, sse in addresses(config):
            try:
                connection = await stack.enter_async_context(_at(name, config, home, url, sse))
            except (SignInNeededError, _WrongAddressError) as error:
                refusals.append(error)
            else:
                yield connection
                return
    raise next((each for each in refusals if isinstance(each, SignInNeededError)), refusals[0])


@asynccontextmanager
async def _at(
    name: str, config: ServerConfig, home: Path, url: str, sse: bool
) -> AsyncIterator[Connection]:
    headers = clean_headers(config)
    connection, opening = Connection(), Exchange()

    async def note_status(response: httpx2.Response) -> None:
        opening.status = response.status_code
        if (seen := exchange.get()) and response.request.method == "POST":
            seen.status = response.status_code

    trust_env = urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1")
    http = httpx2.AsyncClient(
        headers=headers,
        auth=None if has_key(config) else await auth_for(name, url, config.oauth, home),
        timeout=httpx2.Timeout(None, connect=10),  # Each request of ours has its own limit.
        # A write on a kept connection that the server has just closed would end as unknown.
        limits=httpx2.Limits(keepalive_expiry=1.5),
        event_hooks={"request": [_hurry_goodbye], "response": [note_status]},
        verify=await usual_trust(trust_env=trust_env),
        trust_env=trust_env,
    )
    try:
        async with AsyncExitStack() as stack:
            if sse:
                transport = sse_client(
                    url, httpx_client_factory=lambda *_, **__: http, max_sse_event_size=None
                )
            else:
                transport = streamable_http_client(
                    url,
                    http_client=await stack.enter_async_context(http),
                    max_sse_event_size=_LONGEST_EVENT,
                    keep_open_on_network_error=True,
                )
            await stack.enter_async_context(connection.over(transport))
            connection.url = url
            yield connection
    except Exception as error:
        if connection.url:
            raise
        raise _explain(name, url, root_cause(error), opening.status) from error


async def _hurry_goodbye(request: httpx2.Request) -> None:
    """Ending the session of a server that hangs must not hold up the next one."""
    if request.method == "DELETE":
        request.extensions["timeout"] = httpx2.Timeout(1).as_dict()


def _explain(name: str, url: str, error: BaseException, status: int | None) -> IriisError:
    host = urlsplit(url).netloc.rpartition("@")[2]  # The rest of an address may hold a key.
    if isinstance(error, AuthorizationRequiredError):
        return SignInNeededError(name, url, error.challenge)
    if isinstance(error, OAuthUnavailableError):
        return IriisError(f"Its sign-in could not be renewed: {error}. Iriis will keep trying.")
    if isinstance(error, OAuthError):
        return SignInNeededError(name, url)
    if status in (401, 403):
        return _WrongAddressError(
            f"{host} refused the request (HTTP {status}). Check the key in its `headers`, or take "
            f"that out and run `iriis tools login {shlex.quote(name)}`."
        )
    if status is None:
        cause = describe(error.__cause__ or error)
        return IriisError(f"{host} cannot be reached ({cause}). Check that it runs, and its `url`.")
    if status >= 500 or status == 429:
        return IriisError(f"{host} answered HTTP {status}. Iriis will keep trying.")
    return _WrongAddressError(
        f"{host} does not answer as an MCP server (HTTP {status}: {error}). Check its `url`."
    )
