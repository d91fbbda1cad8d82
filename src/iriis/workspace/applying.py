"""Putting approved hunks into the owner's repository: all of them, or none.

A plan holds each file whole, before and after. So it can be carried out again after a crash, and
taken back, without any hunk going in twice.
"""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from iriis.core.errors import ConflictError, IriisError
from iriis.core.protected import is_protected
from iriis.workspace import disk
from iriis.workspace.changes import AS_JSON, CONTEXT, Change, Hunk, lines_of, unpack
from iriis.workspace.disk import Version, shown

NOTHING_CHANGED = "Nothing was changed."


@dataclass(frozen=True)
class Write:
    path: bytes
    before: Version | None
    after: Version | None


@dataclass(frozen=True)
class Result:
    status: Literal["applied", "stale", "failed"]
    detail: str = ""


_PLAN = TypeAdapter(Sequence[Write], config=AS_JSON)
pack_plan, unpack_plan = _PLAN.dump_json, _PLAN.validate_json


def is_barred(root: Path, path: bytes, home: Path) -> bool:
    return disk.is_gits(path) or is_protected(root / os.fsdecode(path), home)


def plan(root: Path, changes: Sequence[Change], approved: Collection[int]) -> list[Write]:
    """Raises `ConflictError` if a hunk no longer fits the file as it is now."""
    return _writes(lambda path: disk.read(root, path), changes, approved)


def taken(offers: Iterable[tuple[bytes, Collection[int]]]) -> dict[bytes, Version | None]:
    """The files as these offers' approved hunks left them, but for the owner's own edits."""
    files: dict[bytes, Version | None] = {}
    for content, approved in offers:
        changes = unpack(content)
        old = {change.old_path: change.old for change in changes}
        files |= {write.path: write.after for write in _writes(old.get, changes, approved)}
    return files


def _writes(
    read: Callable[[bytes], Version | None], changes: Sequence[Change], approved: Collection[int]
) -> list[Write]:
    writes = []
    for change in changes:
        if not (hunks := [hunk for hunk in change.hunks if hunk.number in approved]):
            continue
        now = read(change.old_path)
        after = _changed(change, hunks, now)
        if hunks[0].kind != "renamed":
            writes.append(Write(change.old_path, now, after))
        elif read(change.path):
            raise _moved_on(change.path)
        else:
            writes += [Write(change.old_path, now, None), Write(change.path, None, after)]
    # Removals first, since a folder may take a file's place, or a file a folder's.
    return sorted(writes, key=lambda write: write.after is not None)


def carry_out(root: Path, writes: Sequence[Write], home: Path) -> Result:
    at = b""
    try:
        for write in writes:
            at = write.path
            if is_barred(root, at, home):
                raise IriisError(f"{shown(at)} is one of Iriis's or git's own files.")
            if disk.read(root, at) not in (write.before, write.after):
                raise _moved_on(at)
        for write in writes:
            if disk.read(root, at := write.path) != write.after:
                disk.write(root, at, write.after)
        for write in writes:
            if disk.read(root, at := write.path) != write.after:
                raise IriisError(f"{shown(at)} did not read back as it was written.")
    except IriisError as error:
        status: Literal["stale", "failed"] = (
            "stale" if isinstance(error, ConflictError) else "failed"
        )
        return Result(status, f"{error} {_take_back(root, writes, home)}")
    except OSError as error:
        why = f"{shown(at)} could not be written: {error.strerror}."
        return Result("failed", f"{why} {_take_back(root, writes, home)}")
    return Result("applied")


def _take_back(root: Path, writes: Sequence[Write], home: Path) -> str:
    """Restores what holds our content, and says how things were left."""
    left = []
    for write in reversed(writes):
        if write.before == write.after or is_barred(root, write.path, home):
            continue
        with suppress(OSError, IriisError):  # Then it could not be read for writing either.
            if disk.read(root, write.path) == write.after:
                left.append(shown(write.path))
                disk.write(root, write.path, write.before)
                left.pop()
    return f"These could not be put back: {', '.join(left)}." if left else NOTHING_CHANGED


def _changed(change: Change, hunks: Sequence[Hunk], now: Version | None) -> Version | None:
    kinds = {hunk.kind for hunk in hunks}
    old, new = change.old, change.new
    if kinds & {"new", "deleted", "replaced"} and now != old:
        raise _moved_on(change.old_path)
    if not (old and new) or (kinds == {"replaced"} and "link" in (old.kind, new.kind)):
        return new
    if not now or now.kind == "link":
        raise _moved_on(change.old_path)
    if "mode" in kinds:
        now = replace(now, kind=new.kind)
    if "replaced" in kinds:
        return replace(now, content=new.content)
    return replace(now, content=_patched(change, [each for each in hunks if each.edits], now))


def _patched(change: Change, hunks: Sequence[Hunk], now: Version) -> bytes:
    old, new, lines = lines_of(change.old), lines_of(change.new), lines_of(now)
    patched: list[bytes] = []
    done = 0
    for hunk in hunks:
        (_, start, _, new_start, _), (_, _, end, _, new_end) = hunk.edits[0], hunk.edits[-1]
        place = start if lines == old else _find(hunk, old, lines)
        if place is None or place < done:
            raise _moved_on(change.old_path)
        patched += lines[done:place] + new[new_start:new_end]
        done = place + end - start
    return b"".join(patched + lines[done:])


def _find(hunk: Hunk, old: list[bytes], lines: list[bytes]) -> int | None:
    """Where its lines and their context are now, if there can be no doubt of that."""
    first, last = hunk.edits[0], hunk.edits[-1]
    block = old[first[1] : last[2]]
    # A hunk that lacks context on one side stood at that end of the file, and still must.
    at_start, at_end = (tag != "equal" or b - a < CONTEXT for tag, a, b, _, _ in (first, last))

    def places(among: list[bytes]) -> list[int]:
        final = len(among) - len(block)
        return [
            place
            for place in range(final + 1)
            if (place == 0 or not at_start)
            and (place == final or not at_end)
            and among[place : place + 1] == block[:1]
            and among[place : place + len(block)] == block
        ]

    found = places(lines)
    return found[0] if len(found) == len(places(old)) == 1 else None


def _moved_on(path: bytes) -> ConflictError:
    return ConflictError(f"{shown(path)} has changed since the workspace was opened.")
