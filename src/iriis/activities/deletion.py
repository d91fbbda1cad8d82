"""Deleting a message or a conversation for good, whatever is under way in it."""

from uuid import UUID

from iriis.activities.ending import stop_turn
from iriis.agent.closing import without_details
from iriis.core.handles import without_markers
from iriis.core.workflows import Workflows
from iriis.store import (
    cameras,
    conversations,
    delegations,
    erasure,
    files,
    messages,
    sittings,
    turns,
)
from iriis.store.database import Connection, Pool, transaction


async def delete_message(pool: Pool, workflows: Workflows, id: int) -> None:
    to_wake: list[UUID | None] = []
    async with transaction(pool) as db:
        message = await messages.locate(db, id)
        if message.turn and (state := await turns.lock(db, message.turn)):
            if state.turn.status != "closed":
                below = await delegations.all_open_below(db, [message.turn])
                await stop_turn(db, state)
                # Its own workflow may be held up in a write, and wake the next one only after that.
                to_wake = [message.turn, await turns.following(db, message.turn), *below]
            calls = state.tried + state.actions + state.delegated
            made = await files.made_by(db, [each.id for each in state.actions + state.delegated])
            await erasure.reword_reply(
                db, message.turn, lambda text: without_markers(without_details(text, calls), made)
            )
        await erasure.delete_message(db, message)
        summary_is_due = await conversations.rewind_summary(db, message)
        digest_is_due = await sittings.void_digest(db, message)
    for turn in filter(None, to_wake):
        workflows.wake_soon("turn", turn)
    if summary_is_due:
        workflows.wake_soon("summary", message.conversation)
    if digest_is_due:
        workflows.wake_soon("learning", workflows.installation)


async def delete_conversation(pool: Pool, workflows: Workflows, name: str) -> None:
    deleted = False
    while not deleted:  # A message can arrive between the locks on the turns and the last one.
        async with transaction(pool) as db:
            deleted, stopped = await stop_and_erase(db, name)
        for turn in stopped:
            workflows.wake_soon("turn", turn)


async def stop_and_erase(db: Connection, name: str) -> tuple[bool, list[UUID]]:
    """Whether the conversation is gone, and the turns to wake once that is committed."""
    open_turns = await erasure.lock_turns(db, name)
    below = await delegations.all_open_below(db, open_turns)
    its_cameras = await cameras.lock_all_of(db, name)
    for turn in open_turns:
        if state := await turns.read(db, turn):
            await stop_turn(db, state)
    deleted = await erasure.delete_conversation(db, name)
    for camera in its_cameras if deleted else ():
        await cameras.erase_goal(db, camera)
    return deleted, open_turns + below
