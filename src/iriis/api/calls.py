"""Calls and reminders."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID, uuid4

from fastapi import APIRouter, Query
from fastapi.sse import EventSourceResponse
from pydantic import BaseModel

from iriis.activities import calls as life
from iriis.api.backend import Backend, BackendDep
from iriis.api.fields import ActivityCursor, Limit, Name, RowId, ShortText, activity_of
from iriis.api.schedules import Timed, in_words, schedule_of
from iriis.core.calls import Call, CallKind, CallStatus
from iriis.core.tasks import wait_at_most
from iriis.core.turns import DEFAULT_CONVERSATION
from iriis.store import calls
from iriis.store.pages import Page

router = APIRouter(prefix="/api", tags=["calls"])

Statuses = Annotated[list[CallStatus] | None, Query()]


@dataclass(frozen=True)
class ShownCall(Call):
    """`repeats` is the rule in words. `again` names the missed call that this rings again for."""

    repeats: str | None = None


class NewReminder(Timed):
    reason: ShortText
    conversation: Name = DEFAULT_CONVERSATION


class NewCall(NewReminder):
    opening: ShortText | None = None


class Ringing(BaseModel):
    calls: list[ShownCall]


@router.get("/calls")
async def list_calls(
    backend: BackendDep, status: Statuses = None, cursor: ActivityCursor = "", limit: Limit = 50
) -> Page[ShownCall]:
    """The latest first; but if only open ones are asked for, the soonest."""
    return await _listed(backend, "call", status, cursor, limit)


@router.post("/calls")
async def add_call(new: NewCall, backend: BackendDep) -> ShownCall:
    return await add_call_as(uuid4(), new, backend)


async def add_call_as(id: UUID, new: NewCall, backend: Backend) -> ShownCall:
    return await _add(backend, id, "call", new, new.opening)


@router.get("/calls/ringing", response_class=EventSourceResponse)
async def follow_ringing(backend: BackendDep) -> AsyncIterator[Ringing]:
    """The calls that are ringing: at once, and then at each change."""
    with backend.listener.watch(calls.TOPIC) as changed:
        last = None
        while True:
            now = (await _listed(backend, "call", ["ringing"], "", 50)).items
            if now != last:
                yield Ringing(calls=(last := now))
            await wait_at_most(changed, 30)


@router.get("/calls/{id}")
async def read_call(id: RowId, backend: BackendDep) -> ShownCall:
    return _shown(await calls.find(backend.db, id, "call"))


@router.post("/calls/{id}/answer")
async def answer_call(id: RowId, backend: BackendDep) -> ShownCall:
    """Iriis speaks first, in its conversation. If it has stopped ringing, this calls back."""
    return _shown(await life.answer(backend.db, backend.workflows, id))


@router.post("/calls/{id}/decline")
async def decline_call(id: RowId, backend: BackendDep) -> ShownCall:
    return _shown(await life.decline(backend.db, backend.workflows, id))


@router.post("/calls/{id}/cancel")
async def cancel_call(id: RowId, backend: BackendDep) -> ShownCall:
    """With all its repeats."""
    return _shown(await life.cancel(backend.db, backend.workflows, id, "call"))


@router.delete("/calls/{id}", status_code=204)
async def delete_call(id: RowId, backend: BackendDep) -> None:
    """For good, with all its repeats, past and to come."""
    await life.delete(backend.db, backend.workflows, id, "call")


@router.get("/reminders")
async def list_reminders(
    backend: BackendDep, status: Statuses = None, cursor: ActivityCursor = "", limit: Limit = 50
) -> Page[ShownCall]:
    return await _listed(backend, "reminder", status, cursor, limit)


@router.post("/reminders")
async def add_reminder(new: NewReminder, backend: BackendDep) -> ShownCall:
    return await _add(backend, uuid4(), "reminder", new, None)


@router.get("/reminders/{id}")
async def read_reminder(id: RowId, backend: BackendDep) -> ShownCall:
    return _shown(await calls.find(backend.db, id, "reminder"))


@router.post("/reminders/{id}/cancel")
async def cancel_reminder(id: RowId, backend: BackendDep) -> ShownCall:
    return _shown(await life.cancel(backend.db, backend.workflows, id, "reminder"))


@router.delete("/reminders/{id}", status_code=204)
async def delete_reminder(id: RowId, backend: BackendDep) -> None:
    await life.delete(backend.db, backend.workflows, id, "reminder")


async def _add(
    backend: Backend, id: UUID, kind: CallKind, new: NewReminder, opening: str | None
) -> ShownCall:
    at, rule, zone = await schedule_of(backend, new, required=True)
    call = Call(id, kind, id, at, new.reason, opening, rule, zone, "owner", new.conversation)
    await calls.add(backend.db, call)
    await backend.workflows.start_or_retry(kind, id)
    return _shown(call)


async def _listed(
    backend: Backend, kind: CallKind, status: list[CallStatus] | None, cursor: str, limit: int
) -> Page[ShownCall]:
    found = await calls.listed(backend.db, kind, status, activity_of(cursor), limit)
    return Page(list(map(_shown, found.items)), found.next)


def _shown(call: Call) -> ShownCall:
    return ShownCall(**vars(call), repeats=in_words(call.repeat))
