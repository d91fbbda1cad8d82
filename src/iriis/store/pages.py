"""Keyset paging, shared by every list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import asyncpg

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next: str | None = None


def page(
    rows: Sequence[asyncpg.Record], limit: int, item: Callable[[asyncpg.Record], T]
) -> Page[T]:
    """`rows` were fetched with `LIMIT limit + 1`, and each has a `cursor` column."""
    following = str(rows[limit - 1]["cursor"]) if len(rows) > limit else None
    return Page([item(row) for row in rows[:limit]], following)
