"""Finds a protected path among the arguments of a call to an outside server."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from pydantic import JsonValue

from iriis.core.messages import JsonObject
from iriis.core.tools import Tool
from iriis.tools.config import ServerConfig
from iriis.tools.protected_commands import in_code, in_command
from iriis.tools.protected_paths import Place

_COMMANDS = {"command", "commands", "cmd", "cmdline", "script", "args", "argv", "shell"}
_CODE = {"code", "sql"}
_PROSE = {
    *("body", "text", "content", "contents", "subject", "title", "message", "comment", "caption"),
    *("description", "summary", "note", "notes", "purpose", "html", "markdown", "string", "str"),
}
_FOLDERS = {"cwd", "dir", "directory", "folder", "root", "workdir", "base", "parent", "repo"}
_DESTINATIONS = {"destination", "dest", "dst", "to", "new", "output", "out", "into"}
_FILES = {"path", "paths", "file", "files", "filename", "filepath", "source", "src", "target"}
_REMOVING = {"move", "mv", "rename", "delete", "remove", "rm", "rmdir", "trash", "purge", "chmod"}
_UNPACKING = {"extract", "unzip", "untar", "unpack", "sync", "restore"}
_PATCHED = re.compile(
    r"^(?:\+\+\+ (?:b/)?|--- (?:a/)?|\*\*\* \w+ (?:File|to): |rename (?:from|to) |copy to )"
    r"([^\t\n]+)",
    re.M,
)


def protected_target(
    tool: Tool, arguments: JsonObject, config: ServerConfig | None, home: Path
) -> str | None:
    """The protected path that this call could change, if its arguments name one."""
    if tool.effect == "read" or tool.builtin:
        return None
    deed = set(_words(tool.own_name))
    values = list(_values(arguments, []))
    place = Place.of(config, home)
    for words, value in values:
        if (_FOLDERS | _FILES).intersection(words):
            place = place.also_in(value)
    # Beside a file's name, a folder only says where that file is, and is not itself removed.
    named = any({*_FILES, "name"} & {*words} and not _FOLDERS & {*words} for words, _ in values)
    spared = _DESTINATIONS | _FOLDERS if named else _DESTINATIONS
    # Without a program's name, a list of arguments would not say what is done to them.
    command = [value for words, value in values if _is_command(words)]
    found = (
        *(in_command(each, place) for each in (*command, " ".join(command[:2]))),
        *(_in_value(words, value, deed, spared, place) for words, value in values),
        *_arrivals(values, deed, place),
    )
    return next((str(path) for path in found if path), None)


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def _is_command(words: list[str]) -> bool:
    return bool(_COMMANDS.intersection(words[-1:])) or words == ["command", "line"]


def _values(value: JsonValue, words: list[str]) -> Iterator[tuple[list[str], str]]:
    """Each string, with the words of the key that it stands under."""
    match value:
        case str():
            yield words, value
        case list():
            if _is_command(words) and all(isinstance(each, str) for each in value):
                yield words, shlex.join(map(str, value))
            for each in value:
                yield from _values(each, words)
        case dict():
            for key, each in value.items():
                if is_path := bool(re.search(r"[/.]", key)):  # As in {"a/b.txt": "its text"}.
                    yield ["path"], key
                yield from _values(each, ["content"] if is_path else _words(key))


def _in_value(
    words: list[str], value: str, deed: set[str], spared: set[str], place: Place
) -> Path | None:
    last = words[-1] if words else ""
    if last in ("patch", "diff") or "patch" in deed:
        patched = (place.find(path) for path in _PATCHED.findall(value))
        if found := next(filter(None, patched), None):
            return found
    if last in _CODE:
        return in_code(value, place)
    if last in _PROSE or _is_command(words):
        return None
    names_file = (_FILES | _FOLDERS).intersection(words) or deed & (_FILES | _FOLDERS)
    # A bare word such as "key" or "experts" is a path only where a path is expected.
    if not names_file and not re.search(r"[/.~$]", value):
        return None
    if deed & _UNPACKING and (found := place.find_home(value)):
        return found
    return place.find(value, or_above=bool(deed & _REMOVING) and spared.isdisjoint(words))


def _arrivals(
    values: list[tuple[list[str], str]], deed: set[str], place: Place
) -> Iterator[Path | None]:
    """What is moved or copied into a folder keeps its name there."""
    if deed & {"move", "mv", "copy", "cp"}:
        folders = [value for words, value in values if {*_DESTINATIONS, "target"} & {*words}]
        for folder in folders[:4]:
            yield from (place.find(f"{folder}/{Path(v).name}") for _, v in values if v != folder)
