"""Changes values in a `.env` file, and leaves the rest as the owner wrote it."""

import io
import re
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from iriis.core.errors import SettingsError
from iriis.core.files import read_text, write_private


def change_env_file(path: Path, changes: Mapping[str, str | None]) -> None:
    """None takes a variable out."""
    unwritten = {name: value for name, value in changes.items() if value is not None}
    text = ""
    for binding in parse_stream(io.StringIO(read_text(path) if path.exists() else "")):
        if binding.key is None or binding.key not in changes:
            text += binding.original.string
            continue
        entry = binding.original.string.lstrip()
        text += binding.original.string.removesuffix(entry)
        comment = _comment(binding)
        if value := unwritten.pop(binding.key, None):
            export = "export " if entry.startswith("export ") else ""
            text += f"{export}{binding.key}={_literal(value)}{comment}\n"
        elif comment:
            text += f"{comment.lstrip()}\n"
    if unwritten and text and not text.endswith("\n"):
        text += "\n"
    text += "".join(f"{name}={_literal(value)}\n" for name, value in unwritten.items())
    try:
        write_private(path.resolve(), text)  # A link stays a link.
    except OSError as error:
        raise SettingsError(
            f"{path} cannot be written: {error.strerror}. Mend that, or edit it by hand."
        ) from None


def _literal(value: str) -> str:
    if re.fullmatch(r"[\w./:@+=-]+", value):
        return value
    return "'" + re.sub(r"[\\']", r"\\\g<0>", value) + "'"


def _comment(binding: Binding) -> str:
    """What follows the value. A # may also be part of the value, so the parser is asked."""
    entry = binding.original.string.strip()
    for mark in re.finditer(r"[ \t]*#", entry):
        before = next(parse_stream(io.StringIO(entry[: mark.start()])))
        if not before.error and before.value == binding.value:
            return (mark[0][:-1] or " ") + entry[mark.end() - 1 :]
    return ""
