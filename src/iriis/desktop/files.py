"""The shipped server for the files in the allowed folders."""

import asyncio
import base64
import fnmatch
import mimetypes
import os
import shutil
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import wraps
from pathlib import Path
from threading import Lock
from typing import ParamSpec, TypeVar
from uuid import uuid4

from mcp import types
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from iriis.core.secrets import redact
from iriis.core.text import clean, shorten
from iriis.core.tools import PAGE_CHARACTERS
from iriis.desktop.folders import Fence, Folders

_LARGEST_FILE = 20_000_000
_LARGEST_SEARCHED = 2_000_000
_PAGE_ENTRIES = 50
_MOST_MATCHES = 30
_SEARCH_SECONDS = 15

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def build(folders: Folders) -> MCPServer:
    server = MCPServer("files", log_level="WARNING")
    changing = Lock()  # So that no call changes a path between another's check and its write.

    def tool(work: Callable[Arguments, Result]) -> Callable[Arguments, Awaitable[Result]]:
        @wraps(work)
        async def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            try:
                return await asyncio.to_thread(work, *args, **kwargs)
            except OSError as error:
                raise ToolError(clean(f"{error.strerror or error}: {error.filename}")) from None

        server.tool(structured_output=False)(run)
        return run

    @tool
    def list_folder(path: str = "", offset: int = 0) -> str:
        """List a folder on the owner's computer. Without a path, list the allowed folders."""
        fence = folders.fence()
        if not path:
            return "\n".join(f"{folder}/" for folder in fence.allowed)
        entries = sorted(x for x in fence.resolve(path).iterdir() if not fence.hides(x))
        start = max(offset, 0)
        lines = [_described(each) for each in entries[start : start + _PAGE_ENTRIES]]
        text = "\n".join(lines) or "There is nothing to list."
        return clean(text + _more(start + _PAGE_ENTRIES, len(entries), "entries"))

    @tool
    def read_file(path: str, offset: int = 0) -> str | types.EmbeddedResource:
        """Read a file on the owner's computer. `offset` counts characters."""
        file = folders.fence().resolve(path)
        data = _content(file, _LARGEST_FILE)
        if (text := _as_text(data)) is None:
            resource = types.BlobResourceContents(
                uri=file.as_uri(),
                mime_type=mimetypes.guess_type(file.name)[0],
                blob=base64.b64encode(data).decode(),
            )
            return types.EmbeddedResource(type="resource", resource=resource)
        text, start = redact(text), max(offset, 0)  # Whole, as a page may cut a secret in two.
        page = text[start : start + PAGE_CHARACTERS] or f"It ends after {len(text)} characters."
        return page + _more(start + PAGE_CHARACTERS, len(text), "characters")

    @tool
    def search_files(name: str = "*", text: str = "", path: str = "") -> str:
        """Find files on the owner's computer by name, such as *.pdf, or by text in them."""
        fence = folders.fence()
        pattern = name.casefold() if set(name) & set("*?[") else f"*{name.casefold()}*"
        found: list[str] = []
        deadline = time.monotonic() + _SEARCH_SECONDS
        for file in _files_under(fence, path):
            if len(found) == _MOST_MATCHES or time.monotonic() > deadline:
                found.append("[The search stopped early. Narrow it to see the rest.]")
                break
            if file and fnmatch.fnmatchcase(file.name.casefold(), pattern):
                found += _first_match(file, text) if text else [str(file)]
        return clean("\n".join(found)) or "No file matches."

    @tool
    def write_file(path: str, text: str, overwrite: bool = False) -> str:
        """Write a text file on the owner's computer, making its folders if need be."""
        with changing:
            file = folders.fence().resolve(path)
            if file.exists() and not (overwrite and file.is_file()):
                raise ToolError(f"{file} exists. Choose another name, or `overwrite` a file.")
            _replace(file, text.encode())
        return f"Wrote {len(text)} characters to {file}."

    @tool
    def edit_file(path: str, old: str, new: str) -> str:
        """Replace one exact passage of a text file on the owner's computer."""
        with changing:
            file = folders.fence().resolve(path)
            data = _content(file, _LARGEST_FILE)
            if (count := data.count(old.encode()) if old else 0) != 1:
                raise ToolError(f"`old` is in {file} {count} times. Give a passage found once.")
            _replace(file, data.replace(old.encode(), new.encode()))
        return f"Edited {file}."

    @tool
    def create_folder(path: str) -> str:
        """Make a folder on the owner's computer."""
        with changing:
            (folder := folders.fence().resolve(path)).mkdir(parents=True)
        return f"Made {folder}."

    @tool
    def move_file(source: str, destination: str) -> str:
        """Move or rename a file or folder on the owner's computer. It replaces nothing."""
        with changing:
            fence = folders.fence()
            (origin := fence.entry(source)).lstat()
            shutil.move(origin, target := _vacant(fence, destination, origin))
        return f"Moved {origin} to {target}."

    @tool
    def copy_file(source: str, destination: str) -> str:
        """Copy a file on the owner's computer. It replaces nothing."""
        with changing:
            fence = folders.fence()
            origin = _regular(fence.resolve(source))
            shutil.copy2(origin, target := _vacant(fence, destination, origin))
        return f"Copied {origin} to {target}."

    @tool
    def delete_file(path: str) -> str:
        """Delete a file or an empty folder on the owner's computer, for good."""
        with changing:
            entry = folders.fence().entry(path)
            (entry.rmdir if entry.is_dir() and not entry.is_symlink() else entry.unlink)()
        return f"Deleted {entry}."

    return server


