"""Calls and reminders: the things that Iriis does at a time, with no model."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

CallKind = Literal["call", "reminder"]
# Only a reminder is ever `delivered`, and only a call rings.
CallStatus = Literal[
    "scheduled", "ringing", "answered", "declined", "missed", "cancelled", "delivered"
]
# Who wanted it. Only the owner's own calls are alarms, which ring a second time.
Initiator = Literal["owner", "task", "autonomy"]

LATE = timedelta(minutes=1)


@dataclass(frozen=True)
class Call:
    id: UUID
    kind: CallKind
    series: UUID
    at: datetime
    reason: str
    opening: str | None
    repeat: str | None
    zone: str
    source: Initiator
    conversation: str
    again: UUID | None = None
    status: CallStatus = "scheduled"
    late: bool = False
    rang: datetime | None = None
    answered: datetime | None = None
