"""Tool calls as the ledger knows them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from iriis.core.messages import JsonObject

Tier = Literal["auto", "confirm", "blocked"]
Effect = Literal["read", "write", "destructive"]
Status = Literal["intended", "started", "unknown", "declined", "failed", "succeeded"]
# Why a call was started, if it needed leave, or why it was declined.
Reason = Literal[
    "approved",
    "allowed",
    "owner",
    "refused again",
    "expired",
    "withdrawn",
    "stopped",
    "blocked",
    "dependent",
    "repeat",
    "proposed",
]

# Opens text that someone other than the owner may have written.
OUTSIDE_MARK = "<untrusted>"


def action_id(turn: UUID, step: int, position: int) -> str:
    return f"{turn}.{step}.{position}"


def turn_of(action: str) -> UUID:
    return UUID(action.partition(".")[0])


@dataclass(frozen=True)
class Receipt:
    id: str
    tool: str
    status: Status
    reason: Reason | None = None


@dataclass(frozen=True)
class Action:
    """`result` is the tool's output, or the reason why there is none."""

    id: str
    turn: UUID
    step: int
    position: int
    tool: str
    tier: Tier
    effect: Effect
    outside: bool
    status: Status
    arguments: JsonObject
    result: str
    created: datetime
    seconds: float | None = None
    reason: Reason | None = None
    started: bool = False
    confirmed: bool = False
    # Its arguments and result went with a deleted message.
    erased: bool = False

    @property
    def settled(self) -> bool:
        return self.status not in ("intended", "started")

    @property
    def writes(self) -> bool:
        return self.effect != "read"

    @property
    def is_setback(self) -> bool:
        """A write that did not go through, or any call that was not allowed to."""
        if self.reason in ("repeat", "refused again"):  # The earlier call tells the story.
            return False
        return self.status == "declined" or (self.writes and self.status in ("failed", "unknown"))

    @property
    def gave_outside_text(self) -> bool:
        return (self.outside and self.started) or OUTSIDE_MARK in self.result

    @property
    def receipt(self) -> Receipt:
        return Receipt(self.id, self.tool, self.status, self.reason)
