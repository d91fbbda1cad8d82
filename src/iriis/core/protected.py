"""The files that grant permissions, which no tool may write."""

import os
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from iriis.core.experts import FOLDER
from iriis.core.shipped import shipped

_IN_HOME = (
    *(FOLDER, "mcp_servers.yaml", ".env", "desktop.json"),
    *("key", "oauth", "running.json"),  # The last says where the command line sends the key.
    *("postgres", "temporal"),
)
_PATTERNS = ("*.key", "*.pem")  # For HTTPS.
_DESKTOP_HOME = ".iriis-desktop"
_SHIPPED = ("mcp_servers.yaml", "temporal")
_DEPTH = 4  # TEAM/NAME/flows/FILE


def is_protected(path: Path, home: Path, *, removing: bool = False) -> bool:
    """Whether writing it could change rights, wherever its links lead.

    The home itself counts. So does any folder above such a file, if the caller is `removing` it,
    by a move or a deletion.
    """
    protected = Protected(home)
    whole = removing or real(path) == protected.home
    return protected.covers(path) or (whole and protected.lies_under(path))


class Protected:
    """The protected paths as they are now, for judging several paths at the cost of one."""

    def __init__(self, home: Path) -> None:
        self.home = real(home)
        self.roots = {self.home / name for name in _IN_HOME}
        self.roots.update(path for pattern in _PATTERNS for path in self.home.glob(pattern))
        self.roots.update(real(shipped(name)) for name in _SHIPPED)
        self.roots.add(real(Path.home()) / _DESKTOP_HOME)
        self._inodes: set[tuple[int, int]] = set()
        inside = [*_walk(self.home / FOLDER, _DEPTH), *_walk(self.home / "oauth", 1)]
        for path in (*self.roots, *inside):
            with suppress(OSError):
                if path.is_symlink():
                    self.roots |= {real(path), _unfollowed(path.parent / path.readlink())}
                if path.is_file() and (status := path.stat()).st_nlink > 1:
                    self._inodes.add((status.st_dev, status.st_ino))
        self._keys = [_key(root) for root in self.roots]

    def covers(self, path: Path) -> bool:
        """Whether it is protected, or lies in a folder that is."""
        home = _key(self.home)
        for key in (_key(real(path)), _key(_unfollowed(path))):
            if any(key[: len(root)] == root for root in self._keys):
                return True
            name = key[len(home)] if key[: len(home)] == home != key else ""
            if any(fnmatchcase(name, pattern) for pattern in _PATTERNS):
                return True
        with suppress(OSError, ValueError):
            status = path.stat()
            return (status.st_dev, status.st_ino) in self._inodes
        return False

    def lies_under(self, folder: Path) -> bool:
        """Whether something protected would move or go with this folder."""
        key = _key(real(folder))
        return any(root[: len(key)] == key for root in self._keys)


def real(path: Path) -> Path:
    try:
        return Path(os.path.realpath(path))
    except (OSError, ValueError):
        return path  # No file can have this name.


def _unfollowed(path: Path) -> Path:
    """Where a link itself stands, since replacing it does not touch what it leads to."""
    return real(path) if path.name == ".." else real(path.parent) / path.name


def _key(path: Path) -> tuple[str, ...]:
    """Some disks ignore case."""
    return tuple(part.casefold() for part in path.parts)


def _walk(folder: Path, depth: int) -> Iterator[Path]:
    with suppress(OSError):
        for path in list(folder.iterdir()):
            if not path.name.startswith("."):
                yield path
                yield from _walk(path, depth - 1) if depth > 1 else ()
