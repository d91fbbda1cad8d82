"""Subscribing a browser to Web Push."""

from base64 import urlsafe_b64decode
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Request
from pydantic import AfterValidator, BaseModel, Field

from iriis.api.auth import Caller, CallerDep
from iriis.api.backend import BackendDep
from iriis.api.devices import device_name
from iriis.api.origins import is_from_us
from iriis.core.errors import ConflictError, NotFoundError
from iriis.core.fetch import check_for_post
from iriis.store import push
from iriis.store.pages import Page

router = APIRouter(prefix="/api/push", tags=["notifications"])

_AUTH_BYTES = 16


def _decode(value: str) -> bytes:
    return urlsafe_b64decode(value + "==")


def _point(value: str) -> str:
    from iriis.channels.encryption import is_device_key  # It would slow every start.

    with suppress(ValueError):
        if is_device_key(_decode(value)):
            return value
    raise ValueError("It must be an uncompressed P-256 public key, in base64url")


def _secret(value: str) -> str:
    with suppress(ValueError):
        if len(_decode(value)) == _AUTH_BYTES:
            return value
    raise ValueError("It must be 16 bytes, in base64url")


class SubscriptionKeys(BaseModel):
    p256dh: Annotated[str, AfterValidator(_point)]
    auth: Annotated[str, AfterValidator(_secret)]


class SubscriptionRequest(BaseModel):
    """What `PushSubscription.toJSON()` gives."""

    endpoint: str = Field(max_length=2000, pattern=r"^[!-~]+$")
    keys: SubscriptionKeys


@dataclass(frozen=True)
class PushKey:
    key: str


@dataclass(frozen=True)
class PushDevice:
    id: UUID
    name: str
    created: datetime
    # Whether it is the device that asks.
    current: bool


@router.get("/key")
async def push_key(backend: BackendDep) -> PushKey:
    """The `applicationServerKey` to subscribe with."""
    from iriis.channels.vapid import load_vapid  # It would slow every start.

    return PushKey((await load_vapid(backend.db)).public_key)


@router.get("/subscriptions")
async def list_subscriptions(backend: BackendDep, caller: CallerDep) -> Page[PushDevice]:
    return Page([_shown(each, caller) for each in await push.subscriptions(backend.db)])


@router.post("/subscriptions")
async def subscribe(
    given: SubscriptionRequest, request: Request, backend: BackendDep, caller: CallerDep
) -> PushDevice:
    """It replaces the device's earlier one, and ends when the device's key does."""
    settings = backend.settings
    await check_for_post(given.endpoint, settings.web_allow)
    added = await push.subscribe(
        backend.db,
        given.endpoint,
        _decode(given.keys.p256dh),
        _decode(given.keys.auth),
        key=caller.key,
        name=device_name(request.headers.get("user-agent", "")),
        origin=request.headers.get("origin") if is_from_us(request, settings.public_url) else None,
    )
    if added is None:
        raise ConflictError("This device has just been signed out. Sign in again.")
    return _shown(added, caller)


@router.delete("/subscriptions/{id}", status_code=204)
async def unsubscribe(id: UUID, backend: BackendDep) -> None:
    if not await push.unsubscribe(backend.db, id):
        raise NotFoundError("There is no such subscription. /api/push/subscriptions lists them.")


def _shown(each: push.Subscription, caller: Caller) -> PushDevice:
    current = caller.key is not None and each.key == caller.key
    return PushDevice(each.id, each.name, each.created, current)
