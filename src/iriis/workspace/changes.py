"""What differs between two sets of files, cut into hunks that can each be taken or left."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from pydantic import ConfigDict, TypeAdapter

from iriis.workspace.disk import Version

HunkKind = Literal["new", "deleted", "renamed", "mode", "replaced", "lines"]
# As difflib gives it: a tag, then the start and end of old lines, and of new ones.
Edit = tuple[str, int, int, int, int]
Files = Mapping[bytes, Version]

CONTEXT = 3
LONGEST_TEXT = 1_000_000
AS_JSON = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

_ALIKE = 0.5


@dataclass(frozen=True)
class Hunk:
    number: int
    kind: HunkKind
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True)
class Change:
    """`old_path` differs from `path` only in a rename."""

    path: bytes
    old_path: bytes
    old: Version | None
    new: Version | None
    hunks: tuple[Hunk, ...]


_CHANGES = TypeAdapter(Sequence[Change], config=AS_JSON)
pack, unpack = _CHANGES.dump_json, _CHANGES.validate_json


def lines_of(version: Version | None) -> list[bytes]:
    """Each keeps its ending. Only a line feed ends one."""
    return io.BytesIO(version.content).readlines() if version else []


def is_text(version: Version) -> bool:
    return len(version.content) <= LONGEST_TEXT and b"\0" not in version.content


def compare(old: Files, new: Files) -> list[Change]:
    sources = _renames(old, new)
    changes: list[Change] = []
    count = 0
    for path in sorted((old.keys() | new.keys()) - set(sources.values())):
        source = sources.get(path, path)
        before, after = old.get(source), new.get(path)
        parts = _parts(before, after)
        if source != path:
            parts.insert(0, ("renamed", ()))
        if parts:
            hunks = tuple(Hunk(count + place, *part) for place, part in enumerate(parts))
            changes.append(Change(path, source, before, after, hunks))
            count += len(hunks)
    return changes


def _parts(old: Version | None, new: Version | None) -> list[tuple[HunkKind, tuple[Edit, ...]]]:
    if old == new:
        return []
    if not (old and new):
        return [("new" if new else "deleted", ())]
    if "link" in (old.kind, new.kind):
        return [("replaced", ())]
    parts: list[tuple[HunkKind, tuple[Edit, ...]]] = [("mode", ())] if old.kind != new.kind else []
    if old.content == new.content:
        return parts
    if not (is_text(old) and is_text(new)):
        return [*parts, ("replaced", ())]
    groups = SequenceMatcher(None, lines_of(old), lines_of(new)).get_grouped_opcodes(CONTEXT)
    return parts + [("lines", tuple(group)) for group in groups]


def _renames(old: Files, new: Files) -> dict[bytes, bytes]:
    """For each new file that has over half its lines in common with a deleted one, that one."""

    def only_in(one: Files, other: Files) -> dict[bytes, set[bytes]]:
        return {
            path: set(lines_of(version)) if is_text(version) else {version.content}
            for path, version in one.items()
            if path not in other and version.content and version.kind != "link"
        }

    gone, come = only_in(old, new), only_in(new, old)
    pairs = [
        (len(before & after) / max(len(before), len(after)), source, path)
        for source, before in gone.items()
        for path, after in come.items()
    ]
    sources: dict[bytes, bytes] = {}
    for likeness, source, path in sorted(pairs, reverse=True):
        if likeness > _ALIKE and path not in sources and source not in sources.values():
            sources[path] = source
    return sources
