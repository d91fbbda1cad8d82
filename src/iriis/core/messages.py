"""The provider-neutral conversation that is sent to a model."""

import json
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import JsonValue

from iriis.core.text import estimate_tokens

JsonObject = dict[str, JsonValue]

_MESSAGE_OVERHEAD_TOKENS = 5
_TOOL_OVERHEAD_TOKENS = 16
IMAGE_TOKENS = 800
# `json.dumps` would make an encoder for each call of a long history, at every step.
_to_json = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class ToolSpec:
    """A tool as the model sees it. `parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: JsonObject

    @cached_property
    def schema_text(self) -> str:
        return json.dumps(self.parameters)

    @cached_property
    def tokens(self) -> int:
        text = self.name + self.description + self.schema_text
        return estimate_tokens(text) + _TOOL_OVERHEAD_TOKENS


@dataclass(frozen=True)
class ToolCall:
    """`id` pairs a call with its result, and is unique only within one assistant message."""

    id: str
    name: str
    arguments: JsonObject
    # Why the arguments could not be read. Such a call is answered with this, and never run.
    fault: str | None = None

    @property
    def arguments_text(self) -> str:
        return _to_json(self.arguments)


@dataclass(frozen=True)
class Image:
    media_type: str
    data: bytes


@dataclass(frozen=True)
class Replay:
    """Opaque fields that `model` wants back with its own message, such as thought signatures."""

    model: str
    data: JsonValue


@dataclass(frozen=True)
class UserMessage:
    text: str
    images: tuple[Image, ...] = ()


@dataclass(frozen=True)
class AssistantMessage:
    text: str
    calls: tuple[ToolCall, ...] = ()
    replay: Replay | None = None


@dataclass(frozen=True)
class ToolResult:
    """Follows the assistant message that made the call, in the order of its calls."""

    call_id: str
    name: str
    text: str
    failed: bool = False


Message = UserMessage | AssistantMessage | ToolResult


def message_tokens(message: Message) -> int:
    tokens = _MESSAGE_OVERHEAD_TOKENS + estimate_tokens(message.text)
    if isinstance(message, UserMessage):
        tokens += IMAGE_TOKENS * len(message.images)
    if isinstance(message, AssistantMessage):
        for call in message.calls:
            tokens += _MESSAGE_OVERHEAD_TOKENS + estimate_tokens(call.name + call.arguments_text)
    return tokens


@dataclass(frozen=True)
class Prompt:
    system: str
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...] = ()

    @property
    def tokens(self) -> int:
        return (
            estimate_tokens(self.system)
            + sum(map(message_tokens, self.messages))
            + sum(tool.tokens for tool in self.tools)
        )


@dataclass(frozen=True)
class Budget:
    """What one model can take. `tokens` bounds `Prompt.tokens`; the reply has its own room."""

    tokens: int
    local: bool = False
    # It cannot choose among tools.
    tiny: bool = False
    # How many it takes in one request, if that is known.
    images: int | None = field(default=None, compare=False)
