"""The two things that the gate compares: what is said, and what is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from iriis.core.actions import Action
from iriis.core.tools import StoredFile

Form = Literal[
    "own",  # "I've sent it."
    "terse",  # "Sent."
    "state",  # "It has been sent." This may also be a report of what a read showed.
    "imminent",  # "Sending it now."
    "promise",  # "I'll remind you."
]


@dataclass(frozen=True)
class Claim:
    """`verb` is a base form, or "do" where the words do not say what was done."""

    form: Form
    verb: str
    text: str


@dataclass(frozen=True)
class Evidence:
    """`actions` are this turn's calls, of any status; `earlier`, past turns' succeeded writes."""

    request: str
    actions: Sequence[Action]
    earlier: Sequence[Action]
    previous_reply: str = ""
    # This is a round of a task, and another will follow it.
    goes_on: bool = False
    # The stored files that the model has been told of.
    files: Sequence[StoredFile] = ()
    # An attachment of this turn was read, and is before the model.
    read_attachment: bool = False
