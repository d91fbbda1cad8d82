"""A request from another program that brings its own history, and leaves none behind."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

from iriis.activities import deletion
from iriis.core.errors import ConflictError
from iriis.core.handles import attachment_line
from iriis.core.workflows import Workflows
from iriis.store import files, messages, turns, visits
from iriis.store.database import Connection, Pool, transaction
from iriis.store.messages import Role

KEPT = timedelta(hours=1)
# The `openai` SDK waits ten minutes for an answer, and tries three times.
_RETRIED_WITHIN = timedelta(minutes=30)
# The longest that it pauses before a try is 8 s.
_PAUSE = timedelta(seconds=10)
_ERASED_AT_ONCE = 500


@dataclass(frozen=True)
class Upload:
    name: str
    media_type: str
    content: bytes


@dataclass(frozen=True)
class Visit:
    """Requests that are the same have the same `fingerprint`."""

    text: str
    fingerprint: bytes
    history: Sequence[tuple[Role, str]] = ()
    uploads: Sequence[Upload] = ()


@dataclass(frozen=True)
class Retry:
    """An SDK's word that it has tried `count` times before, and waits `patience` for an answer."""

    count: int = 1
    patience: timedelta = timedelta(minutes=10)

    def could_be_of(self, earlier: visits.Earlier) -> bool:
        """A try fails while its turn runs, or else by timing out. The next follows at once."""
        waits = (self.patience * timeouts for timeouts in range(self.count + 1))
        return any(
            wait - _PAUSE <= earlier.asked and earlier.answered <= wait + _PAUSE * self.count
            for wait in waits
        )


async def begin(
    pool: Pool,
    workflows: Workflows,
    visit: Visit,
    id: UUID | None,
    retry: Retry | None = None,
) -> UUID:
    """Gives its turn. The same `id` again joins that turn, and so does a retry that has no id."""
    async with transaction(pool) as db:
        await visits.lock(db, str(id or visit.fingerprint.hex()))
        if retry and not id:
            earlier = await visits.latest_like(db, visit.fingerprint, _RETRIED_WITHIN)
            id = earlier.turn if earlier and retry.could_be_of(earlier) else None
        turn = id or uuid4()
        if not (id and await _has_begun(db, id, visit)):
            await _add(db, turn, visit)
    if await turns.is_open(pool, turn):
        workflows.wake_soon("turn", turn)
    return turn


async def erase_old(pool: Pool, workflows: Workflows) -> None:
    """The owner cannot see these copies to delete them, so they go by themselves."""
    for turn in await visits.older_than(pool, KEPT, _ERASED_AT_ONCE):
        await deletion.delete_conversation(pool, workflows, visits.conversation_of(turn))


async def _has_begun(db: Connection, turn: UUID, visit: Visit) -> bool:
    if await turns.was_deleted(db, turn):
        raise ConflictError(
            "The request with that id has been run and since erased, so it is not run again. "
            "To ask anew, give it a new id."
        )
    if not await turns.exists(db, turn):
        return False
    if await visits.fingerprint_of(db, turn) != visit.fingerprint:
        raise ConflictError("That id was used for a different request. Give this one its own.")
    return True


async def _add(db: Connection, turn: UUID, visit: Visit) -> None:
    name, now = visits.conversation_of(turn), datetime.now(UTC)
    await visits.add_conversation(db, turn)
    await messages.add_past(db, name, [(role, text, now) for role, text in visit.history])
    await turns.enqueue(db, turn, name, visit.text, mode="guest")
    await visits.add(db, turn, visit.fingerprint)
    for upload in reversed(visit.uploads):  # Each line goes in front of the others.
        file = await files.add_own(db, upload.name, upload.media_type, upload.content)
        await messages.attach(db, turn, file.id, attachment_line(file))
