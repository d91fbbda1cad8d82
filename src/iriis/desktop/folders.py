"""Which paths the `files` server may touch."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from mcp.server.mcpserver.exceptions import ToolError

from iriis.core.protected import Protected


class Folders:
    def __init__(self, allowed: Sequence[Path], protected: Iterable[Path]) -> None:
        self.allowed = [_real(folder) for folder in allowed]
        self.protected = set(protected)

    def fence(self) -> "Fence":
        """The rules as the disk has them now. Make one for each call."""
        protected = set(self.protected)
        for home in list(protected):
            protected |= Protected(home).roots
            with suppress(OSError):  # Its files may be links to somewhere else.
                protected.update(home.iterdir())
        return Fence(self.allowed, [_real(each) for each in protected])


class Fence:
    def __init__(self, allowed: Sequence[Path], protected: Sequence[Path]) -> None:
        self.allowed, self._protected = allowed, protected
        # Hard links, and disks that ignore case, give one file several names.
        self._identities = _identities(protected)
        self._holders = _identities(parent for each in protected for parent in each.parents)

    def resolve(self, given: str) -> Path:
        """Where the path really leads. A relative one starts in the first allowed folder."""
        return self._checked(given, _real(self._absolute(given)))

    def entry(self, given: str) -> Path:
        """For moving and deleting: a link itself, and never what holds a protected file."""
        path = self._absolute(given)
        path = _real(path) if path.name == ".." else _real(path.parent) / path.name
        self._checked(given, path)
        holds = any(each.is_relative_to(_real(path)) for each in self._protected)
        if holds or self._holders & _identities([path]):
            raise ToolError(f"“{given}” holds Iriis's own settings, which no tool may touch.")
        if any(folder.is_relative_to(path) for folder in self.allowed):
            raise ToolError(f"“{given}” is or holds an allowed folder, which has to stay in place.")
        return path

    def hides(self, entry: Path) -> bool:
        """Whether an entry of a folder that has passed is itself protected."""
        return entry in self._protected or bool(self._identities & _identities([entry]))

    def _absolute(self, given: str) -> Path:
        if "\x00" in given:
            raise ToolError("A path cannot hold a NUL character.")
        return self.allowed[0] / os.path.expanduser(given)  # noqa: PTH111 (This one never raises.)

    def _checked(self, given: str, path: Path) -> Path:
        if not any(path.is_relative_to(folder) for folder in self.allowed):
            allowed = ", ".join(map(str, self.allowed))
            raise ToolError(
                f"“{given}” leads outside the allowed folders: {allowed}. "
                "The owner sets those with `iriis desktop --folder`."
            )
        named = any(_lies_in(path, each) for each in self._protected)
        if named or self._identities & _identities([path, *path.parents]):
            raise ToolError(f"“{given}” is among Iriis's own settings, which no tool may touch.")
        return path


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _lies_in(path: Path, folder: Path) -> bool:
    """Some disks ignore case, and a folder that is yet to be made has no identity to go by."""
    return Path(str(path).casefold()).is_relative_to(str(folder).casefold())


def _identities(paths: Iterable[Path]) -> set[tuple[int, int]]:
    found = set()
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            found.add((status.st_dev, status.st_ino))
    return found
