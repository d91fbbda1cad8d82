"""Something for the owner, as a channel is given it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from iriis.core.actions import Receipt
from iriis.core.tools import StoredFile

ChannelName = Literal["push", "ntfy", "telegram", "desktop"]
NoticeKind = Literal["reply", "question", "reminder", "report", "message", "ring", "missed", "test"]

# For what the owner reads in the app, and needs only to be told of.
ALERTS: tuple[ChannelName, ...] = ("push", "ntfy")


@dataclass(frozen=True)
class Notice:
    """`text` is Markdown, except in a question. `command` is a question's shell command."""

    id: UUID
    kind: NoticeKind
    title: str
    text: str
    created: datetime
    conversation: str | None
    receipts: tuple[Receipt, ...]
    call: UUID | None
    confirmation: UUID | None
    command: str | None
    files: tuple[StoredFile, ...] = ()