def _more(shown: int, total: int, unit: str) -> str:
    return f"\n[{total} {unit} in all. Go on with offset {shown}.]" if shown < total else ""


def _described(entry: Path) -> str:
    if entry.is_symlink():
        return f"{entry.name} (link)"
    if entry.is_dir():
        return f"{entry.name}/"
    status = entry.lstat()
    changed = datetime.fromtimestamp(status.st_mtime).astimezone()
    return f"{entry.name} ({status.st_size} bytes, {changed:%Y-%m-%d %H:%M})"


def _regular(file: Path) -> Path:
    """Opening a pipe or a device could wait for ever."""
    file.stat()
    if not file.is_file():
        raise ToolError(f"{file} is not an ordinary file. For a folder, use list_folder.")
    return file


def _content(file: Path, limit: int) -> bytes:
    with _regular(file).open("rb") as opened:
        data = opened.read(limit + 1)
    if len(data) > limit:
        raise ToolError(f"{file} is over the limit of {limit // 10**6} MB.")
    return data


def _as_text(data: bytes) -> str | None:
    with suppress(UnicodeDecodeError):
        if b"\x00" not in data and not data.startswith(b"%PDF-"):
            return data.decode("utf-8-sig")
    return None


def _files_under(fence: Fence, path: str) -> Iterator[Path | None]:
    """None for each folder, so that the caller can give up among empty ones. No links."""
    for top in map(fence.resolve, [path] if path else map(str, fence.allowed)):
        if not top.is_dir():
            yield _regular(top)
        for folder, inner, names in os.walk(top):
            yield None
            inner[:] = sorted(x for x in inner if x[0] != "." and not fence.hides(Path(folder, x)))
            files = (Path(folder, name) for name in sorted(names))
            yield from (x for x in files if not x.is_symlink() and not fence.hides(x))


def _first_match(file: Path, wanted: str) -> list[str]:
    with suppress(OSError, ToolError):
        text, wanted = _as_text(_content(file, _LARGEST_SEARCHED)) or "", wanted.casefold()
        if wanted in text.casefold():
            for number, line in enumerate(redact(text).splitlines(), 1):
                if wanted in line.casefold():
                    return [f"{file}:{number}: {shorten(line.strip(), 120)}"]
    return []


def _vacant(fence: Fence, destination: str, origin: Path) -> Path:
    into = fence.resolve(destination)
    is_folder = into.is_dir() or destination.endswith("/")
    target = fence.entry(str(into / origin.name if is_folder else into))
    if os.path.lexists(target):
        raise ToolError(f"{target} exists. Choose another name, or delete it first.")
    if target.is_relative_to(origin):
        raise ToolError("A folder cannot go inside itself.")
    target.parent.mkdir(parents=True, exist_ok=True)
    return target


def _replace(file: Path, data: bytes) -> None:
    """Whole or not at all."""
    if file.exists() and not os.access(file, os.W_OK):
        raise ToolError(f"{file} is read-only.")
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".iriis-{uuid4().hex}")
    try:
        with draft.open("xb") as opened:
            if file.exists():
                shutil.copymode(file, draft)
            opened.write(data)
            opened.flush()
            os.fsync(opened.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
