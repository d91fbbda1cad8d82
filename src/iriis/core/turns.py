"""A turn as it is stored: the owner's message, the model's steps, and what came before."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID, uuid4, uuid5

from iriis.core.actions import Action
from iriis.core.delegations import Delegation, Interjection
from iriis.core.messages import AssistantMessage, ToolCall
from iriis.core.notices import ChannelName

TurnStatus = Literal["queued", "running", "closed"]

# What a turn is for. A `routine` is a round of a task that repeats, a `guest` is another program's
# message, and a `flow` is a single call that a flow makes.
Mode = Literal["chat", "proposal", "task", "routine", "autonomy", "guest", "expert", "flow"]

ReportStatus = Literal["done", "continue", "changed", "unchanged"]

# In the brief of an unattended turn, it parts what was asked for from how to go about it.
ORDERS_MARK = "\n\n[scheduled]\n"
# Ends the text of a guest's turn that gets no tools.
WORDS_ALONE = f"{ORDERS_MARK}Answer in words alone. What the chat above asks for has been seen to."

# How a model step ended. The text of a `failed` step is the reason.
Ending = Literal["calls", "answer", "cut_off", "unbacked", "empty", "limit", "failed"]

# What became of a question to the owner.
Answer = Literal["approved", "declined", "expired", "withdrawn", "stopped"]

# The step of the sentences with which the camera answered, before the turn's own first step.
LOOK_STEP = -1

DEFAULT_CONVERSATION = "main"

_CLIENT_IDS = UUID("6f0c1d52-8f4e-4b6a-9a57-2d1e7c3b9a10")
_HEALTH_CHECK = re.compile(r"health(?:z|[-_]?check)(?:[-_:/].*)?", re.I)


def is_health_check(conversation: str) -> bool:
    """Whether this name is one of those kept for a monitor's probes."""
    return bool(_HEALTH_CHECK.fullmatch(conversation))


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
    number: int
    created: datetime
    channel: ChannelName | None = None
    # Whether anyone is streaming it.
    watched: bool = True
    mode: Mode = "chat"
    # The spoken conversation that it was said in.
    voice: UUID | None = None
    # The expert that acts in it, after those that called on each other to get there.
    experts: tuple[str, ...] = ()
    # For delegated work, the mode of what began it all.
    behalf: Mode | None = None
    first_try: UUID | None = None

    @property
    def converses(self) -> bool:
        """It answers a message, with the earlier ones in view, and is read as it is written."""
        return self.mode in ("chat", "guest")

    @property
    def request(self) -> str:
        return self.text if self.mode == "chat" else self.text.partition(ORDERS_MARK)[0]


@dataclass(frozen=True)
class Caller:
    """Whom work is delegated by. It gets the rights that `behalf` and all of `experts` share.

    The owner is asked its questions in `conversation`. A flow gives its `job`, and for `behalf`
    either "flow" or, if Iriis began it unasked, "autonomy". A turn gives the rest.
    """

    conversation: str
    experts: tuple[str, ...]
    behalf: Mode
    job: UUID | None = None
    turns: tuple[UUID, ...] = ()
    action: str | None = None
    # As tries of one request, a turn and its experts repeat none of each other's writes.
    first_try: UUID | None = None
    # The brief's addresses that count as given, if not all of them do.
    vouched: str | None = None

    def line_to(self, expert: str | None) -> tuple[str, ...]:
        """A flow that calls on its own expert does not go any deeper by that."""
        is_own = expert is None or (not self.turns and self.experts[-1:] == (expert,))
        return self.experts if is_own else (*self.experts, expert or "")


@dataclass(frozen=True)
class Step:
    number: int
    ending: Ending
    message: AssistantMessage
    # The sentence at which the claim gate closed.
    held: str = ""
    status: ReportStatus | None = None


@dataclass(frozen=True)
class Confirmation:
    id: UUID
    action: str
    status: Answer | Literal["open"]
    question: str = ""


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
    placed: datetime | None = None
    # Its reply is the report of a task that made calls, and may pass outside text on.
    relayed: bool = False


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
    confirmations: tuple[Confirmation, ...] = ()
    # The tools that the owner always allows.
    allowed: tuple[str, ...] = ()
    # The writes that others started for the same request, oldest first: earlier tries, or experts.
    tried: tuple[Action, ...] = ()
    # Set if the turn is itself delegated work.
    delegation: Delegation | None = None
    # The calls of the experts that it has called on, and of theirs.
    delegated: tuple[Action, ...] = ()
    interjections: tuple[Interjection, ...] = ()
    # What its expert's sources showed.
    briefing: str | None = None

    @property
    def done_before(self) -> list[Action]:
        return [action for action in self.tried if action.status == "succeeded"]

    @property
    def seen(self) -> str:
        """What the camera has answered, if the message was a question to it."""
        return "".join(each.text for each in self.sentences if each.step == LOOK_STEP)

    @property
    def called_off(self) -> bool:
        """Its question or an expert's lapsed, so nobody is waiting for the rest of this turn."""
        ends = [e.status for e in self.confirmations] + [e.reason for e in self.delegated]
        return "expired" in ends or "withdrawn" in ends

    @property
    def has_unread_steering(self) -> bool:
        return any(each.step == len(self.steps) for each in self.interjections)

    def call_of(self, action: Action) -> ToolCall:
        return self.steps[action.step].message.calls[action.position]

    def confirmation_of(self, action: Action) -> Confirmation | None:
        return next((each for each in self.confirmations if each.action == action.id), None)
