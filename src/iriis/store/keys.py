"""Bearer keys and one-time sign-in codes. Only their digests are stored."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from iriis.core.errors import NotFoundError
from iriis.store.database import Db

CODE_LIFETIME = timedelta(hours=1)


@dataclass(frozen=True)
class KeyInfo:
    id: UUID
    name: str
    created: datetime


def new_key() -> str:
    return f"iriis_{secrets.token_urlsafe(32)}"


def digest(secret: str) -> bytes:
    # The secrets are long and random, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode("utf-8", "replace")).digest()


async def add(db: Db, name: str, key: str) -> KeyInfo | None:
    """None if the key is known already. A revoked key stays revoked."""
    row = await db.fetchrow(
        """
        INSERT INTO keys (name, digest) VALUES ($1, $2) ON CONFLICT DO NOTHING
        RETURNING id, name, created
        """,
        name,
        digest(key),
    )
    return KeyInfo(*row) if row else None


async def is_valid(db: Db, key: str) -> bool:
    query = "SELECT true FROM keys WHERE digest = $1 AND revoked IS NULL"
    return bool(await db.fetchval(query, digest(key)))


async def active(db: Db) -> list[KeyInfo]:
    query = "SELECT id, name, created FROM keys WHERE revoked IS NULL ORDER BY created"
    return [KeyInfo(*row) for row in await db.fetch(query)]


async def revoke(db: Db, key: UUID) -> None:
    query = "UPDATE keys SET revoked = coalesce(revoked, now()) WHERE id = $1 RETURNING true"
    if not await db.fetchval(query, key):
        raise NotFoundError("There is no key with that id. `iriis keys` lists them.")


async def new_code(db: Db) -> str:
    code = secrets.token_urlsafe(24)
    await db.execute(
        """
        WITH expired AS (DELETE FROM sign_in_codes WHERE expires < now())
        INSERT INTO sign_in_codes VALUES ($1, now() + $2)
        """,
        digest(code),
        CODE_LIFETIME,
    )
    return code


async def spend_code(db: Db, code: str) -> bool:
    query = "DELETE FROM sign_in_codes WHERE digest = $1 RETURNING expires > now()"
    return bool(await db.fetchval(query, digest(code)))
