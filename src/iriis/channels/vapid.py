"""How Iriis proves to a push service that it is the one whom a browser subscribed to."""

import re
import time
from base64 import urlsafe_b64encode
from collections.abc import Iterable
from urllib.parse import urlsplit

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from iriis.core.fetch import is_numeric
from iriis.store import push
from iriis.store.database import Db

# Apple refuses a subject on any of these, or they are as unreachable as those that it refuses.
_PRIVATE_NAME = re.compile(
    r"^[^.]*$|\.(?:localhost|local|localdomain|invalid|test|example|internal|lan|home|corp|arpa)$"
)
# The domain is reserved for documentation, so this names nobody.
_NOBODY = "mailto:iriis@example.com"
# A day is the most that is allowed, and clocks differ.
_LIFETIME = 12 * 3600
# Apple asks for a new token no more often than hourly.
_REUSE = 2 * 3600


def subject_among(addresses: Iterable[str | None]) -> str:
    """The first that has a name on the internet, without its port."""
    for address in addresses:
        host = (urlsplit(address or "").hostname or "").rstrip(".")
        if host.isascii() and not is_numeric(host) and not _PRIVATE_NAME.search(host):
            return f"https://{host}"
    return _NOBODY


class Vapid:
    def __init__(self, pem: str) -> None:
        key = serialization.load_pem_private_key(pem.encode(), None)
        assert isinstance(key, ec.EllipticCurvePrivateKey), "only `_new_key` makes them"
        point = key.public_key().public_bytes(
            serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        )
        self.public_key = urlsafe_b64encode(point).decode().rstrip("=")
        self._key = key
        self._tokens: dict[tuple[str, str], tuple[int, str]] = {}

    def authorization(self, audience: str, subject: str) -> str:
        now = int(time.time())
        made, token = self._tokens.get((audience, subject), (0, ""))
        if not 0 <= now - made < _REUSE:
            claims = {"aud": audience, "sub": subject, "exp": now + _LIFETIME}
            token = jwt.encode(claims, self._key, "ES256")
            self._tokens[audience, subject] = now, token
        return f"vapid t={token}, k={self.public_key}"


async def load_vapid(db: Db) -> Vapid:
    return Vapid(await push.vapid_key(db, _new_key))


def _new_key() -> str:
    pem = ec.generate_private_key(ec.SECP256R1()).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return pem.decode()
