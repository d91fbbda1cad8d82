"""The tokens of remote servers. The command line obtains them, and workers use and renew them."""

import re
from pathlib import Path

from mcp.client.oauth import (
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

    def build(client: RegisteredClient | None) -> UserAuth:
        redirect = config.redirect_uri or (FIXED_REDIRECT if client else None)
        try:
            settings = ServerSettings(
                client=client,
                issuer=config.issuer,
                scopes=config.scopes,
                redirect_uri=redirect,
                allow_fixed_redirect_uri=redirect is not None,
            )
        except ValueError as error:
            raise SettingsError(f"Its `oauth` settings are wrong: {error}.") from None
        app = OAuthApp("Iriis", store=store, server_settings={url: settings})
        return app.auth(url, user_id="owner", account=name)

    auth = build(None)
    if not config.client_id:
        return auth
    # The client's secret goes only to the issuer that the owner signed in with.
    issuer = config.issuer
    if not issuer and (tokens := await auth.get_tokens()):
        issuer = tokens.authorization_server.issuer
    if not issuer and discover:
        issuer = (await auth.discover()).authorization_server.issuer
    if not issuer:
        return auth
    secret = config.client_secret or None
    return build(RegisteredClient(issuer=issuer, client_id=config.client_id, client_secret=secret))
