"""Rewrites tools' JSON Schemas into the subset that each provider accepts."""

import json
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from pydantic import JsonValue

from iriis.core.messages import JsonObject, ToolSpec
from iriis.core.text import clean, clean_json

log = logging.getLogger(__name__)

# References that fan out can grow exponentially once they are written in place.
_MAX_NODES = 2000


@dataclass(frozen=True)
class Dialect:
    """`keywords` pass as they are. Structure is rebuilt, and everything else is left out."""

    keywords: frozenset[str]
    unions: bool


_COMMON = frozenset(
    {"type", "description", "default", "pattern", "minimum", "maximum"}
    | {"minLength", "maxLength", "minItems", "maxItems"}
)
PLAIN = Dialect(_COMMON | {"format"}, unions=False)
WITH_UNIONS = Dialect(_COMMON | {"format"}, unions=True)
GEMINI = Dialect(_COMMON, unions=True)

_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number"}


class _UnusableError(Exception):
    pass


def adapt(tools: Iterable[ToolSpec], dialect: Dialect) -> tuple[ToolSpec, ...]:
    """The tools that can be offered. Each of the others is warned about once."""
    adapted = (_adapt(t.name, t.description, t.schema_text, dialect) for t in tools)
    return tuple({tool.name: tool for tool in adapted if tool}.values())


@lru_cache(maxsize=2048)
def _adapt(name: str, description: str, schema: str, dialect: Dialect) -> ToolSpec | None:
    try:
        root = clean_json(json.loads(schema))
        parameters = _Rewriter(root, dialect).rewrite_root()
    except (_UnusableError, RecursionError) as error:
        log.warning(
            "The tool %s is not offered to models: %s. Its server has to fix the tool's schema.",
            name,
            error if isinstance(error, _UnusableError) else "its schema is nested too deeply",
        )
        return None
    return ToolSpec(name, clean(description), parameters)


class _Rewriter:
    def __init__(self, root: JsonValue, dialect: Dialect) -> None:
        self._root = root
        self._dialect = dialect
        self._nodes = 0

    def rewrite_root(self) -> JsonObject:
        schema = self._rewrite(self._root, ("#",))
        if options := _objects(schema.pop("anyOf", None)):
            schema = _combine(_flatten(options), schema)
        if schema.get("type", "object") != "object":
            raise _UnusableError("its arguments are not an object")
        return {"type": "object", "properties": {}, **schema}

    def _rewrite(self, node: JsonValue, inside: tuple[str, ...]) -> JsonObject:
        self._nodes += 1
        if self._nodes > _MAX_NODES:
            raise _UnusableError("its schema is too large")
        if not isinstance(node, dict):
            return {}
        schema = self._own_keywords(node, inside)
        if isinstance(reference := node.get("$ref"), str):
            schema = _combine(self._follow(reference, inside), schema)
        for part in _objects(node.get("allOf")):
            schema = _combine(self._rewrite(part, inside), schema)
        options = _objects(node.get("anyOf") or node.get("oneOf"))
        if isinstance(types := schema.get("type"), list):
            del schema["type"]
            options = options or [{"type": each} for each in types]
        if options:
            schema = _combine(self._union([self._rewrite(o, inside) for o in options]), schema)
        if schema.get("type") == "array":
            schema.setdefault("items", {})  # OpenAI refuses an array without them.
        return schema

    def _own_keywords(self, node: JsonObject, inside: tuple[str, ...]) -> JsonObject:
        kept = self._dialect.keywords
        schema: JsonObject = {k: v for k, v in node.items() if k in kept and v is not None}
        allowed = [node["const"]] if "const" in node else _list(node.get("enum"))
        if values := [value for value in allowed if value is not None]:
            schema["enum"] = [*values]
            if kind := _TYPES.get(type(values[0])):
                schema.setdefault("type", kind)
        if isinstance(properties := node.get("properties"), dict):
            schema.setdefault("type", "object")
            schema["properties"] = {k: self._rewrite(v, inside) for k, v in properties.items()}
            if required := [name for name in _list(node.get("required")) if name in [*properties]]:
                schema["required"] = [*required]
        if isinstance(others := node.get("additionalProperties"), dict):
            schema["additionalProperties"] = self._rewrite(others, inside)
        items = node.get("items") or node.get("prefixItems")
        if items:
            each: JsonValue = {"anyOf": items} if isinstance(items, list) else items
            schema["items"] = self._rewrite(each, inside)
        return schema

    def _follow(self, reference: str, inside: tuple[str, ...]) -> JsonObject:
        head, *steps = reference.split("/")
        target = self._root if head == "#" else None
        for step in steps:
            key = unquote(step).replace("~1", "/").replace("~0", "~")
            if isinstance(target, list):
                target = {str(index): item for index, item in enumerate(target)}
            target = target.get(key) if isinstance(target, dict) else None
        if target is None:
            raise _UnusableError(f"its schema refers to {reference}, which it does not contain")
        if reference in inside:  # Recursion stops at the second level, which keeps only its type.
            kind = target.get("type") if isinstance(target, dict) else None
            return {"type": kind if isinstance(kind, str) else "object"}
        return self._rewrite(target, (*inside, reference))

    def _union(self, options: list[JsonObject]) -> JsonObject:
        # A model can leave an argument out instead of passing null.
        options = [option for option in options if option and option.get("type") != "null"]
        if len(options) > 1 and self._dialect.unions:
            return {"anyOf": list(options)}
        return _flatten(options) if options else {}


def _flatten(options: list[JsonObject]) -> JsonObject:
    """One schema for a union: all options of the first one's type, with the rest in words."""
    kind = options[0].get("type")
    schema = options[0]
    for option in options[1:]:
        if option.get("type") == kind:
            schema = _widen(schema, option)
    others = dict.fromkeys(str(o["type"]) for o in options if o.get("type", kind) != kind)
    if others:
        note = f"{schema.get('description', '')} May also be: {', '.join(others)}."
        return schema | {"description": note.strip()}
    return schema


def _widen(first: JsonObject, second: JsonObject) -> JsonObject:
    """A schema that allows what either of two of the same type allows."""
    schema = {key: value for key, value in first.items() if second.get(key) == value}
    if "enum" in first and "enum" in second:
        schema["enum"] = _distinct(first["enum"], second["enum"])
    if "items" in first and "items" in second:
        schema["items"] = _flatten(_objects([first["items"], second["items"]]))
    if both := _objects([first.get("properties"), second.get("properties")]):
        names = dict.fromkeys(name for properties in both for name in properties)
        schema["properties"] = {n: _flatten(_objects([p.get(n) for p in both])) for n in names}
    if required := [n for n in _list(first.get("required")) if n in _list(second.get("required"))]:
        schema["required"] = required
    return schema


def _combine(base: JsonObject, own: JsonObject) -> JsonObject:
    """A schema that asks for what both ask for. `own` wins a conflict."""
    schema = base | own
    if both := _objects([base.get("properties"), own.get("properties")]):
        schema["properties"] = {name: value for each in both for name, value in each.items()}
    if required := _distinct(base.get("required"), own.get("required")):
        schema["required"] = required
    return schema


def _list(value: JsonValue) -> list[JsonValue]:
    return value if isinstance(value, list) else []


def _objects(value: JsonValue) -> list[JsonObject]:
    return [item for item in _list(value) if isinstance(item, dict)]


def _distinct(first: JsonValue, second: JsonValue) -> list[JsonValue]:
    return [*_list(first), *(item for item in _list(second) if item not in _list(first))]
