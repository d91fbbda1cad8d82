"""Webhooks: addresses at which another program may start one task, or signal one flow."""

import json
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated
from uuid import UUID, uuid4, uuid5

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import BaseModel, Field, JsonValue

from iriis.activities import flows
from iriis.api.auth import HOOKS, bearer_of
from iriis.api.backend import Backend, BackendDep
from iriis.api.fields import GoalText, Name, RowId
from iriis.api.webhook_body import payload_of
from iriis.core.background import Task
from iriis.core.errors import ConflictError, IriisError
from iriis.core.turns import DEFAULT_CONVERSATION
from iriis.flows.catalogue import full_name
from iriis.store import owner, tasks, webhooks
from iriis.store.database import Connection, transaction
from iriis.store.pages import Page
from iriis.store.webhooks import Webhook

router = APIRouter(tags=["webhooks"])

MOST_IN_A_MINUTE = 30
# Tasks run two at a time, so a longer line would keep the owner's own waiting.
MOST_OPEN_TASKS = 50

_DELIVERY_IDS = ("idempotency-key", "x-github-delivery", "webhook-id")
_NO_SECRET = (
    "This needs the webhook's own secret, as `Authorization: Bearer SECRET` or `?key=SECRET`. "
    "If it is lost or revoked, make another with `iriis webhooks add`."
)


class WebhookRequest(BaseModel):
    name: Name
    goal: GoalText | None = Field(None, description="Each delivery starts a task with this goal.")
    conversation: Name | None = Field(None, description="Where its tasks report.")
    flow: Name | None = Field(None, description="Or each delivery is a `signal` to this flow.")
    signal: Name | None = None


@dataclass(frozen=True)
class NewWebhook(Webhook):
    """`url` is there if the public address is known."""

    secret: str
    path: str
    url: str | None


@dataclass(frozen=True)
class Acknowledgement:
    """`duplicate` means that an earlier delivery had this id, and nothing more was done."""

    id: UUID
    task: UUID | None
    duplicate: bool


@router.get("/api/webhooks")
async def list_webhooks(backend: BackendDep) -> Page[Webhook]:
    return Page(await webhooks.listed(backend.db))


@router.post("/api/webhooks")
async def add_webhook(new: WebhookRequest, backend: BackendDep) -> NewWebhook:
    """The secret is shown this once."""
    if not (bool(new.flow) == bool(new.signal) != bool(new.goal)):
        raise IriisError(
            "Give either a `goal` for a task, or a `flow` and the `signal` to send it."
        )
    flow = full_name(await backend.fresh_catalogue(), new.flow) if new.flow else None
    secret = f"iriis_hook_{secrets.token_urlsafe(32)}"
    hook = await webhooks.add(
        backend.db,
        new.name,
        secret,
        goal=new.goal,
        conversation=new.conversation or DEFAULT_CONVERSATION,
        flow=flow,
        signal=new.signal,
    )
    path, public = f"{HOOKS}{hook.id}", backend.settings.public_url
    return NewWebhook(**vars(hook), secret=secret, path=path, url=public and public + path)


@router.delete("/api/webhooks/{id}", status_code=204)
async def revoke_webhook(id: RowId, backend: BackendDep) -> None:
    """For good. The tasks that it has started stay."""
    await webhooks.delete(backend.db, id)


async def _opened(id: RowId, request: Request, backend: BackendDep, key: str = "") -> Webhook:
    # A sender that is given only an address may have a Bearer token of its own as well.
    for secret in filter(None, (key, bearer_of(request))):
        if hook := await webhooks.opened_by(backend.db, id, secret):
            return hook
    raise HTTPException(401, _NO_SECRET, {"WWW-Authenticate": "Bearer"})


@router.post(HOOKS + "{id}", status_code=202)
async def deliver(
    hook: Annotated[Webhook, Depends(_opened)], request: Request, backend: BackendDep
) -> Acknowledgement:
    """Takes the webhook's secret, and no key. The delivery is committed before the answer."""
    payload = await payload_of(request)
    given = next(filter(None, map(request.headers.get, _DELIVERY_IDS)), None)
    delivery = uuid5(hook.id, given) if given else uuid4()
    if hook.goal:
        is_new = await _start_task(backend, hook, hook.goal, delivery, payload)
    else:
        is_new = await _signal_flow(backend, hook, delivery, payload)
    return Acknowledgement(delivery, delivery if hook.goal else None, duplicate=not is_new)


async def _start_task(
    backend: Backend, hook: Webhook, goal: str, id: UUID, payload: JsonValue
) -> bool:
    zone, now = str(await owner.timezone(backend.db, backend.settings)), datetime.now(UTC)
    text = payload if isinstance(payload, str) else json.dumps(payload, ensure_ascii=False)
    task = Task(
        id,
        hook.name,
        goal,
        source="owner",
        conversation=hook.conversation,
        repeat=None,
        zone=zone,
        watch=False,
        at=now,
        due=now,
        delivered=text or "(The body was empty.)",
    )
    async with transaction(backend.db) as db:
        if not await _admit(db, hook, id):
            return False
        await tasks.add(db, task)
        await webhooks.note_taken(db, id)
    backend.workflows.wake_soon("task", id)
    return True


async def _signal_flow(backend: Backend, hook: Webhook, id: UUID, payload: JsonValue) -> bool:
    async with transaction(backend.db) as db:
        if not await _admit(db, hook, id):
            return False
    reached = await flows.signal(
        *(backend.db, backend.workflows),
        flow=hook.flow,
        name=hook.signal or "",
        payload=payload,
        id=id,
        outside=True,
    )
    if not reached:  # To acknowledge it would be to lose it.
        raise ConflictError(
            "No job of this webhook's flow is open. Start one, and send this delivery again."
        )
    await webhooks.note_taken(backend.db, id)
    return True


async def _admit(db: Connection, hook: Webhook, delivery: UUID) -> bool:
    """False for a redelivery, which no limit applies to."""
    await webhooks.lock(db, hook.id)
    if await webhooks.was_taken(db, delivery):
        return False
    load = await webhooks.load(db, hook.id)
    if load.recent >= MOST_IN_A_MINUTE:
        raise _too_many(f"A webhook takes {MOST_IN_A_MINUTE} deliveries a minute.")
    if load.open_tasks >= MOST_OPEN_TASKS:
        raise _too_many(f"{MOST_OPEN_TASKS} tasks of this webhook are still waiting.")
    await webhooks.note_delivery(db, hook.id, delivery)
    return True


def _too_many(cause: str) -> HTTPException:
    return HTTPException(429, f"{cause} Send this one again in a minute.", {"Retry-After": "60"})
