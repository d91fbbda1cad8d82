"""Keys, and signing a browser in."""

from dataclasses import dataclass
from uuid import UUID

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response
from pydantic import BaseModel

from iriis.api.auth import COOKIE
from iriis.api.backend import Backend, BackendDep
from iriis.api.fields import Name
from iriis.api.problems import problem
from iriis.core.files import write_private
from iriis.core.running import home_key, key_file
from iriis.store import keys
from iriis.store.database import Db
from iriis.store.pages import Page

router = APIRouter(tags=["keys"])

_COOKIE_SECONDS = 400 * 24 * 3600  # The most that browsers allow.


class KeyRequest(BaseModel):
    name: Name


@dataclass(frozen=True)
class NewKey:
    id: UUID
    name: str
    key: str


@dataclass(frozen=True)
class SignInLink:
    path: str


@router.get("/api/keys")
async def list_keys(backend: BackendDep) -> Page[keys.KeyInfo]:
    return Page(await keys.active(backend.db))


@router.post("/api/keys")
async def add_key(request: KeyRequest, backend: BackendDep) -> NewKey:
    """The key is shown this once."""
    return await _issue(backend.db, request.name)


@router.delete("/api/keys/{key}", status_code=204)
async def revoke_key(key: UUID, backend: BackendDep) -> None:
    await keys.revoke(backend.db, key)


@router.post("/api/sign-in-links")
async def new_sign_in_link(backend: BackendDep) -> SignInLink:
    """A link that signs in one browser, within the hour."""
    return SignInLink(f"/sign-in?code={await keys.new_code(backend.db)}")


@router.get("/sign-in", include_in_schema=False)
async def sign_in(request: Request, backend: BackendDep, code: str = "") -> Response:
    if not await keys.spend_code(backend.db, code):
        return problem(401, "This link is used up or too old. `iriis sign-in` prints a new one.")
    response = RedirectResponse("/", 303)
    response.set_cookie(
        COOKIE,
        (await _issue(backend.db, "browser")).key,
        max_age=_COOKIE_SECONDS,
        httponly=True,
        secure=request.url.scheme == "https",
        samesite="lax",
    )
    return response


async def ensure_home_key(backend: Backend) -> None:
    """There is always a key. The command line finds it in the home."""
    if key := home_key(backend.settings):
        await keys.add(backend.db, "command line", key)
    if not key or not await keys.is_valid(backend.db, key):
        issued = await _issue(backend.db, "command line")
        write_private(key_file(backend.settings), issued.key + "\n")


async def _issue(db: Db, name: str) -> NewKey:
    key = keys.new_key()
    info = await keys.add(db, name, key)
    assert info, "a new key is random, so it cannot be known already"
    return NewKey(info.id, name, key)
