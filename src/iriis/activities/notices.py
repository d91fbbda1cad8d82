"""Telling the owner something. Call these in the transaction of what they tell of."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from iriis.agent.questions import Question
from iriis.core.actions import Action
from iriis.core.events import ConfirmEvent
from iriis.core.notices import ALERTS, ChannelName, NoticeKind
from iriis.core.settings import Settings
from iriis.core.turns import Turn, TurnState
from iriis.store import confirmations, deliveries, events, messages, overviews, turns
from iriis.store.database import Connection


async def tell(
    db: Connection,
    conversation: str,
    kind: NoticeKind,
    title: str,
    text: str,
    *,
    work: Sequence[UUID] = (),
    call: UUID | None = None,
) -> int:
    """Into the conversation, so that the owner can answer it, and out by every channel."""
    message = await messages.add_own(db, conversation, text, work)
    await deliveries.add(db, kind, title, message=message, call=call)
    return message


async def announce_reply(db: Connection, turn: Turn, message: int) -> None:
    # Delegated work's caller speaks for it.
    if not turn.behalf and (channels := _channels(turn)):
        await deliveries.add(db, "reply", "Iriis", message=message, channels=channels)


async def announce_question(db: Connection, turn: Turn, confirmation: UUID) -> None:
    channels = None if turn.behalf else _channels(turn)  # A flow's question goes everywhere.
    if channels != ():
        title = "Iriis has a question"
        await deliveries.add(db, "question", title, confirmation=confirmation, channels=channels)


async def put_question(
    db: Connection, settings: Settings, state: TurnState, action: Action, question: Question
) -> None:
    """Delegated work asks through the turn that called on it, which the owner may be following."""
    root = state.delegation.root if state.delegation else None
    asking = (await turns.lock(db, root) if root else None) or state
    lifetime = timedelta(seconds=settings.confirm_seconds)
    if asked := await confirmations.ask(db, action, question.text, question.command, lifetime):
        if root:
            event = ConfirmEvent(
                str(asked), question.text, question.command, action.id, action.tool
            )
            await events.emit(db, root, event)
        elif state.delegation:
            await overviews.bring_forward(db, state.delegation.home)
        await announce_question(db, asking.turn, asked)


def _channels(turn: Turn) -> Sequence[ChannelName]:
    if turn.channel:
        return (turn.channel,)
    # A task speaks for its rounds, and the owner has just answered a proposal, or ignored it.
    return ALERTS if turn.mode == "chat" and not (turn.watched or turn.interrupted) else ()
