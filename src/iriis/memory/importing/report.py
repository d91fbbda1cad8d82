"""What an import did."""

from dataclasses import dataclass
from typing import Literal

from iriis.core.errors import IriisError

_FILES_NAMED = 5

Unit = Literal["file", "conversation", "message", "line"]


class UnreadableError(IriisError):
    """A file that cannot be imported. Its text quotes nothing from the file."""


@dataclass
class Tally:
    added: int = 0
    already_there: int = 0


@dataclass
class LeftOut:
    """`files` names the first few that it happened in."""

    unit: Unit
    reason: str
    count: int
    files: list[str]


@dataclass
class ImportReport:
    """`corrected` counts the earlier items that a new one replaced."""

    conversations: Tally
    messages: Tally
    items: Tally
    corrected: int
    left_out: list[LeftOut]

    def leave_out(self, unit: Unit, reason: str, file: str, count: int = 1) -> None:
        if not count:
            return
        entry = next((e for e in self.left_out if (e.unit, e.reason) == (unit, reason)), None)
        if entry is None:
            self.left_out.append(entry := LeftOut(unit, reason, 0, []))
        entry.count += count
        if file not in entry.files and len(entry.files) < _FILES_NAMED:
            entry.files.append(file)
