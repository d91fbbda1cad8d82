"""Telling the owner something. Call these in the transaction of what they tell of."""

from collections.abc import Sequence
from uuid import UUID

from iriis.core.notices import ALERTS, ChannelName, NoticeKind
from iriis.core.turns import Turn
from iriis.store import deliveries, messages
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
    if channels := _channels(turn):
        await deliveries.add(db, "reply", "Iriis", message=message, channels=channels)


async def announce_question(db: Connection, turn: Turn, confirmation: UUID) -> None:
    if channels := _channels(turn):
        title = "Iriis has a question"
        await deliveries.add(db, "question", title, confirmation=confirmation, channels=channels)


def _channels(turn: Turn) -> Sequence[ChannelName]:
    if turn.channel:
        return (turn.channel,)
    # A task speaks for its rounds, and the owner has just answered a proposal, or ignored it.
    return ALERTS if turn.mode == "chat" and not (turn.watched or turn.interrupted) else ()
