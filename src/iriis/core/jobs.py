"""Flows, their jobs, and the steps in a job's journal."""

import json
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal
from uuid import UUID

from pydantic import JsonValue

from iriis.core.errors import IriisError
from iriis.core.turns import Caller, Mode

JobStatus = Literal["running", "waiting", "parked", "done", "cancelled"]
StepKind = Literal["step", "now", "read", "tell", "sleep", "signal", "approval", "expert", "effect"]
# An effect is `checking` from its call's end until its check has seen the result, and
# `unconfirmed` if nothing could show that it took place.
StepStatus = Literal["running", "waiting", "checking", "unconfirmed", "done", "failed", "stopped"]
# What the owner says of an effect in doubt: send it again, or take it as done.
Verdict = Literal["again", "done"]

OPEN: tuple[JobStatus, ...] = ("running", "waiting", "parked")
UNFINISHED: tuple[StepStatus, ...] = ("running", "waiting", "checking")

LARGEST_VALUE = 1_000_000

_GO_ON = (
    "Resuming runs the flow as its file now stands. Steps that are the same keep their results, "
    "and those that are new, changed or failed are run. No effect is sent again."
)
_IN_DOUBT = (
    "Resuming runs the flow as its file now stands, and looks at the effect once more without "
    "sending it. You can instead have it sent again, or taken as done."
)


def _now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Flow:
    """`name` is `expert/file`, and `description` the first paragraph of the file's docstring."""

    name: str
    expert: str
    description: str


@dataclass(frozen=True)
class Job:
    """See the table for what the fields mean."""

    id: UUID
    flow: str
    input: JsonValue
    conversation: str
    callers: list[str] = field(default_factory=list)
    behalf: Mode = "flow"
    outside: bool = False
    status: JobStatus = "running"
    fence: int = 0
    due: datetime | None = None
    result: JsonValue = None
    problem: str | None = None
    doubt: UUID | None = None
    created: datetime = field(default_factory=_now)
    updated: datetime = field(default_factory=_now)

    @property
    def expert(self) -> str:
        return self.flow.partition("/")[0]

    @property
    def caller(self) -> Caller:
        """It has the rights that its expert shares with those that led to its start."""
        line = (*(each for each in self.callers if each != self.expert), self.expert)
        return Caller(self.conversation, line, self.behalf, self.id)

    @property
    def on_resume(self) -> str | None:
        return (_IN_DOUBT if self.doubt else _GO_ON) if self.status == "parked" else None

    @property
    def is_open(self) -> bool:
        return self.status in OPEN


@dataclass(frozen=True)
class JobStep:
    id: UUID
    job: UUID
    place: int | None
    kind: StepKind
    name: str
    fingerprint: str
    call: str | None = None
    status: StepStatus = "running"
    result: JsonValue = None
    due: datetime | None = None
    waived: bool = False
    started: datetime = field(default_factory=_now)
    ended: datetime | None = None

    def ended_as(self, status: StepStatus, result: JsonValue) -> "JobStep":
        return replace(self, status=status, result=result, ended=_now())

    def void(self) -> "JobStep":
        """It stays on show, but the flow takes it anew when it next comes to it."""
        step = self.ended_as("stopped", self.result) if self.status in UNFINISHED else self
        return replace(step, fingerprint="", call=None)


def check_value(value: JsonValue, what: str) -> None:
    try:
        size = len(json.dumps(value, ensure_ascii=False, allow_nan=False))
    except ValueError:
        raise IriisError(f"{what} holds NaN or an infinity, which JSON cannot.") from None
    if size > LARGEST_VALUE:
        raise IriisError(f"{what} is over {LARGEST_VALUE:,} characters of JSON. Send less.")
