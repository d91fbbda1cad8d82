"""What the owner's input does to turns, on any channel: change the row, then wake its workflow."""

from dataclasses import replace
from uuid import UUID

from iriis.agent.closing import saved_reply
from iriis.core.turns import TurnState
from iriis.core.workflows import Workflows
from iriis.store import conversations, turns
from iriis.store.database import Pool, transaction


async def accept(db: Pool, workflows: Workflows, turn: UUID, conversation: str, text: str) -> None:
    if await turns.enqueue(db, turn, conversation, text):
        workflows.wake_soon("turn", turn)


async def interrupt(pool: Pool, workflows: Workflows, turn: UUID, heard: int | None) -> None:
    await turns.conversation_name(pool, turn)
    async with transaction(pool) as db:
        state = await turns.lock(db, turn)
        if state is None:
            return
        if state.turn.status != "closed":
            await turns.interrupt(db, turn, heard)
        elif heard is not None and heard < _sentences_kept(state):
            # Speech lags behind the model, so the owner can cut short a turn that has ended.
            await turns.interrupt(db, turn, heard)
            cut = replace(state, turn=replace(state.turn, interrupted=True, heard=heard))
            await conversations.save_reply(db, turn, saved_reply(cut))
    if state.turn.status != "closed":
        workflows.wake_soon("turn", turn)


def _sentences_kept(state: TurnState) -> int:
    return len(state.sentences[: state.turn.heard])
