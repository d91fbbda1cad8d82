"""Choosing a few of many."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def spread(items: Sequence[T], count: int) -> list[T]:
    """Up to `count`, at even steps from the first to the very last."""
    if len(items) <= count or count < 2:
        return list(items[-count:])
    return [items[round(at * (len(items) - 1) / (count - 1))] for at in range(count)]
