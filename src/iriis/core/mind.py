"""What Iriis knows: items of several kinds, and where each came from."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

Kind = Literal[
    "fact",
    "preference",
    "person",
    "insight",
    "pattern",
    "lesson",
    "rule",
    "skill",
    "loop",
    "goal",
    "growth",
    "mood",
    "persona",
]
# Only an active item reaches a prompt. One in review may have come from outside text.
State = Literal["active", "review", "replaced", "retired"]
# `owner` wrote it as it stands; `request` is the `remember` tool.
Origin = Literal["owner", "import", "request", "reflection", "distillation", "consolidation"]

ABOUT_THE_OWNER: tuple[Kind, ...] = ("fact", "preference", "person")
# Iriis has one of each at a time.
OF_THE_SELF: tuple[Kind, ...] = ("mood", "persona")

MOOD_LASTS = timedelta(hours=8)


@dataclass(frozen=True)
class Item:
    id: int
    kind: Kind
    text: str
    state: State
    importance: float
    uses: int
    created: datetime
    last_used: datetime
    affirmed: datetime
    expires: datetime | None
    topic: str | None
    valence: float | None

    def strength(self, now: datetime) -> float:
        """Of a mood: 1 when it is new, falling evenly to 0."""
        return min(1, max(0, (self.expires - now) / MOOD_LASTS)) if self.expires else 1


@dataclass(frozen=True)
class Draft:
    """An item that is yet to be learned. `outside` sends it to review."""

    kind: Kind
    text: str
    importance: float = 5
    outside: bool = False
    lifetime: timedelta | None = None
    topic: str | None = None
    valence: float | None = None


@dataclass(frozen=True)
class Source:
    """One occasion of learning. It is lost with any of the messages or items that it rests on."""

    origin: Origin
    occasion: str
    at: datetime
    label: str | None = None
    messages: tuple[int, ...] = ()
    items: tuple[int, ...] = ()


@dataclass(frozen=True)
class Digest:
    sitting: UUID
    ended: datetime
    text: str


@dataclass(frozen=True)
class InMind:
    """What one prompt is given. `items` are in order of need, as a small model gets only some."""

    items: tuple[Item, ...] = ()
    digests: tuple[Digest, ...] = ()
    # The items that were chosen for bearing on the message.
    matched: tuple[int, ...] = ()
