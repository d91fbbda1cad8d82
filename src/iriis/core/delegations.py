"""Work that is done for a turn or a flow, as a turn of a hidden conversation of its own."""

from dataclasses import dataclass
from typing import Literal
from uuid import UUID

DelegationStatus = Literal["open", "done", "failed", "stopped"]
Verdict = Literal["good", "poor"]

DEEPEST = 4
AT_ONCE = 5
# For one request in all, which bounds what it can cost.
MOST_DELEGATIONS = 20
LONGEST_BRIEF = 16_000

DELEGATE = "delegate"
TELL_EXPERT = "tell_expert"
ASK_OWNER = "ask_owner"
KEEP_NOTE = "keep_note"
READ_SKILL_FILE = "read_skill_file"
# It does nothing, so a flow's call to it is a bare approval.
GO_AHEAD = "go_ahead"

# Begins the result of a delegation that gave no report.
ASKED_IN_VAIN = "The expert was asked, but"


@dataclass(frozen=True)
class Delegation:
    """The table's comments say what each field is."""

    id: UUID
    expert: str | None
    home: str
    callers: tuple[UUID, ...]
    job: UUID | None
    status: DelegationStatus
    vouched: str | None = None

    @property
    def root(self) -> UUID | None:
        """The turn that the owner may be following."""
        return self.callers[0] if self.callers else None


@dataclass(frozen=True)
class Interjection:
    step: int
    text: str
