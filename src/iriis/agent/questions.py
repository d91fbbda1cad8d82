"""The question that asks the owner about a call. It is made from the call, never by a model."""

import json
import re
import unicodedata
from dataclasses import dataclass

from pydantic import JsonValue

from iriis.core.actions import Action
from iriis.core.messages import JsonObject
from iriis.core.text import shorten
from iriis.core.tools import Tool
from iriis.tools.effects import words_in
from iriis.tools.shell import PURPOSE, command_field

# Arguments that say who or what is affected. They come first, and all but whole.
_TARGETS = frozenset(
    """
    to cc bcc recipient recipients attendees email emails address phone number channel user contact
    path paths file files source destination url id ids name entity account amount repo table
    """.split()  # noqa: SIM905
)
_PLAIN_NAME = re.compile(r"(?![\W_]*(?:(?i:warning|proposed.by)|Purpose))[\w.$@-]+", re.ASCII)
_WARNING = "Warning: "
_TARGET_CHARACTERS = 2000
_OTHER_CHARACTERS = 300


@dataclass(frozen=True)
class Question:
    """Plain text. A shell command is kept apart, for the client to show on request."""

    text: str
    command: str | None = None


def question_for(tool: Tool, action: Action, warning: str | None, origin: str = "") -> Question:
    arguments, command = dict(action.arguments), None
    title = f"Allow {tool.own_name} ({tool.server})?"
    field, purpose = command_field(arguments), arguments.get(PURPOSE)
    if field and isinstance(purpose, str) and purpose.strip():
        command = _visible(_text(arguments.pop(field)), keep="\n\t")
        del arguments[PURPOSE]
        title = f"Run a command ({tool.server})?\nPurpose: {_shown(purpose, _OTHER_CHARACTERS)}"

    targets = targets_in(arguments)

    def is_target(name: str) -> bool:
        return name == field or name in targets

    lines = [
        f"{_label(name)}: "
        + _shown(arguments[name], _TARGET_CHARACTERS if is_target(name) else _OTHER_CHARACTERS)
        for name in sorted(arguments, key=lambda name: not is_target(name))
        if arguments[name] not in (None, "", [])
    ]
    if origin:
        lines.append(f"Proposed by: {_shown(origin, _OTHER_CHARACTERS)}")
    return Question("\n".join([title, *lines, *([_WARNING + warning] if warning else [])]), command)


def warning_of(question: str) -> str:
    """No argument can pose as this line. A restore may add to its end."""
    return question.partition(f"\n{_WARNING}")[2]


def targets_in(arguments: JsonObject) -> JsonObject:
    return {k: v for k, v in arguments.items() if not _TARGETS.isdisjoint(words_in(k))}


def _label(name: str) -> str:
    """A model or a server chose it, so it must not pass for one of Iriis's own labels."""
    shown = _shown(name, 60)
    return shown if _PLAIN_NAME.fullmatch(name) else f"Argument “{shown.replace(':', '')}”"


def _shown(value: JsonValue, limit: int) -> str:
    """On one line, so that no value can pose as another line of the question."""
    text = _visible(" ".join(_text(value).split()))
    cut = f" ({len(text) - limit + 1:,} more characters)" if len(text) > limit else ""
    return shorten(text, limit) + cut


def _text(value: JsonValue) -> str:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return ", ".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _visible(text: str, keep: str = "") -> str:
    """Characters that hide or reorder text are spelled out."""
    return "".join(
        f"\\u{ord(char):04x}"
        if unicodedata.category(char) in ("Cc", "Cf") and char not in keep + "\u200c\u200d"
        else char
        for char in text
    )
