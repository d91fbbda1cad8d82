"""What the model's file tools do in a worktree. Each returns what the model is told."""

import os
import posixpath
from dataclasses import replace

from iriis.core.errors import IriisError
from iriis.core.tools import PAGE_CHARACTERS
from iriis.workspace import disk
from iriis.workspace.applying import is_barred
from iriis.workspace.changes import lines_of
from iriis.workspace.disk import Version, shown
from iriis.workspace.tree import FILES_AT, Tree


def list_files(tree: Tree, folder: str) -> str:
    prefix = b"" if (path := _inside(folder)) == b"." else path + b"/"
    names = [each.removeprefix(prefix) for each in tree.listing() if each.startswith(prefix)]
    if not names:
        return "There are no files there."
    if sum(len(name) + 1 for name in names) > PAGE_CHARACTERS:  # Then only what is directly in it.
        names = list(dict.fromkeys(b"".join(name.partition(b"/")[:2]) for name in names))
    lines = [f"{shown(name)}\n" for name in names]
    page = _page(lines)
    rest = len(lines) - len(page)
    return "".join(page) + (f"[and {rest:,} more]" if rest else "")


def read(tree: Tree, name: str, line: int) -> str:
    version = _existing(tree, _inside(name))
    if b"\0" in version.content:
        return f"It is a binary file of {len(version.content):,} bytes."
    lines, start = lines_of(version), max(line, 1) - 1
    page = _page([each.decode(errors="replace") for each in lines[start : start + PAGE_CHARACTERS]])
    end = start + len(page)
    if not page:
        return f"It has {len(lines):,} lines."
    if len(page[0]) > PAGE_CHARACTERS:
        page = [f"{page[0][:PAGE_CHARACTERS]}[the line goes on]\n"]
    more = f"[{len(lines):,} lines in all. Read on from line {end + 1}.]" if lines[end:] else ""
    return "".join(page) + more


def write(tree: Tree, name: str, content: str) -> str:
    path = _inside(name)
    old = disk.read(tree.files, path)
    if old and old.kind == "link":
        raise _is_link(path, old)
    return _store(tree, path, replace(old or Version(b""), content=content.encode()))


def edit(tree: Tree, name: str, old_text: str, new_text: str) -> str:
    version = _existing(tree, path := _inside(name))
    content, old, new = version.content, old_text.encode(), new_text.encode()
    if content.count(b"\r\n") == content.count(b"\n") > 0:  # Models write only line feeds.
        old, new = (each.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n") for each in (old, new))
    if not old or old not in content:
        raise IriisError(f"`old_text` is not in {shown(path)}. Read it, and copy the text exactly.")
    if content.find(old) != content.rfind(old):
        raise IriisError(f"`old_text` is in {shown(path)} more than once. Give more around it.")
    return _store(tree, path, replace(version, content=content.replace(old, new)))


def _store(tree: Tree, path: bytes, version: Version) -> str:
    if not path.startswith((b"/", b"..")) and is_barred(tree.repository, path, tree.settings.home):
        raise IriisError(f"{shown(path)} is one of Iriis's or git's own files, and out of bounds.")
    disk.write(tree.files, path, version)
    return f"Wrote {shown(path)} in the workspace. The repository is as it was."


def _inside(name: str) -> bytes:
    return os.fsencode(posixpath.normpath(f"{name}/".removeprefix(f"{FILES_AT}/") if name else "."))


def _existing(tree: Tree, path: bytes) -> Version:
    if not (version := disk.read(tree.files, path)):
        raise IriisError(f"There is no file {shown(path)} in the workspace. List its files.")
    if version.kind == "link":
        raise _is_link(path, version)
    return version


def _is_link(path: bytes, link: Version) -> IriisError:
    return IriisError(f"{shown(path)} is a link to {shown(link.content)}. Links are not followed.")


def _page(lines: list[str]) -> list[str]:
    """As many as fit, and at least one."""
    size = 0
    for count, line in enumerate(lines):
        if (size := size + len(line)) > PAGE_CHARACTERS:
            return lines[: count or 1]
    return lines
