"""Changes as the owner reads them. Nothing that would be written can hide from the eye."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from iriis.workspace.changes import Change, Hunk, HunkKind, is_text, lines_of
from iriis.workspace.disk import Version, shown

Sign = Literal[" ", "-", "+"]


@dataclass(frozen=True)
class DiffLine:
    """`number` is its place in the new file, or in the old one if it is removed."""

    sign: Sign
    number: int
    text: str
    ending: Literal["lf", "crlf", "none"]


@dataclass(frozen=True)
class ShownHunk:
    number: int
    kind: HunkKind
    title: str
    lines: list[DiffLine]


@dataclass(frozen=True)
class ShownFile:
    path: str
    hunks: list[ShownHunk]


def review(changes: Sequence[Change]) -> list[ShownFile]:
    return [
        ShownFile(shown(change.path), [_shown(change, hunk) for hunk in change.hunks])
        for change in changes
    ]


def _shown(change: Change, hunk: Hunk) -> ShownHunk:
    lines: list[DiffLine] = []
    if hunk.kind == "lines":
        old, new = lines_of(change.old), lines_of(change.new)
        for tag, old_start, old_end, start, end in hunk.edits:
            if tag != "equal":
                lines += _lines("-", old[old_start:old_end], old_start)
            lines += _lines(" " if tag == "equal" else "+", new[start:end], start)
    elif hunk.kind in ("new", "deleted", "replaced"):
        lines = _whole("-", change.old) + _whole("+", change.new)
    return ShownHunk(hunk.number, hunk.kind, _title(change, hunk, lines), lines)


def _title(change: Change, hunk: Hunk, lines: Sequence[DiffLine]) -> str:
    match hunk.kind:
        case "new":
            return f"New {_described(change.new)}"
        case "deleted":
            return f"Deleted {_described(change.old)}"
        case "replaced":
            return f"Was: {_described(change.old)}. Now: {_described(change.new)}"
        case "renamed":
            return f"Renamed from {shown(change.old_path)}"
        case "mode":
            runs = change.new and change.new.kind == "executable"
            return "Made executable" if runs else "No longer executable"
        case "lines":
            return f"At line {next(line.number for line in lines if line.sign != ' ')}"


def _described(version: Version | None) -> str:
    assert version
    if version.kind == "link":
        return f"link to {shown(version.content)}"
    what = "executable file" if version.kind == "executable" else "file"
    if not is_text(version):
        sort = "binary" if b"\0" in version.content else "large"
        return f"{sort} {what} of {len(version.content):,} bytes, not shown"
    return what if version.content else f"empty {what}"


def _whole(sign: Sign, version: Version | None) -> list[DiffLine]:
    readable = version and version.kind != "link" and is_text(version)
    return _lines(sign, lines_of(version), 0) if readable else []


def _lines(sign: Sign, lines: Sequence[bytes], start: int) -> list[DiffLine]:
    return [_line(sign, number, line) for number, line in enumerate(lines, start + 1)]


def _line(sign: Sign, number: int, line: bytes) -> DiffLine:
    if line.endswith(b"\r\n"):
        return DiffLine(sign, number, _visible(line[:-2]), "crlf")
    ended = line.endswith(b"\n")
    return DiffLine(sign, number, _visible(line.removesuffix(b"\n")), "lf" if ended else "none")


def _visible(line: bytes) -> str:
    text = line.decode(errors="surrogateescape")
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char == "\t" else _code(char) for char in text)


def _code(char: str) -> str:
    point = ord(char)
    return f"⟨0x{point & 0xFF:02X}⟩" if 0xDC80 <= point <= 0xDCFF else f"⟨U+{point:04X}⟩"
