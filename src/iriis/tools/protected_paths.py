"""Reads a path as a tool server or its shell would, to see whether it is protected."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from iriis.core.protected import Protected, real
from iriis.tools.config import ServerConfig

_LONGEST_PATH = 4096
_MOST_FOLDERS = 16
_MOST_ALTERNATIVES = 64
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::?-([^}]*))?\}")
_FILE_URL = re.compile(r"file:(?://[^/]*)?(/[^?#]*)", re.IGNORECASE)
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_WILD = re.compile(r"[*?\[]")


@dataclass(frozen=True)
class Place:
    """A relative path may start from any of the `folders`."""

    protected: Protected
    folders: tuple[Path, ...]
    variables: Mapping[str, str]

    @classmethod
    def of(cls, config: ServerConfig | None, home: Path) -> "Place":
        variables = {"HOME": str(Path.home()), "IRIIS_HOME": str(home)}
        place = cls(Protected(home), (), variables)
        if not (config and config.command):
            return place
        place = replace(place, folders=(home,), variables={**variables, **config.env})
        place = place.moved_to(config.cwd or ".")
        for argument in (*config.args, *config.env.values()):
            place = place.also_in(argument.partition("=")[2] or argument)
        return place

    def also_in(self, text: str) -> "Place":
        found = (real(path) for path in self._paths(text) if os.path.isdir(path))  # noqa: PTH112
        folders = tuple(dict.fromkeys((*self.folders, *found)))
        return replace(self, folders=folders[:_MOST_FOLDERS])

    def moved_to(self, text: str) -> "Place":
        return replace(self, folders=tuple(islice(self._paths(text), _MOST_FOLDERS)))

    def with_variable(self, name: str, value: str) -> "Place":
        return replace(self, variables={**self.variables, name: self._expanded(value)})

    def find(self, text: str, *, or_above: bool = False) -> Path | None:
        """The protected path that `text` names. With `or_above`, a folder above one counts."""
        for path in self._paths(text):
            if self.protected.covers(path) or (or_above and self.protected.lies_under(path)):
                return real(path)
            if _WILD.search(str(path)) and (found := self._matched(real(path), or_above)):
                return found
        return None

    def find_home(self, text: str) -> Path | None:
        return next((p for p in map(real, self._paths(text)) if p == self.protected.home), None)

    def _matched(self, pattern: Path, or_above: bool) -> Path | None:
        """Compared with the protected paths, as a search of the disk could take minutes."""
        for root in sorted(self.protected.roots):
            deep_enough = or_above or len(pattern.parts) >= len(root.parts)
            if deep_enough and all(map(_matches, root.parts, pattern.parts)):
                return root
        return None

    def _expanded(self, text: str) -> str:
        text = _VARIABLE.sub(
            lambda use: self.variables.get(use[1] or use[2], use[3] or use[0]), text
        )
        return os.path.expanduser(text)[:_LONGEST_PATH]  # noqa: PTH111  `Path`'s own can raise.

    def _paths(self, text: str) -> Iterator[Path]:
        text = text.strip()
        if not text or len(text) > _LONGEST_PATH or not text.isprintable():
            return
        if url := _FILE_URL.match(text):
            text = unquote(url[1]).partition("\x00")[0]
        for each in islice(_alternatives(text), _MOST_ALTERNATIVES):
            path = Path(self._expanded(each))
            for whole in [path] if path.is_absolute() else [at / path for at in self.folders]:
                # Some servers drop `..` before they follow links, and some after.
                yield from dict.fromkeys((whole, Path(os.path.normpath(whole))))


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern) and (pattern.startswith(".") or not name.startswith("."))


def _alternatives(text: str, depth: int = 8) -> Iterator[str]:
    """`a{b,c}` is `ab` and `ac`."""
    if not (depth and (found := _BRACES.search(text))):
        yield text
        return
    for each in found[1].split(","):
        yield from _alternatives(text[: found.start()] + each + text[found.end() :], depth - 1)
