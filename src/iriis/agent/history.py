"""How much of the earlier conversation stays word for word, and when the rest is summarised."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from iriis.agent.results import SHORT_RESULT_CHARACTERS, clip, past_calls
from iriis.core.messages import AssistantMessage, Message, UserMessage, message_tokens
from iriis.core.tools import GO_TO_SLEEP
from iriis.core.turns import Exchange

HISTORY_TOKENS = 5_000

# Even the shortest exchange counts for this much, which bounds the number of them too.
_LEAST_TOKENS = 60
_LEAST_ROOM = 600
# A summary takes more than it must, so that the next few turns need none.
_SHARE_KEPT = 0.8
# The exchanges that a new sitting is given of the ones before it.
LAST_LINES = 4


def in_view(exchanges: Sequence[Exchange], now: datetime, pause: timedelta) -> tuple[Exchange, ...]:
    """This sitting's exchanges, after the last few from before it."""
    start = len(exchanges)
    while start and (placed := exchanges[start - 1].placed or now) >= now - pause:
        start, now = start - 1, placed
    return tuple(exchanges[max(0, start - LAST_LINES) :])


def recent(exchanges: Sequence[Exchange], room: int) -> list[Message]:
    """The newest exchanges that fit. Each is kept or dropped whole, calls and results together."""
    return [message for exchange in _fit(exchanges, room) for message in exchange]


def last_to_summarise(exchanges: Sequence[Exchange], shown: int, room: int) -> int | None:
    """If a prompt can no longer have them all, the last message that the summary should take."""
    room = max(room, _LEAST_ROOM)
    if shown and len(_fit(exchanges[-shown:], room)) < shown:
        shown = len(_fit(exchanges[-shown:], int(room * _SHARE_KEPT)))
    return exchanges[-shown - 1].last_message if shown < len(exchanges) else None


def _fit(exchanges: Sequence[Exchange], room: int) -> list[list[Message]]:
    kept: list[list[Message]] = []
    for exchange in reversed(exchanges):
        messages = _messages(exchange, None)
        # The next message is usually about the last exchange, so part of it beats none.
        limit = room * 2
        while not kept and _tokens(messages) > room and limit > 40:
            messages, limit = _messages(exchange, limit), limit * 2 // 3
        room -= _tokens(messages)
        if room < 0:
            break
        kept.append(messages)
    return kept[::-1]


def _messages(exchange: Exchange, limit: int | None) -> list[Message]:
    def clipped(text: str) -> str:
        return clip(text, limit) if limit else text

    result_limit = min(limit or SHORT_RESULT_CHARACTERS, SHORT_RESULT_CHARACTERS)
    # Read again at the next wake, it would be taken for a wish to sleep again.
    actions = [action for action in exchange.actions if action.tool != GO_TO_SLEEP]
    return [
        *([UserMessage(clipped(exchange.asked))] if exchange.asked else []),
        *past_calls(actions, result_limit),
        *([AssistantMessage(clipped(exchange.reply))] if exchange.reply else []),
    ]


def _tokens(messages: Sequence[Message]) -> int:
    return max(_LEAST_TOKENS, sum(map(message_tokens, messages)))
