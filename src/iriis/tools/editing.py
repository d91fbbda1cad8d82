"""Adds servers to the owner's mcp_servers.yaml, and removes them.

It changes lines, since a YAML library would lay the file out anew and lose the comments that
follow a removed entry. Where that fails, as in a file written as JSON, the library does it.
"""

import io
from collections.abc import Mapping
from pathlib import Path
from textwrap import indent
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError

from iriis.core.errors import IriisError, NotFoundError
from iriis.core.files import read_text, write_private
from iriis.tools.config import FILE_NAME, load_servers
from iriis.tools.pasted import Entry


def add_servers(home: Path, entries: Mapping[str, Entry]) -> None:
    text, document = _read(home)
    servers = document.get("servers") or CommentedMap()
    margin = servers.lc.key(next(iter(servers)))[1] if servers else 2
    added = {name: _laid_out(entry) for name, entry in entries.items()}
    if text and not text.endswith("\n"):
        text += "\n"
    if "servers" not in document:
        text += "servers:\n"
    servers.update(added)
    document["servers"] = servers
    _write(home, text + indent(_dump(added), " " * margin), document)


def remove_server(home: Path, name: str) -> None:
    text, document = _read(home)
    servers = document.get("servers") or CommentedMap()
    key = next((each for each in servers if str(each) == name), None)
    if key is None:
        raise NotFoundError(f"{home / FILE_NAME} has no server “{name}”. `iriis tools` lists them.")
    lines = text.split("\n")
    start, margin = servers.lc.key(key)
    end = start + 1
    for number, line in enumerate(lines[end:], end):
        if line[: margin + 1].strip():
            if not line.lstrip().startswith("#"):
                break
        elif line.strip():
            end = number + 1
    del servers[key], lines[start:end]
    _write(home, "\n".join(lines), document)


def _read(home: Path) -> tuple[str, CommentedMap]:
    load_servers(home)  # A mistake is reported with its line, and the file is left alone.
    path = home / FILE_NAME
    text = read_text(path) if path.exists() else ""
    return text, _yaml().load(text) or CommentedMap()


def _write(home: Path, edited: str, document: CommentedMap) -> None:
    try:
        found = _yaml().load(edited)
        worked = isinstance(found, dict) and dict(found.get("servers") or {}) == document["servers"]
    except YAMLError:
        worked = False
    path = (home / FILE_NAME).resolve()  # It may be a link into the owner's dotfiles.
    try:
        write_private(path, edited if worked else _dump(document))
    except OSError as error:
        raise IriisError(f"{path}: {error.strerror}. Make its folder writable.") from None


def _laid_out(entry: Entry) -> Entry:
    def inline(items: list[Any]) -> CommentedSeq:
        sequence = CommentedSeq(items)
        sequence.fa.set_flow_style()
        return sequence

    return {key: inline(each) if isinstance(each, list) else each for key, each in entry.items()}


def _dump(value: object) -> str:
    text = io.StringIO()
    _yaml().dump(value, text)
    return text.getvalue()


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 10_000
    return yaml
