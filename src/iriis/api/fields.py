"""Request fields that several routes share, with their limits."""

from collections.abc import Sequence
from typing import Annotated, TypeVar
from uuid import UUID

from fastapi import Path, Query
from pydantic import AfterValidator, BeforeValidator, Field

from iriis.away.protocol import LONGEST_GOAL
from iriis.core.text import clean
from iriis.store.pages import Page

T = TypeVar("T")

LONGEST_MESSAGE = 100_000


def _not_blank(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not value.strip():
        raise ValueError("It cannot be blank")
    return clean(value)


def _one_line(value: str) -> str:
    if "\n" in value or "\r" in value:
        raise ValueError("It cannot hold a line break")
    return value


def _row_id(value: object) -> UUID:
    try:
        return UUID(str(value))
    except ValueError:
        return UUID(int=0)  # No row has it, so it is not found like any other unknown id.


RowId = Annotated[UUID, BeforeValidator(_row_id)]
# The id of a numbered row, within what Postgres holds.
NumberId = Annotated[int, Path(ge=0, lt=2**63)]
Name = Annotated[str, Field(max_length=200), BeforeValidator(_not_blank), AfterValidator(_one_line)]
MessageText = Annotated[str, Field(max_length=LONGEST_MESSAGE), BeforeValidator(_not_blank)]
ShortText = Annotated[str, Field(max_length=2_000), BeforeValidator(_not_blank)]
GoalText = Annotated[str, Field(max_length=LONGEST_GOAL), BeforeValidator(_not_blank)]

MOST_ITEMS = 1000
Limit = Annotated[int, Query(ge=1, le=MOST_ITEMS)]
# An empty cursor asks for the first page, as a missing one does.
NumberCursor = Annotated[str, Query(pattern=r"^[0-9]{0,18}$")]
TimeCursor = Annotated[str, Query(pattern=r"^(-?[0-9]{1,17}_[0-9]{1,18})?$")]
ActivityCursor = Annotated[
    str, Query(pattern=r"^(-?[0-9]{1,17}_[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})?$")
]


def number_of(cursor: str) -> int | None:
    return int(cursor) if cursor else None


def page_of(items: Sequence[T], cursor: str, limit: int) -> Page[T]:
    """For a list that is held whole. Its `NumberCursor` counts the items before the page."""
    start = number_of(cursor) or 0
    end = start + limit
    return Page(list(items[start:end]), str(end) if end < len(items) else None)


def place_of(cursor: str) -> tuple[int, int] | None:
    time, _, row = cursor.partition("_")
    return (int(time), int(row)) if cursor else None


def activity_of(cursor: str) -> tuple[int, UUID] | None:
    time, _, row = cursor.partition("_")
    return (int(time), UUID(row)) if cursor else None
