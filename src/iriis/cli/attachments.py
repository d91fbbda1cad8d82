"""The files that wait to go with the next message of a chat."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from rich.text import Text

from iriis.cli.client import Api
from iriis.cli.terminal import err, inert
from iriis.core.errors import IriisError
from iriis.core.handles import LARGEST_UPLOAD, MOST_ATTACHMENTS
from iriis.core.text import clean


def paths_in(typed: str) -> list[Path]:
    """As typed or dragged in: bare, quoted, with backslashes, from `~`, or as file:// addresses."""
    whole = _path(typed)
    with suppress(OSError):  # Several paths may be too long for one.
        if typed and whole.exists():
            return [whole]
    try:
        return [_path(word) for word in shlex.split(typed)]
    except ValueError:  # A lone apostrophe is part of a name.
        return [whole]


def _path(word: str) -> Path:
    path = Path(unquote(urlsplit(word).path) if word.startswith("file://") else word)
    return expanded(path)


def expanded(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:  # It names no user, as `~$draft.docx` does not.
        return path


class Attachments:
    """Each is uploaded at once, so that a refusal comes before the message is written."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self.waiting: list[dict[str, Any]] = []

    def add(self, paths: Sequence[Path]) -> None:
        """All of them, or none."""
        before = len(self.waiting)
        if before + len(paths) > MOST_ATTACHMENTS:
            raise IriisError(
                f"A message can have {MOST_ATTACHMENTS} files. Send the rest in another."
            )
        try:
            for path in paths:
                _check(path)
            for path in paths:
                self.waiting.append(self._upload(path))
        except BaseException as error:
            self.discard(before)
            if isinstance(error, OSError | IriisError):
                cause = f"{error.strerror}." if isinstance(error, OSError) else error
                raise IriisError(f"{clean(str(path))}: {cause} Nothing was attached.") from None
            raise

    def before(self, text: str) -> str:
        return "\n".join(filter(None, [*(file["line"] for file in self.waiting), text]))

    def discard(self, keep: int = 0) -> None:
        for file in self.waiting[keep:]:
            with suppress(IriisError):  # It can still be deleted in the app.
                self._api.call("DELETE", file["url"])
        del self.waiting[keep:]

    def _upload(self, path: Path) -> dict[str, Any]:
        name = clean(path.name)
        with path.open("rb") as content, err.status(Text(f"Uploading {inert(name)}")):
            stored: dict[str, Any] = self._api.upload("/api/files", [(name, content)])
        return stored


def _check(path: Path) -> None:
    size = path.stat().st_size
    if not path.is_file():
        raise IriisError("It is not a file. Name the files in a folder one by one.")
    if not size:
        raise IriisError("It is empty.")
    if size > LARGEST_UPLOAD:
        raise IriisError(f"It is too large. A file can have {LARGEST_UPLOAD // 10**6} MB.")
