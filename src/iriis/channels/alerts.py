"""A notice as a notification shows it: plain, short, and with a place in the app to open."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from iriis.core.actions import Receipt, Status
from iriis.core.flatten import flatten
from iriis.core.notices import Notice
from iriis.core.secrets import redact
from iriis.core.text import shorten

_LONGEST_TITLE = 80
# No notification has room for more, and flattening takes time.
_LONGEST_SOURCE = 20_000
_LONGEST_PATH = 600
_MOST_RECEIPTS = 4
# Setbacks come first, so that they are the last to be left out.
_OUTCOMES: dict[Status, str] = {
    "unknown": "? {}: outcome unknown",
    "failed": "✗ {}: failed",
    "declined": "– {}: not run",
    "started": "… {}: running",
    "intended": "… {}: waiting",
    "succeeded": "✓ {}",
}


@dataclass(frozen=True)
class Alert:
    """A later alert with the same `tag` takes this one's place."""

    tag: str
    title: str
    text: str
    receipts: str
    path: str

    def body(self, size: int) -> str:
        """At most `size` bytes, even as a JSON string. The receipts outlast the text."""
        ending = f"\n{self.receipts}" if self.receipts else ""
        return _fit((_fit(self.text, size - _size(ending)) + ending).strip() or self.title, size)


def alert_of(notice: Notice) -> Alert:
    if notice.kind == "question":
        text = notice.text
        if notice.command and notice.command not in text:
            text += f"\n{notice.command}"
    else:
        text = flatten(notice.text[:_LONGEST_SOURCE])
        text = text or ", ".join(file.name for file in notice.files)
    is_ring = notice.kind == "ring" and notice.call
    return Alert(
        tag=str(notice.call if is_ring else notice.id),
        title=shorten(redact(" ".join(notice.title.split())), _LONGEST_TITLE) or "Iriis",
        text=redact(text),
        receipts=_in_short(notice.receipts),
        path=f"/#/call/{notice.call}" if is_ring else _path(notice),
    )


def _path(notice: Notice) -> str:
    if notice.kind == "test":
        return "/#/settings/notifications"
    path = f"/#/chat/{quote(notice.conversation or '', safe='')}"
    return path if notice.conversation and len(path) <= _LONGEST_PATH else "/"


def _in_short(receipts: Sequence[Receipt]) -> str:
    # A repeat was not run because the earlier call had done it.
    counts = Counter(
        (status, each.tool)
        for status in _OUTCOMES
        for each in receipts
        if each.status == status and each.reason != "repeat"
    )
    parts = [
        _OUTCOMES[status].format(_tool_title(tool) + (f" ×{count}" if count > 1 else ""))
        for (status, tool), count in counts.items()
    ]
    if len(parts) > _MOST_RECEIPTS:
        parts[_MOST_RECEIPTS:] = [f"{len(parts) - _MOST_RECEIPTS} more"]
    return " · ".join(parts)


def _tool_title(name: str) -> str:
    own = name.partition("__")[2] or name
    return shorten(own.replace("_", " ").replace("-", " ").capitalize(), 40)


def _size(text: str) -> int:
    return len(json.dumps(text, ensure_ascii=False).encode()) - len('""')


def _fit(text: str, size: int) -> str:
    limit = min(len(text), size)
    while limit > 0 and (over := _size(shorten(text, limit)) - size) > 0:
        limit -= max(1, over // len(r"\u0000"))
    return shorten(text, limit) if limit > 0 else ""
