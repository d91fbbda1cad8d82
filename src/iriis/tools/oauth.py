"""The tokens of remote servers. The command line obtains them, and workers use and renew them."""

import re
from pathlib import Path

from mcp.client.oauth import (
    AuthContext,
    FileOAuthStore,
    OAuthApp,
    RegisteredClient,
    ServerSettings,
    StoreKey,
    UserAuth,
)

from iriis.core.errors import SettingsError
from iriis.core.secrets import hold_secret
from iriis.tools.config import OAuthConfig

FOLDER = "oauth"
# A client that is registered by hand needs an address that is known beforehand.
FIXED_REDIRECT = "http://127.0.0.1:8419/callback"

_SECRET_FIELD = re.compile(r'"(access_token|refresh_token|client_secret)":\s*"([^"]+)"')


class _Store(FileOAuthStore):
    async def get(self, key: StoreKey) -> str | None:
        return _hold_secrets(key, await super().get(key))

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None
    ) -> bool:
        return await super().compare_and_set(key, expected, _hold_secrets(key, value), ttl)


def _hold_secrets(key: StoreKey, record: str | None) -> str | None:
    for field, secret in _SECRET_FIELD.findall(record or ""):
        hold_secret(secret, slot=(key, field))
    return record


async def auth_for(
    name: str, url: str, config: OAuthConfig, home: Path, *, discover: bool = False
) -> UserAuth:
    """Tokens are kept by name as well as address, so one service can be added for two accounts."""
    store = _Store(home / FOLDER, encryption_key=None)
    plain = _settings(config, None)
    lookup = OAuthApp("Iriis", store=store, server_settings={url: plain})
    unregistered = lookup.auth(url, user_id="owner", account=name)
    if not (client_id := config.client_id):
        return unregistered
    issuer = config.issuer
    if discover and not issuer and not await unregistered.get_tokens():
        issuer = (await unregistered.discover()).authorization_server.issuer

    async def current(_: AuthContext) -> ServerSettings:
        """Asked at each request, as the owner may sign in while a connection is open."""
        nonlocal issuer
        # The client's secret goes only to the issuer that the owner signed in with.
        if not issuer and (tokens := await unregistered.get_tokens()):
            issuer = tokens.authorization_server.issuer
        if not issuer:
            return plain
        secret = config.client_secret or None
        client = RegisteredClient(issuer=issuer, client_id=client_id, client_secret=secret)
        return _settings(config, client)

    app = OAuthApp("Iriis", store=store, server_settings=current)
    return app.auth(url, user_id="owner", account=name)


def _settings(config: OAuthConfig, client: RegisteredClient | None) -> ServerSettings:
    redirect = config.redirect_uri or (FIXED_REDIRECT if client else None)
    try:
        return ServerSettings(
            client=client,
            issuer=config.issuer,
            scopes=config.scopes,
            redirect_uri=redirect,
            allow_fixed_redirect_uri=redirect is not None,
        )
    except ValueError as error:
        raise SettingsError(f"Its `oauth` settings are wrong: {error}.") from None
