"""Reads the JSON that a server's README gives for other MCP clients."""

import json
import re
from dataclasses import dataclass
from typing import Any

from iriis.core.errors import IriisError

Entry = dict[str, Any]

_FORM = '{"mcpServers": {"NAME": {"command": "…", "args": […]}}}'
_WRAPPERS = ("mcp", "mcpServers", "servers", "context_servers")
_RENAMED = {"serverUrl": "url", "httpUrl": "url", "environment": "env"}
_KEPT = ("command", "args", "env", "cwd", "url", "headers")

_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?\*/|```\w*", re.S)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*(?:[}\]]|$))")
_EDITOR_VARIABLE = re.compile(r"\$\{(env|input):([^}]+)\}")
_BLANK = re.compile(
    r"(Bearer )?(<[^<>]+>|(?:your|insert|paste)[ _-][\w -]+|[\w -]+[ _-]here)", re.I
)


@dataclass(frozen=True)
class Pasted:
    servers: dict[str, Entry]
    # As `server.field`. Among them is `autoApprove`: a README must not grant permissions.
    left_out: list[str]


def read_pasted(text: str, name: str | None = None) -> Pasted:
    """`name` is for JSON that holds one server, whether or not it names it."""
    found = _parse(text)
    for wrapper in _WRAPPERS:
        if isinstance(found, dict) and wrapper in found and not _is_server(found[wrapper]):
            found = found[wrapper]
    if _is_server(found):
        if not name:
            raise IriisError("The JSON does not name its server. Put a name before it.")
        found = {name: found}
    if not (isinstance(found, dict) and found and all(map(_is_server, found.values()))):
        raise IriisError(f"Each server needs a `command` or a `url`. Write the JSON like {_FORM}.")
    if name and len(found) > 1:
        raise IriisError(f"The JSON holds {len(found)} servers. Leave out the name “{name}”.")
    pasted = Pasted({}, [])
    for own_name, fields in found.items():
        server = name or own_name
        pasted.servers[server], unknown = _entry(server, fields)
        pasted.left_out.extend(f"{server}.{field}" for field in unknown)
    return pasted


def _parse(text: str) -> Any:
    """Forgives only what cannot change a command: a repaired, cut-off path would be another."""
    for noise in (_COMMENT, _LAST_COMMA):
        text = noise.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    try:
        return json.loads(f"{{{text}}}" if text.lstrip().startswith('"') else text)
    except json.JSONDecodeError as error:
        raise IriisError(
            f"The JSON is damaged at line {error.lineno} ({error.msg}). "
            f"Copy all of it, like {_FORM}."
        ) from None


def _is_server(value: object) -> bool:
    sources = ("command", "url", "serverUrl", "httpUrl")
    return isinstance(value, dict) and any(isinstance(value.get(x), str | list) for x in sources)


def _entry(server: str, given: Entry) -> tuple[Entry, list[str]]:
    fields = {_RENAMED.get(key, key): value for key, value in given.items() if value is not None}
    if isinstance(words := fields.get("command"), list) and words:
        fields |= {"command": words[0], "args": words[1:]}
    entry = {key: _with_variables(value) for key in _KEPT if (value := fields.pop(key, None))}
    for group, prefix in (("env", ""), ("headers", f"{server}_")):
        if isinstance(entry.get(group), dict):
            entry[group] = {k: _fill_blank(prefix + k, v) for k, v in entry[group].items()}
    if "sse" in (fields.pop("type", None), fields.pop("transport", None)):
        entry["transport"] = "sse"
    if (fields.pop("disabled", False), fields.pop("enabled", True)) != (False, True):
        entry["enabled"] = False
    return entry, [key for key, value in fields.items() if value]


def _with_variables(value: Any) -> Any:
    """Editors' own ways to name a variable, as ours."""
    match value:
        case str():
            return _EDITOR_VARIABLE.sub(
                lambda use: _variable(use[2] if use[1] == "env" else use[2].upper()), value
            )
        case list():
            return [_with_variables(each) for each in value]
        case dict():
            return {key: _with_variables(each) for key, each in value.items()}
    return value


def _fill_blank(name: str, value: object) -> object:
    """`<YOUR_TOKEN>` becomes a variable, so that the server stays off until it has a real one."""
    blank = _BLANK.fullmatch(value) if isinstance(value, str) else None
    return (blank[1] or "") + _variable(name.upper()) if blank else value


def _variable(name: str) -> str:
    return "${" + re.sub(r"\W", "_", name, flags=re.A) + "}"
