"""Reading and writing below a folder. No link is ever followed, so no path leads out of it."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from iriis.core.errors import IriisError

Kind = Literal["file", "executable", "link"]

LARGEST = 20_000_000

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_UNFINISHED = b".iriis-unfinished"


@dataclass(frozen=True)
class Version:
    """A file as git would know it. A link's content is its target."""

    content: bytes
    kind: Kind = "file"
    # Those of the file that it was read from, for whatever takes its place.
    permissions: int | None = field(default=None, compare=False)


def shown(path: bytes) -> str:
    """On one line, with whatever is invisible, or no UTF-8, spelled out."""
    text = path.replace(b"\\", b"\\\\").decode(errors="backslashreplace")
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def is_gits(path: bytes) -> bool:
    # Some file systems ignore case, and dots and spaces at the end.
    return any(part.lower().rstrip(b". ") == b".git" for part in path.split(b"/"))


def read(root: Path, path: bytes) -> Version | None:
    """None unless a file or a link is there."""
    try:
        with _parent(root, path) as (folder, name):
            mode = os.stat(name, dir_fd=folder, follow_symlinks=False).st_mode
            if stat.S_ISLNK(mode):
                return Version(os.readlink(name, dir_fd=folder), "link")
            if not stat.S_ISREG(mode):
                return None
            flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
            with os.fdopen(os.open(name, flags, dir_fd=folder), "rb") as file:
                content = file.read(LARGEST + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if len(content) > LARGEST:
        raise IriisError(f"{shown(path)} is over {LARGEST // 10**6} MB, which is the limit.")
    return Version(content, "executable" if mode & 0o100 else "file", mode & 0o777)


def write(root: Path, path: bytes, version: Version | None) -> None:
    """Whole or not at all. None removes the file, and the folders that this empties."""
    if version is None:
        _remove(root, path)
        return
    with _parent(root, path, make=True) as (folder, name):
        with suppress(FileNotFoundError):
            os.unlink(_UNFINISHED, dir_fd=folder)  # A crash may have left one.
        try:
            _create(folder, version)
            os.replace(_UNFINISHED, name, src_dir_fd=folder, dst_dir_fd=folder)
        except OSError:
            with suppress(OSError):
                os.unlink(_UNFINISHED, dir_fd=folder)
            raise
        os.fsync(folder)


def _create(folder: int, version: Version) -> None:
    if version.kind == "link":
        os.symlink(version.content, _UNFINISHED, dir_fd=folder)
    else:
        runs = version.kind == "executable"
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        made = os.open(_UNFINISHED, flags, 0o777 if runs else 0o666, dir_fd=folder)
        with os.fdopen(made, "wb") as file:
            if (kept := version.permissions) is not None:
                if runs != bool(kept & 0o100):
                    kept = kept | 0o100 | (kept & 0o044) >> 2 if runs else kept & 0o666
                os.fchmod(made, kept)
            file.write(version.content)
            file.flush()
            os.fsync(made)
    _give(folder, _UNFINISHED)


def _give(folder: int, name: bytes) -> None:
    """What root makes in another user's folder would be of no use to them."""
    if os.geteuid() == 0 and (owner := os.fstat(folder)).st_uid:
        os.chown(name, owner.st_uid, owner.st_gid, dir_fd=folder, follow_symlinks=False)


def _remove(root: Path, path: bytes) -> None:
    with _parent(root, path) as (folder, name):
        os.unlink(name, dir_fd=folder)
        os.fsync(folder)
    with suppress(OSError):
        while path := path.rpartition(b"/")[0]:
            with _parent(root, path) as (folder, name):
                os.rmdir(name, dir_fd=folder)


@contextmanager
def _parent(root: Path, path: bytes, *, make: bool = False) -> Iterator[tuple[int, bytes]]:
    """The open folder that holds the path, and its name there."""
    *folders, name = parts = path.split(b"/")
    if {b"", b".", b".."} & set(parts) or b"\0" in path:
        raise IriisError(f"“{shown(path)}” is no path inside. Write it like src/main.py.")
    if is_gits(path):
        raise IriisError(f"{shown(path)} is git's own, and out of bounds.")
    with ExitStack() as stack:
        folder = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
        stack.callback(os.close, folder)
        for part in folders:
            if make:
                with suppress(FileExistsError):
                    os.mkdir(part, dir_fd=folder)
                    _give(folder, part)
            try:
                folder = os.open(part, _FOLDER, dir_fd=folder)
            except OSError as error:
                if error.errno not in (errno.ELOOP, errno.ENOTDIR):
                    raise
                why = f"{shown(part)} is a file or a link, not a folder"
                raise NotADirectoryError(errno.ENOTDIR, why) from None
            stack.callback(os.close, folder)
        yield folder, name
