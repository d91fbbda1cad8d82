"""A conversation of ChatGPT's data export: a tree of messages, of which one branch was shown."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from iriis.core.text import clean, shorten
from iriis.store.messages import Role

_ROLES: dict[str | None, Role] = {"user": "user", "assistant": "assistant"}
_SPOKEN = ("text", "multimodal_text")
_HIDDEN = (
    "is_visually_hidden_from_conversation",
    "is_user_system_message",
    "is_thinking_preamble_message",
)
# Citations and widgets are set between private characters; older citations, in thick brackets.
_MARKER = re.compile("( ?)(?:\ue200([^\ue200\ue201]*)\ue201|【[^【】†]*†[^【】]*】)")
_STRAY_MARKS = re.compile("[\ue200-\ue206]")


def _time(value: object) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, str):
            at = datetime.fromisoformat(value)
            at = at if at.tzinfo else at.replace(tzinfo=UTC)
            return at if at.timestamp() > 0 else None  # Some programs write year 1 for "unknown".
        if isinstance(value, int | float) and value > 0:
            return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
    return None


_Time = Annotated[datetime | None, BeforeValidator(_time)]


class _Author(BaseModel):
    role: str | None = None


class _Content(BaseModel):
    content_type: str = "text"
    parts: list[Any] | None = None


class _Message(BaseModel):
    author: _Author | None = None
    content: _Content | None = None
    create_time: _Time = None
    recipient: str | None = None
    channel: str | None = None
    metadata: dict[str, Any] | None = None


class _Node(BaseModel):
    message: _Message | None = None
    parent: str | None = None


class _Conversation(BaseModel):
    mapping: dict[str, _Node]
    conversation_id: str | None = None
    id: str | None = None
    title: Any = None
    create_time: _Time = None
    update_time: _Time = None
    current_node: str | None = None


@dataclass(frozen=True)
class PastMessage:
    key: str
    role: Role
    text: str
    created: datetime


@dataclass(frozen=True)
class PastConversation:
    """`wordless` counts the messages that were shown, but held only a picture or a file."""

    name: str
    title: str | None
    messages: list[PastMessage]
    wordless: int


def is_conversation(value: object) -> bool:
    return isinstance(value, dict) and "mapping" in value


def read_conversation(value: object, now: datetime) -> PastConversation | None:
    """None if it is malformed."""
    try:
        given = _Conversation.model_validate(value)
    except ValidationError:
        return None
    branch = _branch(given)
    if branch is None:
        return None
    shown = [(key, role, each) for key, each in branch if (role := _shown_as(each))]
    times = (each.create_time for *_, each in shown if each.create_time)
    at = given.create_time or next(times, None) or given.update_time or now
    messages: list[PastMessage] = []
    for key, role, each in shown:
        # Times order messages here, so one that is missing or runs backwards takes the last.
        own = each.create_time or at
        at = min(now, max(at, own) if messages else own)
        if text := _text(each, role):
            messages.append(PastMessage(_short(key), role, text, at))
    wordless = sum(role == "user" and not _text(each, role) for _, role, each in shown)
    identity = given.conversation_id or given.id or f"{given.create_time} {[*given.mapping][:2]}"
    title = shorten(" ".join(clean(str(given.title or "")).split()), 200)
    return PastConversation(f"chatgpt-{_short(identity)}", title or None, messages, wordless)


def _branch(given: _Conversation) -> list[tuple[str, _Message]] | None:
    nodes, key = given.mapping, given.current_node
    if key not in nodes:
        parents = {each.parent for each in nodes.values()}
        leaves = [each for each in reversed(nodes) if each not in parents]
        key = max(leaves, key=lambda leaf: _written(nodes[leaf]), default=None)
    path: dict[str, _Message | None] = {}
    while key in nodes:
        if key in path:
            return None
        path[key], key = nodes[key].message, nodes[key].parent
    return [(key, message) for key, message in reversed(path.items()) if message]


def _written(node: _Node) -> float:
    return node.message.create_time.timestamp() if node.message and node.message.create_time else 0


def _shown_as(message: _Message) -> Role | None:
    """None for instructions, reasoning, a call to a tool and its result."""
    if (
        not (message.author and message.content and message.content.content_type in _SPOKEN)
        or message.recipient not in (None, "all")
        or message.channel not in (None, "final")
        or any((message.metadata or {}).get(flag) for flag in _HIDDEN)
    ):
        return None
    return _ROLES.get(message.author.role)


def _text(message: _Message, role: Role) -> str:
    text = "\n".join(_words(message.content.parts or [])) if message.content else ""
    if role == "assistant":
        text = _STRAY_MARKS.sub("", _MARKER.sub(_marker_text, text))
    return clean(text).strip()


def _words(parts: list[Any]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, dict) and part.get("content_type") in ("audio_transcription", "text"):
            part = part.get("text")
        if isinstance(part, str):
            yield part


def _marker_text(marker: re.Match[str]) -> str:
    """Most stand beside a sentence. A name or a link is one of its words."""
    kind, _, rest = (marker[2] or "").partition("\ue202")
    with suppress(ValueError, LookupError, TypeError):
        if kind in ("entity", "product_entity"):
            return f"{marker[1]}{json.loads(rest)[1]}"
    if kind in ("url", "link_title", "video"):
        return marker[1] + rest.partition("\ue202")[0]
    return ""


def _short(id: str) -> str:
    """An id that is safe in a name and an index."""
    if re.fullmatch(r"[\w-]{1,64}", id, re.A):
        return id
    return hashlib.sha256(clean(id).encode()).hexdigest()[:32]
