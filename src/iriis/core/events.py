"""The events of a turn, as clients receive them."""

from dataclasses import dataclass
from typing import ClassVar

from iriis.core.actions import Reason, Receipt, Status


@dataclass(frozen=True)
class SessionEvent:
    event: ClassVar[str] = "session"
    conversation: str
    turn: str


@dataclass(frozen=True)
class SentenceEvent:
    event: ClassVar[str] = "sentence"
    text: str


@dataclass(frozen=True)
class ToolEvent:
    event: ClassVar[str] = "tool"
    id: str
    name: str
    status: Status
    reason: Reason | None = None


@dataclass(frozen=True)
class ConfirmEvent:
    """`question` is plain text. `command` is the shell command whose purpose it gives."""

    event: ClassVar[str] = "confirm"
    id: str
    question: str
    command: str | None
    action: str
    tool: str


@dataclass(frozen=True)
class AskEvent:
    """An expert waits for an answer in words. Its question is also a message."""

    event: ClassVar[str] = "ask"
    action: str
    expert: str
    question: str


@dataclass(frozen=True)
class ScreenEvent:
    """A file that a call returned."""

    event: ClassVar[str] = "screen"
    action: str
    name: str
    media_type: str
    url: str
    id: int = 0
    size: int = 0


@dataclass(frozen=True)
class StatusEvent:
    """What a slow turn is waiting for. It is no part of the reply."""

    event: ClassVar[str] = "status"
    text: str


@dataclass(frozen=True)
class DoneEvent:
    event: ClassVar[str] = "done"
    text: str
    receipts: tuple[Receipt, ...]
    interrupted: bool = False


@dataclass(frozen=True)
class ErrorEvent:
    event: ClassVar[str] = "error"
    detail: str


Event = (
    SessionEvent
    | SentenceEvent
    | ToolEvent
    | ConfirmEvent
    | AskEvent
    | ScreenEvent
    | StatusEvent
    | DoneEvent
    | ErrorEvent
)

LAST_EVENTS = (DoneEvent.event, ErrorEvent.event)
