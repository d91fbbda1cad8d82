"""The channels, what has gone out by them, and a way to try them."""

from uuid import UUID

from fastapi import APIRouter
from pydantic import BaseModel, Field

from iriis.api.backend import BackendDep
from iriis.api.fields import ActivityCursor, Limit, activity_of
from iriis.channels.states import ChannelState, channel_states
from iriis.core.notices import ChannelName
from iriis.store import deliveries, outcomes
from iriis.store.outcomes import Delivery
from iriis.store.pages import Page

router = APIRouter(prefix="/api", tags=["notifications"])


class TestRequest(BaseModel):
    channels: list[ChannelName] | None = Field(None, min_length=1, max_length=10)


@router.get("/channels")
async def list_channels(backend: BackendDep) -> Page[ChannelState]:
    return Page(await channel_states(backend.db, backend.settings))


@router.get("/deliveries")
async def list_deliveries(
    backend: BackendDep, failed: bool = False, cursor: ActivityCursor = "", limit: Limit = 50
) -> Page[Delivery]:
    """Newest first. With `failed`, only those that have a send with an error."""
    return await outcomes.recent(backend.db, activity_of(cursor), limit, failed=failed)


@router.post("/deliveries/test")
async def send_test(backend: BackendDep, request: TestRequest | None = None) -> Delivery:
    """A notification by every channel, or by `channels`. Read it again for its outcome."""
    id = await deliveries.add(
        backend.db,
        "test",
        "Test from Iriis",
        text="Notifications reach you here.",
        channels=request.channels if request else None,
    )
    return await outcomes.delivery(backend.db, id)


@router.get("/deliveries/{id}")
async def read_delivery(id: UUID, backend: BackendDep) -> Delivery:
    return await outcomes.delivery(backend.db, id)
