"""The owner's control of what Iriis knows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Annotated, get_args

from fastapi import APIRouter, Query
from pydantic import BaseModel, BeforeValidator, Field

from iriis.api.backend import Backend, BackendDep
from iriis.api.fields import (
    MOST_ITEMS,
    Limit,
    MessageText,
    NumberCursor,
    NumberId,
    number_of,
    page_of,
)
from iriis.core.mind import OF_THE_SELF, Draft, Item, Kind, Origin, Source, State
from iriis.memory import mind as changes
from iriis.memory.wording import terms
from iriis.store import mind, sources, studies
from iriis.store.database import Db, transaction
from iriis.store.pages import Page
from iriis.store.sources import ShownSource

router = APIRouter(prefix="/api/memory", tags=["memory"])

_LISTED = [kind for kind in get_args(Kind) if kind not in OF_THE_SELF]
_OTHER_NAMES = {
    "observation": "fact",
    "people": "person",
    "playbook": "rule",
    "open_loop": "loop",
    "growth_area": "growth",
}


def _kind(value: object) -> object:
    return _OTHER_NAMES.get(value, value) if isinstance(value, str) else value


AnyKind = Annotated[Kind, BeforeValidator(_kind)]
Importance = Annotated[float, Field(ge=1, le=10)]
ItemId = NumberId


@dataclass(frozen=True)
class MemoryItem(Item):
    """`source` is how it was first learned. A mood's `valence` is as far as it has faded."""

    source: Origin


@dataclass(frozen=True)
class MemoryDetail(MemoryItem):
    sources: list[ShownSource]
    versions: list[MemoryItem]


@dataclass(frozen=True)
class MemoryCount:
    kind: Kind
    state: State
    count: int


@dataclass(frozen=True)
class Studies:
    waiting: int


class NewItem(BaseModel):
    text: MessageText
    kind: AnyKind = "fact"
    importance: Importance = 7


class ItemChange(BaseModel):
    text: MessageText | None = None
    kind: AnyKind | None = None
    importance: Importance | None = None


@router.get("")
async def list_memory(
    backend: BackendDep,
    q: Annotated[str, Query(max_length=2000)] = "",
    kind: Annotated[list[AnyKind] | None, Query()] = None,
    state: State = "active",
    cursor: NumberCursor = "",
    limit: Limit = 50,
) -> Page[MemoryItem]:
    """Newest first, or with `q` best first. The mood and the persona are listed only by `kind`."""
    db, kinds = backend.db, kind or _LISTED
    if not q.strip():
        found = await mind.newest(db, kinds, state, number_of(cursor), limit)
    elif state == "active":
        await backend.recall.prepare_items()
        # To one depth for every page, since the order depends on how many are compared.
        matches = page_of(await backend.recall.items(q, MOST_ITEMS, kinds), cursor, limit)
        found = Page(await mind.these(db, [each.id for each in matches.items]), matches.next)
    else:
        found = page_of(
            await mind.with_terms(db, terms(q), state, MOST_ITEMS, kinds), cursor, limit
        )
    return Page(await _listed(db, found.items), found.next)


@router.get("/counts")
async def count_memory(backend: BackendDep) -> Page[MemoryCount]:
    counts = await mind.counts(backend.db)
    return Page([MemoryCount(*key, count) for key, count in sorted(counts.items())])


@router.get("/studies")
async def count_studies(backend: BackendDep) -> Studies:
    """How much learning is still to do. The digests of open sittings do not count."""
    return Studies(await studies.waiting(backend.db))


@router.post("")
async def add_memory(new: NewItem, backend: BackendDep) -> MemoryItem:
    """An item that it repeats is reinforced and returned. One that it corrects becomes history."""
    return await learn(backend, Draft(new.kind, new.text, new.importance), changes.by_owner())


@router.get("/{id}")
async def read_memory(id: ItemId, backend: BackendDep) -> MemoryDetail:
    """With where it came from, and all its versions, the latest first."""
    db = backend.db
    item, versions = await _one(db, await mind.find(db, id)), await mind.versions(db, id)
    return MemoryDetail(
        **vars(item), sources=await sources.of(db, id), versions=await _listed(db, versions)
    )


@router.patch("/{id}")
async def edit_memory(id: ItemId, change: ItemChange, backend: BackendDep) -> MemoryItem:
    """Another text or kind makes a new version, with a new id."""
    async with transaction(backend.db) as db:
        return await _one(
            db, await changes.edit(db, id, change.text, change.kind, change.importance)
        )


@router.post("/{id}/accept")
async def accept_memory(id: ItemId, backend: BackendDep) -> MemoryItem:
    """Make it active: one that is in review, one that was retired, or an earlier version."""
    async with transaction(backend.db) as db:
        return await _one(db, await changes.accept(db, id))


@router.delete("/{id}", status_code=204)
async def delete_memory(id: ItemId, backend: BackendDep) -> None:
    """For good, with its earlier versions and whatever was concluded from it."""
    async with transaction(backend.db) as db:
        await changes.erase(db, id)


async def learn(backend: Backend, draft: Draft, source: Source) -> MemoryItem:
    async with transaction(backend.db) as db:
        return await _one(db, (await changes.learn(db, draft, source)).item)


async def _listed(db: Db, items: Sequence[Item]) -> list[MemoryItem]:
    origins, now = await sources.origins(db, [each.id for each in items]), datetime.now(UTC)
    faded = [
        replace(each, valence=each.valence and each.valence * each.strength(now)) for each in items
    ]
    return [MemoryItem(**vars(each), source=origins.get(each.id, ["owner"])[0]) for each in faded]


async def _one(db: Db, item: Item) -> MemoryItem:
    return (await _listed(db, [item]))[0]
