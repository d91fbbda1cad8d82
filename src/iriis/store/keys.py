"""Bearer keys and one-time sign-in codes. Only their digests are stored."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

from iriis.core.errors import NotFoundError
from iriis.store.database import Db

CODE_LIFETIME = timedelta(hours=1)
_USE_PRECISION = timedelta(minutes=10)

Kind = Literal["key", "device", "desktop"]


@dataclass(frozen=True)
class KeyInfo:
    id: UUID
    name: str
    kind: Kind
    created: datetime
    last_used: datetime | None
    # Whether it is the key that asks.
    current: bool


def new_key() -> str:
    return f"iriis_{secrets.token_urlsafe(32)}"


def digest(secret: str) -> bytes:
    # The secrets are long and random, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode("utf-8", "replace")).digest()


async def lock(db: Db) -> None:
    """Until the transaction ends, so that APIs which start together make one key between them."""
    await db.execute("SELECT pg_advisory_xact_lock(hashtext('iriis keys'))")


async def add(db: Db, name: str, kind: Kind, key: str) -> UUID | None:
    """None if the key is known already. A revoked key stays revoked."""
    added: UUID | None = await db.fetchval(
        """
        INSERT INTO keys (name, kind, digest) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING
        RETURNING id
        """,
        name,
        kind,
        digest(key),
    )
    return added


async def is_valid(db: Db, key: str) -> bool:
    query = "SELECT true FROM keys WHERE digest = $1 AND revoked IS NULL"
    return bool(await db.fetchval(query, digest(key)))


async def stands(db: Db, key: UUID) -> bool:
    return bool(await db.fetchval("SELECT revoked IS NULL FROM keys WHERE id = $1", key))


async def desktop_for_fixed(db: Db, key: str) -> UUID | None:
    """The row that stands for a key of IRIIS_KEYS as a desktop. None once that is revoked.

    No key has its digest, so it opens nothing after the key has left the setting.
    """
    row: UUID | None = await db.fetchval(
        """
        INSERT INTO keys (name, kind, digest) VALUES ('IRIIS_KEYS', 'desktop', $1)
        ON CONFLICT (digest) DO UPDATE SET last_used = now() WHERE keys.revoked IS NULL
        RETURNING id
        """,
        b"fixed:" + digest(key),
    )
    return row


async def use(db: Db, key: str, *, desktop: bool = False) -> UUID | None:
    """The id of a valid key. Its use is noted only now and then, to spare requests a write.

    A desktop's key is valid only with `desktop`, and a signed-in browser's only without.
    """
    row = await db.fetchrow(
        "SELECT id, last_used > now() - $2::interval AS noted FROM keys "
        "WHERE digest = $1 AND revoked IS NULL AND kind <> $3",
        digest(key),
        _USE_PRECISION,
        "device" if desktop else "desktop",
    )
    if row and not row["noted"]:
        await db.execute("UPDATE keys SET last_used = now() WHERE id = $1", row["id"])
    return row["id"] if row else None


async def active(db: Db, current: UUID | None) -> list[KeyInfo]:
    query = """
        SELECT id, name, kind, created, last_used, id IS NOT DISTINCT FROM $1
        FROM keys WHERE revoked IS NULL ORDER BY created
    """
    return [KeyInfo(*row) for row in await db.fetch(query, current)]


async def revoke_device(db: Db, key: UUID | None) -> None:
    """Does nothing to any other kind of key."""
    query = "UPDATE keys SET revoked = coalesce(revoked, now()) WHERE id = $1 AND kind = 'device'"
    await db.execute(query, key)


async def revoke(db: Db, key: UUID) -> None:
    query = "UPDATE keys SET revoked = coalesce(revoked, now()) WHERE id = $1 RETURNING true"
    if not await db.fetchval(query, key):
        raise NotFoundError("There is no key with that id. `iriis keys` lists them.")


async def new_code(db: Db) -> tuple[str, datetime]:
    """The code, and when it expires."""
    code = secrets.token_urlsafe(24)
    expires: datetime = await db.fetchval(
        """
        WITH expired AS (DELETE FROM sign_in_codes WHERE expires < now())
        INSERT INTO sign_in_codes VALUES ($1, now() + $2) RETURNING expires
        """,
        digest(code),
        CODE_LIFETIME,
    )
    return code, expires


async def spend_code(db: Db, code: str) -> bool:
    query = "DELETE FROM sign_in_codes WHERE digest = $1 RETURNING expires > now()"
    return bool(await db.fetchval(query, digest(code)))
