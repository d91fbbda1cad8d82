"""Signing a browser in and out. Each gets a key of its own, in a cookie."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response
from pydantic import BaseModel, StringConstraints

from iriis.api.attempts import attempts_of, too_many
from iriis.api.auth import CallerDep, cookie_name, identify
from iriis.api.backend import Backend, BackendDep
from iriis.api.devices import device_name
from iriis.api.keys import issue
from iriis.api.origins import OTHER_SITE, is_from_us, is_secure
from iriis.api.problems import problem
from iriis.store import keys

router = APIRouter(tags=["keys"])

_COOKIE_SECONDS = 400 * 24 * 3600  # The most that browsers allow.
_CODE_IN_LINK = re.compile(r"[?&]code=([\w-]+)")
_OLD_LINK = "This link is used up or too old. `iriis sign-in` prints a new one."
_WRONG_CODE = (
    "That link or code is wrong, used up or too old. Get a new one from “Pair a device” "
    "in Settings, or from `iriis sign-in`."
)


class SignInRequest(BaseModel):
    code: Annotated[str, StringConstraints(strip_whitespace=True, max_length=4096)]


@dataclass(frozen=True)
class SignInLink:
    path: str
    url: str | None
    expires: datetime


@router.post("/api/sign-in-links")
async def new_sign_in_link(backend: BackendDep) -> SignInLink:
    """A link that signs in one browser, within the hour."""
    code, expires = await keys.new_code(backend.db)
    path, public_url = f"/sign-in?code={code}", backend.settings.public_url
    return SignInLink(path, public_url + path if public_url else None, expires)


@router.head("/sign-in", include_in_schema=False)
async def look_at_link() -> Response:
    """Link checkers ask first, and must not use the code up."""
    return Response()


@router.get("/sign-in", include_in_schema=False)
async def follow_link(request: Request, backend: BackendDep, code: str = "") -> Response:
    attempts, address = attempts_of(request)
    browser = "text/html" in request.headers.get("accept", "")
    wait = attempts.begin(address)
    if not wait and await keys.spend_code(backend.db, code):
        attempts.forgive(address)
        return await _admit(request, backend, RedirectResponse("/", 303))
    if browser and await identify(backend, request.cookies.get(cookie_name(backend))):
        if not wait:  # A bookmark of the link is no guess.
            attempts.forgive(address)
        return RedirectResponse("/", 303)
    if wait:
        return too_many(wait)
    return RedirectResponse("/#/sign-in/expired", 303) if browser else problem(401, _OLD_LINK)


@router.post("/sign-in", status_code=204)
async def sign_in(given: SignInRequest, request: Request, backend: BackendDep) -> Response:
    """Takes a code, a whole link or a key: an app installed on iOS has cookies of its own."""
    if not is_from_us(request, backend.settings.public_url):
        return problem(403, OTHER_SITE)
    if not await identify(backend, given.code):  # A right key is never locked out.
        attempts, address = attempts_of(request)
        if wait := attempts.begin(address):
            return too_many(wait)
        link = _CODE_IN_LINK.search(given.code)
        if not await keys.spend_code(backend.db, link[1] if link else given.code):
            return problem(401, _WRONG_CODE)
        attempts.forgive(address)
    return await _admit(request, backend, Response(status_code=204))


@router.post("/api/sign-out", status_code=204)
async def sign_out(request: Request, backend: BackendDep, caller: CallerDep) -> Response:
    """Revokes this device's key. A bearer key is left alone."""
    await keys.revoke_device(backend.db, caller.key)
    return _with_cookie(request, backend, Response(status_code=204), "")


async def _admit(request: Request, backend: Backend, response: Response) -> Response:
    device = await issue(backend.db, device_name(request.headers.get("user-agent", "")), "device")
    # The new cookie replaces the old, whose key would otherwise stay valid with no holder.
    if earlier := await identify(backend, request.cookies.get(cookie_name(backend))):
        await keys.revoke_device(backend.db, earlier.key)
    return _with_cookie(request, backend, response, device.key)


def _with_cookie(request: Request, backend: Backend, response: Response, key: str) -> Response:
    response.set_cookie(
        cookie_name(backend),
        key,
        max_age=_COOKIE_SECONDS if key else 0,
        httponly=True,
        secure=is_secure(request, backend.settings.public_url),
        samesite="lax",
    )
    return response
