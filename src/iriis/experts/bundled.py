"""The references that come with a skill."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from iriis.core.errors import FileError, NotFoundError
from iriis.core.experts import Expert
from iriis.core.text import clean, shorten
from iriis.experts.folders import CAPABILITIES, FLOWS, SKILL, is_litter
from iriis.experts.pages import LARGEST_FILE, closest
from iriis.experts.sources import decoded, start_of

_MOST_LISTED = 200
_NOT_REFERENCES = {name.casefold() for name in (SKILL, CAPABILITIES, FLOWS, "node_modules")}


def bundled_files(expert: Expert) -> list[str]:
    """Their paths within its folder."""
    return sorted(islice(_walk(expert.folder), _MOST_LISTED))


def read_bundled(expert: Expert, path: str) -> str:
    """Raises `IriisError` for anything but a text file within the expert's own folder."""
    wanted = clean(path).strip().replace("\\", "/")
    # Skills link to a heading of a file, too.
    found = _within(expert.folder, wanted) or _within(expert.folder, wanted.partition("#")[0])
    if not found:
        files = bundled_files(expert)
        if close := closest(wanted[:500], files):
            hint = f"Did you mean {close}?"
        else:
            hint = f"It has: {shorten(', '.join(files), 500)}." if files else "It has none."
        raise NotFoundError(f"{expert.name} has no file “{shorten(wanted, 100)}”. {hint}")
    body = start_of(found, LARGEST_FILE + 1)
    try:
        text = clean(decoded(body[:LARGEST_FILE]))
    except FileError:
        raise FileError(f"{wanted} is not text, so it cannot be read here.") from None
    if len(body) > LARGEST_FILE:
        return f"{text}\n[Only the first {LARGEST_FILE // 1000} kB are shown.]"
    return text


def _walk(root: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        at = Path(folder).relative_to(root)
        folders[:] = sorted(name for name in folders if _is_reference(at / name))
        paths = ((at / name).as_posix() for name in sorted(files))
        yield from (path for path in paths if path == clean(path) and _within(root, path))


def _within(folder: Path, path: str) -> Path | None:
    root, found = Path(os.path.realpath(folder)), Path(os.path.realpath(folder / path))
    inside = found.is_relative_to(root) and os.path.isfile(found)
    return found if inside and _is_reference(found.relative_to(root)) else None


def _is_reference(path: Path) -> bool:
    return path.parts[0].casefold() not in _NOT_REFERENCES and not any(map(is_litter, path.parts))
