"""What the words after `iriis tools add` mean."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from iriis.cli.terminal import err, inert
from iriis.core.errors import ConflictError, IriisError
from iriis.core.files import read_text
from iriis.tools.config import FILE_NAME, ServerConfig
from iriis.tools.pasted import Entry, read_pasted

_USAGE = (
    "Write `iriis tools add NAME URL`, `iriis tools add NAME -- COMMAND…`, or give the "
    "mcpServers JSON as text, as a file or on standard input."
)
_NAME = re.compile(r"\w[\w .-]{0,99}")


def entries_from(words: list[str], env: list[str], headers: list[str]) -> dict[str, Entry]:
    entries = _entries(words or ["-"])
    options = (("env", "--env", env, "=", "command"), ("headers", "--header", headers, ":", "url"))
    for field, option, given, sign, needed in options:
        pairs = [each.partition(sign) for each in given]
        if not all(name.strip() and found for name, found, _ in pairs):
            raise IriisError(f"Write it like {option} 'NAME{sign}VALUE'.")
        for entry in entries.values() if pairs else ():
            if needed not in entry:
                raise IriisError(f"{option} is only for a server with a {needed}. Leave it out.")
            added = {name.strip(): value.strip() for name, _, value in pairs}
            entry[field] = {**entry.get(field, {}), **added}
    return entries


def named_freely(
    entries: Mapping[str, Entry], declared: Mapping[str, ServerConfig]
) -> dict[str, Entry]:
    named: dict[str, Entry] = {}
    for name, entry in entries.items():
        if name in declared and declared[name].builtin:  # Many a README calls its server `memory`.
            err.print(inert(f"“{name}” is built in, so this one is named {name}-mcp."))
            name += "-mcp"
        if name in declared or name in named:
            raise ConflictError(
                f"There already is a server “{name}”. Give another name, change it in {FILE_NAME}, "
                f"or run `iriis tools remove {shlex.quote(name)}`."
            )
        named[name] = entry
    return named


def _entries(words: list[str]) -> dict[str, Entry]:
    if len(words) <= 2 and (text := _json(words[-1], alone=len(words) == 1)) is not None:
        pasted = read_pasted(text, words[0] if len(words) == 2 else None)
        if pasted.left_out:
            err.print(inert(f"Left out, as Iriis does not use them: {', '.join(pasted.left_out)}."))
        return pasted.servers
    name, *source = words
    if not source or not _NAME.fullmatch(name) or source[0].startswith("-"):
        raise IriisError(f"That is neither a file nor a name and a server. {_USAGE}")
    if not re.match(r"\w+://", source[0]):
        return {name: _command(source)}
    if len(source) > 1:
        raise IriisError("A URL takes no further words. Give a key as --header 'Name: value'.")
    return {name: {"url": source[0]}}


def _json(word: str, *, alone: bool) -> str | None:
    if word == "-":
        if sys.stdin.isatty():
            err.print("Paste the server's JSON, then press Ctrl-D.")
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
        if not text.strip():
            raise IriisError(f"No server was given. {_USAGE}")
        return text
    if re.match(r'\s*(\{|```|//|"[^"]*"\s*:)', word):
        return word
    named_so = word.endswith((".json", ".jsonc")) and "://" not in word and " " not in word
    return read_text(Path(word)) if named_so or (alone and _exists(word)) else None


def _command(words: list[str]) -> Entry:
    if len(words) == 1 and not _exists(words[0]):
        try:
            words = shlex.split(words[0]) or words
        except ValueError as error:
            raise IriisError(f"The command cannot be read: {error}. {_USAGE}") from None
    command, *args = words
    entry: Entry = {"command": command} | ({"args": args} if args else {})
    # A server starts in the home, where a relative path would mean something else.
    paths = [command, *args] if "/" in command else args
    if any(_exists(each) and not Path(each).is_absolute() for each in paths):
        entry["cwd"] = str(Path.cwd())
    return entry


def _exists(word: str) -> bool:
    return os.path.exists(word)  # noqa: PTH110 (Path.exists raises for a word that is too long.)
