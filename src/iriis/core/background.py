"""A background task as it is stored."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from uuid import UUID, uuid5

from iriis.core.calls import Initiator

TaskStatus = Literal["scheduled", "running", "done", "failed", "cancelled"]
# What became of one round. Only after `reported` and `failed` does the owner hear of it.
Outcome = Literal["continued", "reported", "unchanged", "noted", "retried", "failed", "stopped"]


@dataclass(frozen=True)
class Task:
    """The table's comments say what each field is."""

    id: UUID
    title: str
    goal: str
    source: Initiator
    conversation: str
    repeat: str | None
    zone: str
    watch: bool
    at: datetime
    due: datetime
    status: TaskStatus = "scheduled"
    steering: list[str] = field(default_factory=list)
    runs: int = 0
    rounds: int = 0
    failures: int = 0
    first_turn: UUID | None = None
    turn: UUID | None = None
    steered: bool = False
    result: str | None = None
    seen: str | None = None
    delivered: str | None = None

    @property
    def next_turn(self) -> UUID:
        return uuid5(self.id, str(self.runs))

    @property
    def is_open(self) -> bool:
        return self.status in ("scheduled", "running")
