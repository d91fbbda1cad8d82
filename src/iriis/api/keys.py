"""Bearer keys, and the keys of signed-in devices."""

from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from fastapi import APIRouter
from pydantic import BaseModel

from iriis.api.auth import CallerDep
from iriis.api.backend import Backend, BackendDep
from iriis.api.fields import Name
from iriis.core.files import write_private
from iriis.core.running import home_key, key_file
from iriis.store import keys
from iriis.store.database import Db, transaction
from iriis.store.pages import Page

router = APIRouter(tags=["keys"])


class KeyRequest(BaseModel):
    """A `desktop` key opens the desktop agent's socket, and nothing else."""

    name: Name
    kind: Literal["key", "desktop"] | None = None


@dataclass(frozen=True)
class NewKey:
    id: UUID
    name: str
    key: str


@router.get("/api/keys")
async def list_keys(backend: BackendDep, caller: CallerDep) -> Page[keys.KeyInfo]:
    return Page(await keys.active(backend.db, current=caller.key))


@router.post("/api/keys")
async def add_key(request: KeyRequest, backend: BackendDep) -> NewKey:
    """The key is shown this once."""
    return await issue(backend.db, request.name, request.kind or "key")


@router.delete("/api/keys/{key}", status_code=204)
async def revoke_key(key: UUID, backend: BackendDep) -> None:
    await keys.revoke(backend.db, key)


async def ensure_home_key(backend: Backend) -> None:
    """There is always a key. The command line finds it in the home."""
    async with transaction(backend.db) as db:
        await keys.lock(db)
        if key := home_key(backend.settings):
            await keys.add(db, "command line", "key", key)
        if not key or not await keys.is_valid(db, key):
            issued = await issue(db, "command line", "key")
            write_private(key_file(backend.settings), issued.key + "\n")


async def issue(db: Db, name: str, kind: keys.Kind) -> NewKey:
    key = keys.new_key()
    added = await keys.add(db, name, kind, key)
    assert added, "a new key is random, so it cannot be known already"
    return NewKey(added, name, key)
