"""What becomes of offered changes: the owner's decision, applying it, and clearing up."""

import asyncio
from collections.abc import Collection
from datetime import timedelta
from pathlib import Path
from uuid import UUID

from iriis.activities import notices
from iriis.core.errors import ConflictError, IriisError
from iriis.core.notices import NoticeKind
from iriis.core.settings import Settings
from iriis.core.text import as_markdown
from iriis.store import changes
from iriis.store.changes import Offer
from iriis.store.database import Connection, Pool, transaction
from iriis.workspace import applying, tree
from iriis.workspace.changes import unpack

_KEPT_UNUSED = timedelta(days=7)
_GOES_ON = (
    "I have worked in the workspace since that offer, so it stays open. "
    "Ask me to offer whatever else has changed there."
)


async def decide(
    pool: Pool, settings: Settings, id: UUID, digest: str, hunks: Collection[int]
) -> Offer:
    """Applies the hunks with these numbers. The same decision again changes nothing more."""
    offer, approved = await changes.find(pool, id), sorted(set(hunks))
    if digest != offer.digest:
        raise ConflictError("These are not the changes that you reviewed. Load them again.")
    if not all(0 <= number < offer.hunks for number in approved):
        raise IriisError(f"`approved`: the hunks are numbered from 0 to {offer.hunks - 1}.")
    if offer.status == "waiting":
        await _record(pool, settings, offer, approved)
    offer = await changes.find(pool, id)
    if offer.status == "replaced":
        raise ConflictError("Newer changes have replaced these. Review those instead.")
    if offer.approved != approved:
        raise ConflictError("You have already decided otherwise on these changes.")
    await _apply(pool, settings, offer)
    return await changes.find(pool, id)


async def tidy_workspaces(pool: Pool, settings: Settings) -> None:
    """Finishes what a crash cut off, and removes the folders that nothing needs any more."""
    for offer in await changes.applying(pool):
        await _apply(pool, settings, offer)
    # Listed before the rows are read, since a row is committed before its folder is made.
    folders = list(tree.shelf(settings).glob("*"))
    kept = set(map(str, await changes.keep_workspaces(pool, _KEPT_UNUSED)))
    for folder in folders:
        if folder.name not in kept:
            await asyncio.to_thread(tree.remove, folder)


async def _record(pool: Pool, settings: Settings, offer: Offer, approved: list[int]) -> None:
    """Commits the decision with its plan, unless another has come first."""
    plan, conflict = b"", ""
    if approved:
        content = await changes.content(pool, offer.id)
        try:
            plan = await asyncio.to_thread(_plan, settings, offer, content, approved)
        except ConflictError as error:
            conflict = f"{error} {applying.NOTHING_CHANGED}"
    async with transaction(pool) as db:
        if not (now := await changes.lock(db, offer.id)) or now.status != "waiting":
            return
        if plan:
            await changes.begin(db, offer, approved, plan)
        else:
            await changes.end(db, offer.id, "stale" if conflict else "rejected", approved, conflict)
            await _tell(db, await changes.find(db, offer.id))


def _plan(settings: Settings, offer: Offer, content: bytes, approved: list[int]) -> bytes:
    root = Path(offer.repository)
    if root not in settings.repositories:
        raise IriisError(f"{root} is no longer in IRIIS_REPOSITORIES. Put it back to apply this.")
    if not (root / ".git").exists():
        raise IriisError(f"There is no repository at {root} now. Put it back to apply this.")
    try:
        return applying.pack_plan(applying.plan(root, unpack(content), set(approved)))
    except OSError as error:
        raise IriisError(f"{root} cannot be read: {error.strerror}. Mend that first.") from None


async def _apply(pool: Pool, settings: Settings, offer: Offer) -> None:
    def carry_out(plan: bytes) -> applying.Result:
        return applying.carry_out(Path(offer.repository), applying.unpack_plan(plan), settings.home)

    async with transaction(pool) as db:
        if not (plan := await changes.take_plan(db, offer)):
            return
        result = await asyncio.to_thread(carry_out, plan)
        still_kept = await changes.lock(db, offer.id)
        said = result.detail or "Applied, and read back as expected."
        await changes.enter_outcome(db, offer.id, result.status == "applied", said)
        if still_kept:
            await changes.end(db, offer.id, result.status, offer.approved or [], result.detail)
            await _tell(db, await changes.find(db, offer.id))


async def _tell(db: Connection, offer: Offer) -> None:
    what, where = f"“{as_markdown(offer.title)}”", as_markdown(Path(offer.repository).name)
    if offer.status == "applied":
        title = "Changes applied"
        text = (
            f"I applied {len(offer.approved or ())} of {offer.hunks} changes of {what} to {where}, "
            "and read the files back to check. Nothing is committed. "
        )
        text += (
            _GOES_ON if await changes.is_still_open(db, offer.id) else "The workspace is closed."
        )
    elif offer.status == "rejected":
        title, text = "Changes rejected", f"You rejected {what}. {where} is as it was."
    else:
        title = "Changes not applied"
        text = (
            f"I could not apply {what} to {where}. {as_markdown(offer.detail)} "
            "Ask me to do it again in a fresh workspace."
        )
    # A report's notification has one sentence, and would not say which files are left changed.
    kind: NoticeKind = "report" if offer.status in ("applied", "rejected") else "message"
    await notices.tell(db, offer.conversation, kind, title, text)
