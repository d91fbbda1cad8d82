"""Reads tool calls from what models really send."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import json_repair
from pydantic import JsonValue

from iriis.core.messages import ToolCall
from iriis.core.text import clean, clean_json

_CUT_OFF = "The arguments were cut off. Call the tool again with shorter ones."
_UNREADABLE = "The arguments were not a JSON object. Call the tool again with valid JSON."
_LLAMA_CALL = re.compile(r"<function=([\w.-]+)[^{<]*(\{.*?\})?[\s>)\]]*(?:</?function>|$)", re.S)


@dataclass
class Draft:
    """A call as it arrives, perhaps in fragments."""

    id: str = ""
    name: str = ""
    arguments: str = ""
    extra_content: JsonValue = None


def finish(drafts: Iterable[Draft], *, cut_off: bool = False) -> tuple[ToolCall, ...]:
    calls: dict[str, ToolCall] = {}
    for draft in drafts:
        unique = clean(draft.id) or f"call_{len(calls)}"
        while unique in calls:
            unique += f"_{len(calls)}"
        calls[unique] = _read(unique, clean(draft.name), draft.arguments.strip(), cut_off)
    return tuple(calls.values())


def _read(call_id: str, name: str, text: str, cut_off: bool) -> ToolCall:
    if text in ("", "null") and not cut_off:
        return ToolCall(call_id, name, {})
    arguments: JsonValue = None
    with suppress(ValueError, RecursionError):
        try:
            value = json.loads(text, strict=False)
        except ValueError:
            # Repair would close the brackets, and half a message would be sent as if whole.
            if cut_off or _ends_inside_string(text):
                return ToolCall(call_id, name, {}, _CUT_OFF)
            value = json_repair.loads(text) or None
        if isinstance(value, str):  # Encoded twice.
            value = json.loads(value)
        json.dumps(value, allow_nan=False)  # Python reads NaN, which is not JSON.
        arguments = clean_json(value)
    if isinstance(arguments, dict):
        return ToolCall(call_id, name, arguments)
    return ToolCall(call_id, name, {}, _UNREADABLE)


def _ends_inside_string(text: str) -> bool:
    return re.sub(r"\\.", "", text).count('"') % 2 == 1


def recover(generation: str) -> list[Draft]:
    """The calls in output that Groq could not parse, or that missed the tool's schema."""
    if found := _LLAMA_CALL.findall(generation):
        return [Draft(name=name, arguments=arguments) for name, arguments in found]
    drafts = []
    end = 0
    while (start := generation.find("{", end)) >= 0:
        try:
            call, end = json.JSONDecoder(strict=False).raw_decode(generation, start)
        except (ValueError, RecursionError):
            return []
        arguments = call.get("arguments", call.get("parameters"))
        if isinstance(call.get("name"), str) and arguments is not None:
            drafts.append(Draft(name=call["name"], arguments=json.dumps(arguments)))
    return drafts
