"""Every change to what Iriis knows. Each runs in its caller's transaction."""

from collections.abc import Container
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal
from uuid import uuid4

from iriis.core.errors import ConflictError, IriisError
from iriis.core.mind import (
    ABOUT_THE_OWNER,
    MOOD_LASTS,
    OF_THE_SELF,
    Draft,
    Item,
    Kind,
    Source,
    State,
)
from iriis.memory.secrets import holds_secret
from iriis.memory.wording import wording_of
from iriis.store import mind, sources
from iriis.store.database import Connection

LONGEST_ITEM = 2_000


class UnfitError(IriisError):
    """A text that memory will not hold."""


@dataclass(frozen=True)
class Learned:
    """`outdated` means that something said later had already corrected it."""

    item: Item
    outcome: Literal["added", "reinforced", "outdated"]
    replaced: tuple[Item, ...] = ()


def by_owner() -> Source:
    return Source("owner", str(uuid4()), datetime.now(UTC))


def checked(text: str) -> str:
    text = text.strip()
    if not 0 < len(text) <= LONGEST_ITEM:
        raise UnfitError(f"An item has 1 to {LONGEST_ITEM:,} characters. Split a longer one.")
    if holds_secret(text):
        raise UnfitError(
            "That looks like a password, PIN, key or card number, which memory does not keep. "
            "Put it in a password manager."
        )
    return text


async def learn(
    db: Connection,
    draft: Draft,
    source: Source,
    replaces: Item | None = None,
    *,
    beside: Container[int] = (),
) -> Learned:
    """Add an item, or reinforce the one that it repeats. Whatever it corrects becomes history.

    Nothing from outside changes an active item. The same source twice changes nothing more.
    It neither repeats nor corrects the items in `beside`, which were said together with it.
    """
    draft = replace(draft, text=checked(draft.text), importance=min(10, max(1, draft.importance)))
    if draft.kind == "mood":
        draft = replace(draft, lifetime=MOOD_LASTS)
    await mind.lock(db)
    twin, old = await _related(db, draft, apart_from=beside)
    if draft.outside:
        if not twin:
            return Learned(await _add(db, draft, "review", source), "added")
        if twin.state == "review":
            await sources.add(db, twin.id, source)
        return Learned(twin, "reinforced")

    # One that is named as ending is no twin of a shorter list: "allergic to nuts, no longer kiwi".
    shortened = twin and replaces and twin.id == replaces.id and _differ(draft.text, twin.text)
    if twin and (twin.state != "active" or shortened):
        old.append(twin)
        twin = None
    if replaces and replaces.id not in [each.id for each in (*old, twin) if each]:
        old.append(replaces)
    if twin:
        if await sources.add(db, twin.id, source):
            await mind.reinforce(db, twin.id, draft, source.at)
        old = [each for each in old if each.affirmed <= source.at]
        await _supersede(db, twin, old)
        return Learned(await mind.find(db, twin.id), "reinforced", tuple(old))
    if later := [each for each in old if await _outranks(db, each, source)]:
        late = await _add(db, draft, "replaced", source)
        await _supersede(db, later[0], [late])
        return Learned(later[0], "outdated")
    weights = [draft.importance, *(each.importance for each in old if each.state == "active")]
    item = await _add(db, replace(draft, importance=max(weights)), "active", source)
    await _supersede(db, item, old)
    return Learned(item, "added", tuple(old))


async def edit(
    db: Connection, id: int, text: str | None, kind: Kind | None, importance: float | None
) -> Item:
    """The owner's change. Other words or another kind make a new version, exactly as given."""
    await mind.lock(db)
    item = await mind.find(db, id)
    if item.state == "replaced":
        raise ConflictError("That item has been replaced since. Edit its latest version.")
    text, kind = checked(item.text if text is None else text), kind or item.kind
    if kind != item.kind and {kind, item.kind} & set(OF_THE_SELF):
        raise IriisError("The mood and the persona cannot be made from, or into, another kind.")
    if (text, kind) == (item.text, item.kind):
        await mind.set_importance(db, id, importance or item.importance)
        return await mind.find(db, id)
    lifetime = MOOD_LASTS if kind == "mood" else None
    draft = Draft(kind, text, importance or item.importance, False, lifetime, None, item.valence)
    if kind == item.kind == "rule":
        draft = replace(draft, topic=item.topic)
    twin, old = await _related(db, draft)
    new = await _add(db, draft, "active", by_owner())
    await _supersede(db, new, [item, *old, *([twin] if twin else [])])
    return new


async def accept(db: Connection, id: int) -> Item:
    """The owner makes an item active: one in review, a retired one, or an earlier version."""
    await mind.lock(db)
    item = await mind.find(db, id)
    twin, old = await _related(db, Draft(item.kind, item.text), apart_from=[id])
    old += [each for each in await mind.versions(db, id) if each.state == "active"]
    await _supersede(db, item, [each for each in (*old, twin) if each and each.id != id])
    await mind.activate(db, id)
    return await mind.find(db, id)


async def erase(db: Connection, id: int) -> None:
    """For good, with whatever rests on it. An item takes its earlier versions along."""
    await mind.lock(db)
    item = await mind.find(db, id)
    gone = [item] if item.state == "replaced" else await mind.versions(db, id)
    await mind.delete(db, [each.id for each in gone])


async def _related(
    db: Connection, draft: Draft, apart_from: Container[int] = ()
) -> tuple[Item | None, list[Item]]:
    """The item that a draft repeats, an active one if there is one, and those that it corrects."""
    kinds = ABOUT_THE_OWNER if draft.kind in ABOUT_THE_OWNER else (draft.kind,)
    new = wording_of(draft.text)
    found = await mind.alike(db, kinds, sorted(set(new.terms)), _slot(draft))
    found = [each for each in found if each.id not in apart_from]
    if draft.kind in OF_THE_SELF:
        return None, found
    found.sort(key=lambda each: each.state != "active")
    twin = next((each for each in found if new.repeats(wording_of(each.text))), None)
    return twin, [each for each in found if new.corrects(wording_of(each.text))]


def _differ(text: str, other: str) -> bool:
    return wording_of(text).terms != wording_of(other).terms


async def _outranks(db: Connection, item: Item, source: Source) -> bool:
    """It was said later, or the owner wrote it and the source is Iriis's own conclusion."""
    if item.state != "active":
        return False
    if item.affirmed > source.at:
        return True
    concluded = source.origin in ("distillation", "consolidation")
    return concluded and "owner" in (await sources.origins(db, [item.id]))[item.id]


def _slot(draft: Draft) -> str:
    return draft.kind if draft.kind in OF_THE_SELF else wording_of(draft.text).slot


async def _add(db: Connection, draft: Draft, state: State, source: Source) -> Item:
    terms = sorted(set(wording_of(draft.text).terms))
    item = await mind.add(db, draft, state, source.at, terms, _slot(draft))
    await sources.add(db, item.id, source)
    return item


async def _supersede(db: Connection, item: Item, old: list[Item]) -> None:
    ids = [each.id for each in old]
    if ids and item.kind == "mood":  # A past mood is of no use to anyone.
        await mind.delete(db, ids)
    elif ids:
        await mind.join_line(db, [*ids, item.id])
        await mind.set_aside(db, ids, "replaced")
