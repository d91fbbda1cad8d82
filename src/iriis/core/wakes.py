"""What Iriis does on its own, and the bounds that the owner sets on it."""

from dataclasses import dataclass
from datetime import datetime, time
from typing import Literal
from uuid import UUID

WakeAction = Literal["plan", "none", "message", "call", "task", "work", "practice", "emergency"]
ProjectKind = Literal["project", "hobby"]

REACH_OUTS: tuple[WakeAction, ...] = ("message", "call", "emergency")
SESSIONS: tuple[WakeAction, ...] = ("task", "work", "practice")


@dataclass(frozen=True)
class Bounds:
    """Equal rest times mean no rest. `halted` says why it has stopped by itself, if it has."""

    on: bool
    rest_from: time
    rest_until: time
    daily_tokens: int
    daily_reach_outs: int
    halted: str | None


@dataclass(frozen=True)
class Wake:
    """`withheld` says why its action was not carried out. `made` is its call or its task."""

    at: datetime
    thought: str
    action: WakeAction
    detail: str = ""
    withheld: str | None = None
    minutes: int = 60
    made: UUID | None = None
    project: int | None = None
    id: int = 0


@dataclass(frozen=True)
class ReachOut:
    """`replied` is whether the owner wrote, or took the call, within two hours."""

    at: datetime
    action: WakeAction
    text: str
    replied: bool


@dataclass(frozen=True)
class Project:
    """`notes` are those of its latest session."""

    id: int
    kind: ProjectKind
    title: str
    source: Literal["owner", "autonomy"]
    active: bool
    notes: str | None
