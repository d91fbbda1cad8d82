"""How long jobs, such as downloads, tell whoever is watching how far they are."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """One job's state. `label` names the job; `total` is None while its size is unknown."""

    label: str
    done: int = 0
    total: int | None = None
    finished: bool = False

    def __str__(self) -> str:
        return f"{self.label} ({self.done / self.total:.0%})" if self.total else self.label


Report = Callable[[Progress], None]


def ignore(progress: Progress) -> None:
    """The report for when nobody is watching."""
