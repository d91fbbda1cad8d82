"""What the router tells its caller while a model answers."""

from collections.abc import AsyncIterable
from dataclasses import dataclass

from iriis.core.errors import IriisError
from iriis.core.messages import AssistantMessage


@dataclass(frozen=True)
class Started:
    """An attempt begins. Text of an earlier attempt that is still unspoken should be dropped."""

    model: str


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Waiting:
    """Why nothing is arriving, in words for the owner."""

    note: str


@dataclass(frozen=True)
class Finished:
    message: AssistantMessage
    # The model ran into its limit on the length of a reply.
    cut_off: bool = False


ModelEvent = Started | Text | Waiting | Finished


class NoModelError(IriisError):
    """No model answered. The text gives the cause and the remedy for each."""


async def final_text(events: AsyncIterable[ModelEvent]) -> str:
    *_, last = [event async for event in events]
    assert isinstance(last, Finished)
    return last.message.text
