"""A turn as it is stored: the owner's message, the model's steps, and what came before."""

from dataclasses import dataclass
from typing import Literal
from uuid import UUID, uuid4, uuid5

from iriis.core.actions import Action
from iriis.core.messages import AssistantMessage

TurnStatus = Literal["queued", "running", "closed"]

# How a model step ended. The text of a `failed` step is the reason.
Ending = Literal["calls", "answer", "cut_off", "empty", "limit", "failed"]

_CLIENT_IDS = UUID("6f0c1d52-8f4e-4b6a-9a57-2d1e7c3b9a10")


def turn_id(given: str | None) -> UUID:
    """A client may name a turn with any text. Only a UUID of it is kept, and shown to Temporal."""
    if given is None:
        return uuid4()
    try:
        return UUID(given)
    except ValueError:
        return uuid5(_CLIENT_IDS, given)


@dataclass(frozen=True)
class Turn:
    id: UUID
    conversation: UUID
    status: TurnStatus
    text: str
    fence: int
    interrupted: bool
    heard: int | None
    history_room: int | None


@dataclass(frozen=True)
class Step:
    number: int
    ending: Ending
    message: AssistantMessage


@dataclass(frozen=True)
class Sentence:
    """`step` is None for Iriis's own words, which no model wrote."""

    text: str
    step: int | None


@dataclass(frozen=True)
class Exchange:
    """An earlier message of the owner's, with the calls and the reply that it led to."""

    last_message: int
    asked: str
    actions: tuple[Action, ...] = ()
    reply: str = ""


@dataclass(frozen=True)
class History:
    summary: str
    exchanges: tuple[Exchange, ...]


@dataclass(frozen=True)
class TurnState:
    """Everything that the next step of a turn depends on."""

    turn: Turn
    steps: tuple[Step, ...]
    actions: tuple[Action, ...]
    sentences: tuple[Sentence, ...]
