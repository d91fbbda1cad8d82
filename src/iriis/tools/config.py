"""mcp_servers.yaml: the shipped file, with the owner's merged over it."""

import difflib
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from iriis.core.actions import Effect, Tier
from iriis.core.errors import SettingsError
from iriis.core.settings import Seconds
from iriis.core.shipped import shipped
from iriis.core.yaml import YamlFile, read_yaml

FILE_NAME = "mcp_servers.yaml"

Builtin = Literal[
    "clock",
    "memory",
    "schedule",
    "web",
    "inspect",
    "routing",
    "attachments",
    "studio",
    "workshop",
    "flows",
    "voice",
    "camera",
    "workspace",
    "delegation",
    "experts",
]

_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


def _scalar_as_text(value: object) -> object:
    """YAML reads `8080` and `true` as numbers and flags, but a command line wants the words."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


Text = Annotated[str, BeforeValidator(_scalar_as_text)]


class OAuthConfig(BaseModel):
    """Needed only where a server does not let clients register themselves."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    client_id: Text | None = None
    client_secret: Text | None = None
    scopes: list[str] | None = None
    issuer: str | None = None
    redirect_uri: str | None = None


class ServerConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    builtin: Builtin | None = None
    transport: Literal["stdio", "http", "sse"] | None = None
    command: str | None = None
    args: list[Text] = []
    env: dict[str, Text] = {}
    cwd: str | None = None
    url: str | None = None
    headers: dict[str, Text] = {}
    oauth: OAuthConfig = OAuthConfig()
    requires_env: list[str] = []
    enabled: bool = True
    timeout: Seconds = Field(default=60, le=3600)
    start_timeout: Seconds = Field(default=60, le=3600)
    stateful: bool | None = None

    tier: Tier | None = None
    tools: dict[str, Tier] = {}
    effects: dict[str, Effect] = {}
    reversible: list[str] = []
    exclude: list[str] = []
    outside: bool = True
    core: bool = False
    keywords: list[Text] = []

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        sources = [self.builtin, self.command, self.url]
        if self.builtin and (self.command or self.url):
            raise ValueError("A built-in server has this name. Give yours another")
        if self.enabled and sum(map(bool, sources)) != 1:
            raise ValueError("Give it either a `command` or a `url`, and not both")
        if self.transport in ("http", "sse") and self.command:
            raise ValueError(f"`transport: {self.transport}` needs a `url`, not a `command`")
        if self.transport == "stdio" and self.url:
            raise ValueError("`transport: stdio` needs a `command`, not a `url`")
        return self

    @property
    def keeps_state(self) -> bool:
        """Nothing tells whether a program does, so it is taken to."""
        return not self.builtin and (bool(self.command) if self.stateful is None else self.stateful)

    @property
    def launch(self) -> dict[str, Any]:
        """The fields that cannot change without a new connection."""
        return self.model_dump(include=_EXPANDED | {"builtin", "transport", "enabled"})

    def missing(self, variables: Mapping[str, str]) -> list[str]:
        """The variables that it needs and that are not set."""
        used = [
            match[1]
            for match in _VARIABLE.finditer(self.model_dump_json(include=_EXPANDED))
            if match[2] is None
        ]
        return [name for name in dict.fromkeys(self.requires_env + used) if name not in variables]

    def expanded(self, variables: Mapping[str, str]) -> Self:
        """With each `${NAME}` or `${NAME:-default}` filled in."""

        def fill(value: Any) -> Any:
            match value:
                case str():
                    return _VARIABLE.sub(lambda use: variables.get(use[1], use[2] or ""), value)
                case list():
                    return [fill(each) for each in value]
                case dict():
                    return {key: fill(each) for key, each in value.items()}
                case OAuthConfig():
                    return value.model_copy(update=fill(value.model_dump()))
            return value

        filled = {name: fill(getattr(self, name)) for name in _EXPANDED}
        if self.command:  # A program that requires a variable has to be given it.
            required = {name: variables[name] for name in self.requires_env if name in variables}
            filled["env"] = required | filled["env"]
        return self.model_copy(update=filled)


_OPTIONAL = (
    "delegation",
    "experts",
    "flows",
    "attachments",
    "workshop",
    "studio",
    "hands-free",
    "camera",
    "workspace",
)
_EXPANDED = {"command", "args", "env", "cwd", "url", "headers", "oauth"}


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    servers: dict[str, ServerConfig]


def load_servers(home: Path) -> dict[str, ServerConfig]:
    """Raises `SettingsError`, which gives the file, line and remedy of each mistake."""
    own = home / FILE_NAME
    return parse_servers([_shipped_file(), *([read_yaml(own)] if own.exists() else [])])


@cache
def _shipped_file() -> YamlFile:
    return read_yaml(shipped(FILE_NAME))


def parse_servers(files: Sequence[YamlFile]) -> dict[str, ServerConfig]:
    merged: Any = None
    for file in files:
        merged = _merge(_making_way(merged, file.content), file.content)
    try:
        return _File.model_validate(merged).servers
    except ValidationError as error:
        faults = (f"{_place(each, files)}: {_explain(each)}" for each in error.errors())
        raise SettingsError("\n".join(faults)) from None


def parse_entries(entries: Mapping[str, Any]) -> dict[str, ServerConfig]:
    """For servers that are in no file yet."""
    try:
        return _File.model_validate({"servers": entries}).servers
    except ValidationError as error:
        raise SettingsError("\n".join(map(_explain, error.errors()))) from None


def _making_way(under: Any, over: Any) -> Any:
    """The owner's own server takes the name of an optional built-in one, and none of its trust."""
    given = over.get("servers") if isinstance(over, dict) else None
    if not (under and isinstance(given, dict)):
        return under
    taken = [
        name
        for name, entry in given.items()
        if name in _OPTIONAL and isinstance(entry, dict) and entry.keys() & {"command", "url"}
    ]
    return {"servers": {name: s for name, s in under["servers"].items() if name not in taken}}


def _merge(under: Any, over: Any) -> Any:
    if over is None:
        return under
    if not isinstance(over, dict):
        return over
    merged = dict(under) if isinstance(under, dict) else {}
    for key, value in over.items():
        if value is not None:
            merged[str(key)] = _merge(merged.get(str(key)), value)
    return merged


def _place(error: ErrorDetails, files: Sequence[YamlFile]) -> str:
    keys = error["loc"]
    return max(reversed(files), key=lambda each: each.depth(keys)).place(keys)


def _explain(error: ErrorDetails) -> str:
    keys = error["loc"]
    name = ".".join(map(str, keys[1:] or keys)) or "the file"
    match error["type"]:
        case "extra_forbidden":
            holders: list[type[BaseModel]] = [_File, ServerConfig, OAuthConfig]
            known = list(holders[max(0, len(keys) - 2)].model_fields)
            close = difflib.get_close_matches(str(keys[-1]), known, n=1)
            remedy = f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."
            problem = f"There is no such field. {remedy}"
        case "model_type" | "dict_type":
            problem = "It should hold `name: value` lines, indented under it."
        case "list_type":
            problem = "It should be a list, written like [one, two]."
        case _:
            problem = error["msg"].removeprefix("Value error, ").replace("Input", "It") + "."
    return f"`{name}`: {problem}"
