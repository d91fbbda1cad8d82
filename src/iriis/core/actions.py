"""Tool calls as the ledger knows them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from iriis.core.messages import JsonObject

Tier = Literal["auto", "confirm", "blocked"]
Effect = Literal["read", "write", "destructive"]
Status = Literal["intended", "started", "unknown", "declined", "failed", "succeeded"]


def action_id(turn: UUID, step: int, position: int) -> str:
    return f"{turn}.{step}.{position}"


@dataclass(frozen=True)
class Receipt:
    id: str
    tool: str
    status: Status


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

    @property
    def settled(self) -> bool:
        return self.status not in ("intended", "started")

    @property
    def writes(self) -> bool:
        return self.effect != "read"

    @property
    def receipt(self) -> Receipt:
        return Receipt(self.id, self.tool, self.status)
