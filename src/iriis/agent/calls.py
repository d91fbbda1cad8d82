"""Checks a model's calls before they are stored, so that no call can spoil its turn's rows."""

import math
from collections.abc import Sequence
from dataclasses import replace

from pydantic import JsonValue

from iriis.core.messages import ToolCall

MOST_CALLS = 32

_DEEPEST = 40
_UNSTORABLE = "The arguments are nested too deeply, or hold a number that JSON does not have."


def checked(calls: Sequence[ToolCall]) -> tuple[ToolCall, ...]:
    """What cannot be run stays as a faulty call, so that the model and the ledger hear of it."""
    kept = [
        call if _is_storable(call.arguments) else replace(call, arguments={}, fault=_UNSTORABLE)
        for call in calls[: MOST_CALLS + 1]
    ]
    if (extra := len(calls) - MOST_CALLS) > 0:
        fault = f"A step may make {MOST_CALLS} calls, so the last {extra} were not run."
        kept[-1] = replace(kept[-1], fault=fault)
    return tuple(kept)


def _is_storable(value: JsonValue, depth: int = 0) -> bool:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return depth < _DEEPEST and all(_is_storable(item, depth + 1) for item in items)
    if isinstance(value, float):
        return math.isfinite(value)
    return not isinstance(value, int) or value.bit_length() < 1000
