"""How a text refers to files: attachment lines in the owner's, markers in Iriis's."""

import re
from collections.abc import Iterable

from iriis.core.actions import OUTSIDE_MARK
from iriis.core.tools import StoredFile

MOST_ATTACHMENTS = 10
LARGEST_UPLOAD = 200_000_000

_LINE = re.compile(r"\[attachment file: ?([0-9]{1,18})\b[^\]\n]*\]")
_NAME_IN_LINE = re.compile(r"\[attachment file: ?[0-9]+ ([^\]\n]+)\]")
_MARKER = re.compile(r"\[file: ?([0-9]{1,18})\]")
_EITHER = re.compile(rf"[ \t]*(?:{_LINE.pattern}|{_MARKER.pattern})")
# Also as a tool's result gives one, and as the address of a link or a picture.
_ANY = re.compile(r"(?:[\[(](?:attachment )?file(?:: ?| )|/api/files/)([0-9]{1,18})\b", re.I)


def attachment_line(file: StoredFile) -> str:
    name = file.name.replace("[", "(").replace("]", ")")
    return f"[attachment file:{file.id} {name}]"


def markers(files: Iterable[int]) -> str:
    return " ".join(f"[file:{file}]" for file in files)


def attached(text: str) -> list[int]:
    """Forwarded words cannot attach the owner's files."""
    return _numbers(_LINE, text.partition(OUTSIDE_MARK)[0])


def marked(text: str) -> list[int]:
    return _numbers(_MARKER, text)


def mentioned(text: str) -> list[int]:
    return _numbers(_ANY, text)


def without_handles(text: str) -> str:
    shorter, count = _EITHER.subn("", text)
    return shorter.strip() if count else text


def words_or_names(text: str) -> str:
    """For where the files themselves are not shown."""
    return without_handles(text) or ", ".join(_NAME_IN_LINE.findall(text)) or (text and "A file")


def without_markers(text: str, files: Iterable[int]) -> str:
    for file in files:
        text = re.sub(rf"\s*\[file: ?{file}\]", "", text)
    return text


def brings_outside_text(message: str) -> bool:
    """Whether it puts before the model what someone other than the owner may have written."""
    return OUTSIDE_MARK in message or bool(attached(message))


def _numbers(pattern: re.Pattern[str], text: str) -> list[int]:
    return list(dict.fromkeys(map(int, pattern.findall(text))))
