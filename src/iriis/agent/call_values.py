"""Turns the pieces of a written tool call into values. Slips are repaired; gaps never are."""

import json
import math
import re

from pydantic import JsonValue

from iriis.core.messages import JsonObject, ToolCall
from iriis.core.text import clean, clean_json

CUT_OFF = "The call was cut off, so it was not run. Send it again, complete."
UNREADABLE = "The call could not be read, so it was not run. Send it again, with JSON arguments."
UNNAMED = "unknown"

NAME_KEYS = ("name", "tool", "tool_name", "function")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "params", "input")
_CALL_KEYS = {*NAME_KEYS, *ARGUMENT_KEYS, "id", "type", "index"}

_NAME_FIELD = re.compile(rf"""\b(?:{"|".join(NAME_KEYS)})["']?\s*:\s*["']([\w.:-]+)["']""")
_PYTHON_WORDS = {"True": "true", "False": "false", "None": "null", "(": "[", ")": "]"}
_TOKEN = re.compile(
    r"""(?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')|(?P<unclosed>["'])"""
    r"|(?P<key>\b[^\W\d]\w*+)\s*+[:=]|(?P<trailing_comma>,)(?=\s*+[)\]}])|\w++|[()]",
    re.DOTALL,
)
_ESCAPE = re.compile(r'\\.|"')
_REQUOTED = {'"': '\\"', "\\'": "'"}


def faulty(name: str, fault: str) -> ToolCall:
    return ToolCall("", clean(name) or UNNAMED, {}, fault)


def name_in(source: str) -> str:
    """The tool that a piece of JSON names, even if it is broken."""
    field = _NAME_FIELD.search(source)
    return field[1] if field else ""


def read_value(source: str) -> JsonValue:
    """JSON, also with trailing commas, bare keys or Python's spellings. Raises `ValueError`."""
    try:
        value = json.loads(
            _TOKEN.sub(_as_json, source), strict=False, parse_float=_finite, parse_constant=_finite
        )
        return clean_json(value)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _as_json(token: re.Match[str]) -> str:
    match token.lastgroup:
        case "string":
            return f'"{_ESCAPE.sub(lambda mark: _REQUOTED.get(mark[0], mark[0]), token[0][1:-1])}"'
        case "unclosed":
            raise ValueError("a string is not closed")
        case "key":
            return f'"{token["key"]}":'
        case "trailing_comma":
            return ""
    return _PYTHON_WORDS.get(token[0], token[0])


def _finite(source: str) -> float:
    if not math.isfinite(number := float(source)):
        raise ValueError(f"{source} is not a JSON number")
    return number


def call_with(name: str, arguments: JsonValue) -> ToolCall:
    """`arguments` is an object, or the text of one."""
    if isinstance(arguments, str):
        try:
            arguments = read_value(arguments.strip() or "{}")
        except ValueError:
            return faulty(name, UNREADABLE)
    if arguments is None or arguments == []:
        arguments = {}
    if not name or not isinstance(arguments, dict):
        return faulty(name, UNREADABLE)
    return ToolCall("", clean(name), arguments)


def calls_in(value: JsonValue) -> list[ToolCall | None]:
    """The calls that a JSON value spells out, with None for each item that is something else."""
    if isinstance(value, dict) and value.keys() == {"tool_calls"}:
        value = value["tool_calls"]
    return [_call_in(item) for item in (value if isinstance(value, list) else [value])]


def _call_in(item: JsonValue) -> ToolCall | None:
    if isinstance(item, dict) and isinstance(item.get("function"), dict):
        item = item["function"]
    # Other keys mean a tool's definition, or arguments that would be lost.
    if not isinstance(item, dict) or not item.keys() <= _CALL_KEYS:
        return None
    names = [item[key] for key in NAME_KEYS if key in item]
    arguments = [item[key] for key in ARGUMENT_KEYS if key in item]
    if len(names) != 1 or not isinstance(names[0], str) or len(arguments) > 1:
        return None
    return call_with(names[0], arguments[0] if arguments else None)


def typed(text: str, schema: JsonObject, parameter: str) -> JsonValue:
    """An XML parameter's text as the type its tool declares. Left as text if it is not that."""
    properties = schema.get("properties")
    types = _types(properties.get(parameter)) if isinstance(properties, dict) else set()
    if not types - {"string"}:
        return clean(text)
    try:
        value = read_value(text)
    except ValueError:
        return clean(text)
    return clean(text) if "string" in types and value is not None else value


def _types(schema: JsonValue) -> set[str]:
    match schema:
        case {"type": str(name)}:
            return {name}
        case {"type": list(names)}:
            return set(map(str, names))
        case {"anyOf": list(options)} | {"oneOf": list(options)} | {"allOf": list(options)}:
            return {name for option in options for name in _types(option)}
        case {"enum": list(values)} if any(isinstance(value, str) for value in values):
            return {"string"}
        case dict():
            return {"any"}
    return set()
