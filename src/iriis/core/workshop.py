"""Instruments and procedures as the owner gives them, by a route or a tool, with their limits."""

from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints

from iriis.core.text import clean

MOST_STEPS = 100
LONGEST_QUESTION = 2_000


def _tidy(value: object) -> object:
    return clean(value).strip() if isinstance(value, str) else value


def _on_one_line(value: object) -> object:
    return " ".join(clean(value).split()) if isinstance(value, str) else value


_Line = BeforeValidator(_on_one_line)
Title = Annotated[str, StringConstraints(min_length=1, max_length=200), _Line]
Limit = Annotated[float, Field(allow_inf_nan=False, ge=-1e15, le=1e15)]


class NewInstrument(BaseModel):
    """`minimum` and `maximum` are the ends of its scale; `low` and `high`, of what is in order."""

    name: Title
    unit: Annotated[str, StringConstraints(max_length=30), _Line] = ""
    minimum: Limit | None = None
    maximum: Limit | None = None
    low: Limit | None = None
    high: Limit | None = None

    @property
    def fault(self) -> str | None:
        if (self.minimum is None) != (self.maximum is None):
            return "A scale has two ends. Give both `minimum` and `maximum`, or neither."
        if self.minimum is not None and self.maximum is not None and self.minimum >= self.maximum:
            return "`minimum` must be below `maximum`."
        if self.low is not None and self.high is not None and self.low > self.high:
            return "`low` cannot be above `high`."
        return None


class NewStep(BaseModel):
    """`criteria` is what must be seen for it to count as done."""

    instruction: Annotated[
        str, StringConstraints(min_length=1, max_length=1_000), BeforeValidator(_tidy)
    ]
    criteria: Annotated[str, StringConstraints(max_length=500), BeforeValidator(_tidy)] = ""
    instrument: UUID | None = None


class NewProcedure(BaseModel):
    title: Title
    steps: list[NewStep] = Field(min_length=1, max_length=MOST_STEPS)
