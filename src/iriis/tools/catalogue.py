"""Turns what a server lists into the tools that the model is offered."""

import difflib
import hashlib
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from mcp import types

from iriis.core.actions import Effect, Tier
from iriis.core.messages import JsonObject
from iriis.core.secrets import redact
from iriis.core.text import clean, shorten
from iriis.core.tools import Tool
from iriis.tools.config import ServerConfig
from iriis.tools.effects import default_tier, effect_of, strongest
from iriis.tools.shell import with_purpose

_LONGEST_NAME = 64  # The strictest provider's limit.
_LONGEST_DESCRIPTION = 1000


def tools_of(server: str, config: ServerConfig, listed: Sequence[types.Tool]) -> tuple[Tool, ...]:
    unique = {each.name: each for each in listed if each.name not in config.exclude}
    return tuple(with_purpose(_tool(server, config, each)) for each in unique.values())


def _tool(server: str, config: ServerConfig, listed: types.Tool) -> Tool:
    effect = config.effects.get(listed.name) or effect_of(listed.name, listed.annotations)
    description = " ".join(redact(clean(listed.description or "")).split())
    builtin = config.builtin is not None
    return Tool(
        name=listed.name if builtin else model_name(server, listed.name),
        server=server,
        own_name=listed.name,
        description=shorten(description, _LONGEST_DESCRIPTION),
        parameters=_without_titles(listed.input_schema),
        tier=_tier(config, listed.name, effect),
        effect=effect,
        builtin=builtin,
        outside=config.outside,
        reversible=listed.name in config.reversible,
    )


def _tier(config: ServerConfig, name: str, effect: Effect) -> Tier:
    return config.tools.get(name) or config.tier or default_tier(effect)


def remembered(config: ServerConfig, known: Sequence[Tool]) -> tuple[Tool, ...]:
    """Tools that a server listed in an earlier run, under the settings of this one."""

    def updated(tool: Tool) -> Tool:
        name = tool.own_name
        effect = config.effects.get(name) or strongest([tool.effect, effect_of(name)])
        tier = _tier(config, name, effect)
        reversible = name in config.reversible
        return replace(
            tool, effect=effect, tier=tier, outside=config.outside, reversible=reversible
        )

    return tuple(updated(tool) for tool in known if tool.own_name not in config.exclude)


def stray_entries(config: ServerConfig, names: Collection[str]) -> str:
    """Says which settings name no tool: a misspelt `blocked` would otherwise block nothing."""
    notes = []
    for field in ("tools", "exclude", "effects", "reversible"):
        for name in getattr(config, field):
            if name not in names:
                close = difflib.get_close_matches(name, names, n=1)
                remedy = f"Did you mean `{close[0]}`?" if close else "Take it out."
                notes.append(f"`{field}` names `{name}`, which is not one of its tools. {remedy}")
    return " ".join(notes)


def may_belong(name: str, server: str) -> bool:
    """Whether `model_name` could have given this name to a tool of this server."""
    return name.startswith(f"{server}__") or bool(re.match(r"t[0-9a-f]{6}_", name))


def model_name(server: str, tool: str) -> str:
    """`server__tool`. Where that had to be altered, a digest of both keeps it unique.

    It depends on no other server, so a name keeps its meaning as servers come and go.
    """
    plain = f"{server}__{tool}"
    ambiguous = "__" in server or server.endswith("_")
    if (
        not ambiguous
        and len(plain) <= _LONGEST_NAME
        and re.fullmatch(r"[A-Za-z][\w-]*", plain, re.A)
    ):
        return plain
    digest = hashlib.sha256(repr((server, tool)).encode()).hexdigest()[:6]
    legal = re.sub(r"[^\w-]", "_", plain, flags=re.A)
    return f"t{digest}_{legal[-(_LONGEST_NAME - 8) :]}"


def _without_titles(schema: JsonObject) -> JsonObject:
    """Generated titles repeat the names beside them, and would be paid for in every request."""
    lean = {key: value for key, value in schema.items() if key != "title"}
    if isinstance(properties := lean.get("properties"), dict):
        lean["properties"] = {
            name: _without_titles(each) if isinstance(each, dict) else each
            for name, each in properties.items()
        }
    return lean
