"""The first pass of an import. Every file is read to its end before anything is kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import IO

from iriis.core.errors import IriisError
from iriis.core.text import clean, shorten
from iriis.memory.importing.chatgpt import is_conversation
from iriis.memory.importing.files import File, unpack, uploaded
from iriis.memory.importing.notes import read_note
from iriis.memory.importing.report import ImportReport, UnreadableError

MOST_STATEMENTS = 20_000
MOST_NOTE_CHARACTERS = 20_000_000

_SECRET = "It looks like a password, PIN, key or card number."


@dataclass
class Contents:
    """`statements` gives the name of the file that each came from."""

    exports: list[File] = field(default_factory=list)
    statements: dict[str, str] = field(default_factory=dict)
    notes: int = 0
    characters: int = 0


def read_uploads(uploads: Sequence[tuple[str, IO[bytes]]], report: ImportReport) -> Contents:
    contents, faults = Contents(), []
    for name, stream in uploads:
        file = uploaded(shorten(clean(name), 200), stream)
        try:
            if file.head(4) in (b"PK\x03\x04", b"PK\x05\x06"):
                _read_zip(stream, contents, report)
            elif not file.is_json():
                _read_note(file, contents, report)
            elif _is_export(file):
                contents.exports.append(file)
            else:
                raise UnreadableError(
                    "This JSON holds no ChatGPT conversations. Choose the export's zip, or its "
                    "conversations.json."
                )
        except UnreadableError as error:
            faults.append(f"{file.name}: {error}")
            report.leave_out("file", str(error), file.name)
    if len(faults) == len(uploads):
        raise UnreadableError(" ".join(faults[:3]))
    return contents


def _read_zip(stream: IO[bytes], contents: Contents, report: ImportReport) -> None:
    files, others = unpack(stream)
    exports, notes, faults = [], [], []
    for file in files:
        try:
            if not file.is_json():
                notes.append(file)
            elif _is_export(file):
                exports.append(file)
            else:
                others.append(file.name)
        except UnreadableError as error:
            faults.append((file.name, str(error)))
    # What lies beside conversations was attached to them, and is no note of the owner's.
    if exports or any("conversations" in name for name, _ in faults):
        others, notes = others + [each.name for each in notes], []
    before = contents.notes
    for file in notes:
        try:
            _read_note(file, contents, report)
        except UnreadableError as error:
            faults.append((file.name, str(error)))
    if not exports and contents.notes == before:
        raise UnreadableError(
            ": ".join(faults[0])
            if faults
            else "It holds no ChatGPT conversations, and no .md or .txt notes. "
            "If they are in a zip inside it, import that one."
        )
    contents.exports += exports
    for name, reason in faults:
        report.leave_out("file", reason, name)
    for name in others:
        report.leave_out("file", "It is not a conversation or a note.", name)


def _is_export(file: File) -> bool:
    # No `any`, which would stop before a fault further on.
    return sum(map(is_conversation, file.json_values())) > 0


def _read_note(file: File, contents: Contents, report: ImportReport) -> None:
    text = file.text()
    note = read_note(file.name, text)
    if not (note.statements or note.secrets or note.code):
        raise UnreadableError("It is empty, or has only headings.")
    contents.notes += 1
    contents.characters += len(text)
    for each in note.statements:
        contents.statements.setdefault(each, file.name)
    if len(contents.statements) > MOST_STATEMENTS or contents.characters > MOST_NOTE_CHARACTERS:
        raise IriisError(
            f"One import takes {MOST_STATEMENTS:,} lines of notes, in "
            f"{MOST_NOTE_CHARACTERS // 1_000_000} MB. Nothing was kept. Import fewer at a time."
        )
    report.leave_out("line", _SECRET, file.name, note.secrets)
    report.leave_out("line", "It is code or data.", file.name, note.code)
