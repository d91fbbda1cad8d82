"""The changes that workspaces offer. Only these routes can put them into a repository."""

import asyncio
from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import BaseModel, Field, StrictInt

from iriis.activities import offers
from iriis.api.backend import BackendDep
from iriis.api.fields import ActivityCursor, Limit, RowId, activity_of
from iriis.store import changes
from iriis.store.changes import Offer
from iriis.store.pages import Page
from iriis.workspace.changes import unpack
from iriis.workspace.review import ShownFile, review

router = APIRouter(prefix="/api", tags=["workspace"])


@dataclass(frozen=True)
class OfferedDiff:
    digest: str
    files: list[ShownFile]


class OfferDecision(BaseModel):
    digest: str = Field(max_length=64, description="That of the diff which was reviewed.")
    approved: list[StrictInt] = Field(max_length=100_000, description="None rejects it all.")


@router.get("/changes")
async def list_offers(
    backend: BackendDep, cursor: ActivityCursor = "", limit: Limit = 50
) -> Page[Offer]:
    return await changes.listed(backend.db, activity_of(cursor), limit)


@router.get("/changes/{id}")
async def read_offer(id: RowId, backend: BackendDep) -> Offer:
    return await changes.find(backend.db, id)


@router.get("/changes/{id}/diff")
async def read_diff(id: RowId, backend: BackendDep) -> OfferedDiff:
    offer, content = await changes.find(backend.db, id), await changes.content(backend.db, id)
    return OfferedDiff(offer.digest, await asyncio.to_thread(lambda: review(unpack(content))))


@router.post("/changes/{id}/decision")
async def decide_on_offer(id: RowId, decision: OfferDecision, backend: BackendDep) -> Offer:
    """Applies the approved hunks, once. The status says how it went. 409 if decided otherwise."""
    settings = backend.live_settings.current()
    return await offers.decide(backend.db, settings, id, decision.digest, decision.approved)
