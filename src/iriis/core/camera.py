"""What the camera assistant works with: instruments, procedures, readings and verdicts."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from iriis.core.sight import Percept, Scale

Safety = Literal["ok", "warning", "danger", "unsure"]
# Who wants a look. Nobody waits for `coach` or `notice`, so those give way.
LookKind = Literal["question", "agent", "coach", "notice"]
Source = Literal["model", "dial", "digits"]


@dataclass(frozen=True)
class Instrument:
    """`minimum` and `maximum` are the ends of its scale; `low` and `high`, of what is in order."""

    id: UUID
    name: str
    unit: str = ""
    minimum: float | None = None
    maximum: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def scale(self) -> Scale | None:
        if self.minimum is None or self.maximum is None:
            return None
        return Scale(self.minimum, self.maximum)

    def allows(self, value: float) -> bool | None:
        """None if it has no range."""
        if self.low is None and self.high is None:
            return None
        return (self.low is None or value >= self.low) and (self.high is None or value <= self.high)


@dataclass(frozen=True)
class ProcedureStep:
    """`criteria` is what must be seen for it to count as done."""

    instruction: str
    criteria: str = ""
    instrument: UUID | None = None


@dataclass(frozen=True)
class Procedure:
    id: UUID
    title: str
    steps: list[ProcedureStep]


@dataclass(frozen=True)
class Run:
    """`step` counts from 0, and `streak` the verdicts in a row that found that step complete."""

    id: UUID
    title: str
    steps: list[ProcedureStep]
    step: int
    streak: int
    began: datetime
    ended: datetime | None

    @property
    def current(self) -> ProcedureStep | None:
        return self.steps[self.step] if not self.ended and self.step < len(self.steps) else None


@dataclass(frozen=True)
class Measurement:
    """A reading that was kept. `name` is its instrument's, if it had one."""

    name: str
    value: float
    unit: str
    source: Source
    in_range: bool | None
    at: datetime
    step: int | None = None


@dataclass(frozen=True)
class Value:
    value: float
    unit: str
    confidence: float


@dataclass(frozen=True)
class Verdict:
    say: str
    status: Safety
    reading: Value | None = None
    step_complete: bool = False


@dataclass(frozen=True)
class Look:
    """`picture` is a JPEG. It is there only while the look is `ready`."""

    id: UUID
    camera: UUID
    kind: LookKind
    question: str
    status: Literal["waiting", "ready", "done", "dropped"]
    turn: UUID | None
    created: datetime
    picture: bytes | None = None
    percept: Percept | None = None
    verdict: Verdict | None = None
    problem: str = ""

    @property
    def is_background(self) -> bool:
        return self.kind in ("coach", "notice")

    @property
    def is_open(self) -> bool:
        return self.status in ("waiting", "ready")
