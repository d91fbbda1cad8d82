"""Reads what TEAM.md and capabilities.md grant."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from iriis.core.experts import Clearance, Grants, Scope, Source
from iriis.core.messages import JsonObject
from iriis.core.setting_types import check_http_url
from iriis.experts.pages import Keys, Page, closest, is_file, remedy

GRANTS = ("servers", "clearance", "memory", "sources", "peers")
DESKTOP = "desktop_servers"

_KINDS = ("file", "url", "tool")
_LONGEST_ARGUMENTS = 20_000  # As JSON. YAML's aliases can make a few lines enormous.
_FENCE = re.compile(r"\s*(?:```|~~~)")
# A field and nothing else: a sentence such as "sources: always cite two" is not one.
_FIELD = re.compile(r"\s*(?:[-*] +)?(\w+) *: *([\[{].*[\]}]|[\w-]*) *(?:#.*)?")


@dataclass(frozen=True)
class Known:
    """What may be named. None stands for names that a broken file keeps us from knowing."""

    servers: frozenset[str] | None
    experts: frozenset[str]
    sources: Mapping[str, Source] | None = None


def with_desktop_servers(page: Page, known: Known) -> Known:
    if DESKTOP not in (page.fields or {}):
        return known
    names = {name for _, name in page.names((DESKTOP,))}
    return known if known.servers is None else replace(known, servers=known.servers | names)


def read_grants(page: Page, at: Keys, over: Grants | None, known: Known) -> Grants:
    """The fields at `at`, laid over the defaults, which are None if those could not be read."""
    given, base = page.get(at), over or Grants()
    if not isinstance(given, Mapping):
        return base

    def names(key: str, held: Collection[str], among: Collection[str] | None) -> list[str]:
        return _names(page, (*at, key), held if over else None, among) if key in given else [*held]

    if "clearance" in given and (clearance := page.choice((*at, "clearance"), get_args(Clearance))):
        base = replace(base, clearance=clearance)
    if "memory" in given and (memory := page.choice((*at, "memory"), get_args(Scope))):
        base = replace(base, memory=memory)
    registered = known.sources or {}
    if at or not defines_sources(page):
        chosen = names("sources", [each.name for each in base.sources], known.sources)
        base = replace(base, sources=tuple(registered[n] for n in chosen if n in registered))
    return replace(
        base,
        servers=frozenset(names("servers", base.servers, known.servers)),
        peers=frozenset(names("peers", base.peers, known.experts)),
    )


def _names(
    page: Page, keys: Keys, held: Collection[str] | None, among: Collection[str] | None
) -> list[str]:
    noun = str(keys[-1]).removesuffix("s")

    def listed(at: Keys) -> list[str]:
        found = list(page.names(at))
        for place, name in found:
            if among is not None and name not in among:
                page.fault(place, f"There is no {noun} `{name}`. {remedy(name, among)}")
        return [name for _, name in found]

    if not isinstance(page.get(keys), Mapping):
        return list(dict.fromkeys(listed(keys)))
    changes = page.mapping(keys, ("add", "remove"))
    added = listed((*keys, "add")) if "add" in changes else []
    kept = dict.fromkeys([*(held or ()), *added])
    for place, name in page.names((*keys, "remove")) if "remove" in changes else ():
        if name in added:
            page.fault(place, f"`{name}` is both added and removed. Keep one of the two.")
        elif held is not None and name not in held:
            page.fault(place, f"`{name}` is not among the defaults. {remedy(name, held)}")
        kept.pop(name, None)
    return list(kept)


def defines_sources(page: Page) -> bool:
    """Whether `sources` holds definitions, rather than names to add and remove."""
    value = page.get(("sources",))
    return isinstance(value, Mapping) and any(
        isinstance(each, Mapping) or not (isinstance(each, list) or key in ("add", "remove"))
        for key, each in value.items()
    )


def read_sources(page: Page, known: Known, *, files_must_exist: bool) -> dict[str, Source]:
    sources = {}
    for name in page.mapping(("sources",)):
        source = sources[str(name)] = _source(page, name, known)
        if files_must_exist and source.file and not is_file(source.file):
            close = closest(source.file.name, [path.name for path in source.file.parent.glob("*")])
            hint = f"Did you mean `{close}`?" if close else "Make it, or correct the path."
            page.fault(("sources", name, "file"), f"There is no file {source.file}. {hint}")
    return sources


def _source(page: Page, name: str, known: Known) -> Source:
    keys, source = ("sources", name), Source(str(name))
    noted = len(page.problems)
    given = page.mapping(keys, (*_KINDS, "arguments")) if isinstance(page.get(keys), dict) else {}
    kinds = [kind for kind in _KINDS if kind in given]
    if len(kinds) != 1:
        if kinds or len(page.problems) == noted:
            page.fault(keys, "Give it exactly one of `file`, `url` and `tool`, indented under it.")
        return source
    at = (*keys, kinds[0])
    if "arguments" in given and kinds != ["tool"]:
        page.fault((*keys, "arguments"), "Only a `tool` takes arguments. Take them out.")
    if not (value := page.text(at)):
        return source
    if kinds == ["file"]:
        if "://" in value:
            page.fault(at, "That is an address. Did you mean `url`?")
            return source
        file = Path.home() / value[2:] if value.startswith("~/") else page.path.parent / value
        return replace(source, file=file)
    if kinds == ["url"]:
        if not _is_address(value):
            page.fault(at, "It should be an address like https://example.com/feed.xml.")
        return replace(source, url=value)
    server, divided, _ = value.partition("__")
    # A built-in tool's name has no server in it, and one that was altered begins with a digest.
    names_server = divided and not re.match(r"t[0-9a-f]{6}_", value)
    if not re.fullmatch(r"[\w-]+", value):
        page.fault(at, "It should be a tool's name as `iriis tools` shows it: server__tool.")
    elif names_server and known.servers is not None and server not in known.servers:
        page.fault(at, f"There is no server `{server}`. {remedy(server, known.servers)}")
    return replace(source, tool=value, arguments=_arguments(page, (*keys, "arguments")))


def _is_address(text: str) -> bool:
    try:
        return bool(check_http_url(text))
    except ValueError:
        return False


def _arguments(page: Page, keys: Keys) -> JsonObject:
    text = ""
    try:
        # YAML reads 2026-05-01 as a date, which a tool wants as text.
        encoder = json.JSONEncoder(default=lambda date: date.isoformat(), allow_nan=False)
        for piece in encoder.iterencode(page.mapping(keys)):
            if len(text := text + piece) > _LONGEST_ARGUMENTS:
                raise ValueError
    except (ValueError, TypeError, AttributeError):
        page.fault(keys, f"They should be plain JSON values, within {_LONGEST_ARGUMENTS:,} bytes.")
        return {}
    arguments: JsonObject = json.loads(text)
    return arguments


def check_body(page: Page, *, portable: bool = False) -> None:
    """Notes grants below the front matter. A `portable` file may show any YAML as an example."""
    fenced = False
    for number, line in enumerate(page.body.split("\n"), page.body_line):
        fenced ^= bool(_FENCE.match(line))
        if not (found := _FIELD.fullmatch(line)):
            continue
        key, value = found.groups()
        if portable:
            if not fenced and line.startswith(key) and value and is_grant(key, value):
                page.fault_at(number, f"`{key}` grants nothing here. Move it to capabilities.md.")
        # A heading such as "Sources:" is prose.
        elif (value or key.islower()) and closest(key, (*GRANTS, DESKTOP, "defaults"), 0.85):
            page.fault_at(
                number,
                f"`{key}` is outside the front matter, so it grants nothing. "
                "Move it between the two `---` lines at the top.",
            )


def is_grant(key: object, value: object) -> bool:
    """Whether a field of SKILL.md is ours. Other agents' skills have `memory` and `sources` too."""
    if key == "memory":
        return value in get_args(Scope)
    if key == "sources":
        if isinstance(value, Mapping):
            return any(isinstance(each, Mapping | list) for each in value.values())
        return isinstance(value, list) and any(re.fullmatch(r"[\w-]+", str(x)) for x in value)
    return str(key).islower() and bool(
        closest(key, ("servers", "clearance", "peers", DESKTOP), 0.85)
    )
