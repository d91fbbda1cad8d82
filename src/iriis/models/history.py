"""Puts a conversation into the shape that the strictest providers demand."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import JsonValue

from iriis.core.messages import (
    AssistantMessage,
    JsonObject,
    Message,
    Prompt,
    Replay,
    ToolCall,
    ToolResult,
    ToolSpec,
    UserMessage,
)
from iriis.core.text import clean, clean_json

# What OpenAI and Gemini both allow.
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")


def wire_name(name: str) -> str:
    if _NAME.fullmatch(name):
        return name
    return f"_{re.sub(r'[^A-Za-z0-9_-]', '_', name)[:53]}_{_digest(name)}"


def _digest(text: str) -> str:
    return hashlib.sha256(clean(text).encode()).hexdigest()[:9]  # The one id length Mistral takes.


def make_replay(label: str, calls: Sequence[ToolCall], fields: JsonObject) -> Replay:
    """`fields`, bound to the calls that they came with."""
    return Replay(label, clean_json({"calls": _outline(calls), **fields}))


def _outline(calls: Sequence[ToolCall]) -> JsonValue:
    return [[call.name, call.arguments] for call in calls]


def replayed(message: AssistantMessage, label: str) -> JsonObject:
    """The message's opaque fields, if they are this model's and its calls are unchanged."""
    replay = message.replay
    if not replay or replay.model != label or not isinstance(replay.data, dict):
        return {}
    return replay.data if replay.data.get("calls") == _outline(message.calls) else {}


def prepare(prompt: Prompt) -> Prompt:
    """Roles alternate, nothing is empty, names and ids are valid, and each call has its result."""
    messages: list[Message] = []
    for message in _paired(prompt.messages):
        last = messages[-1] if messages else None
        if isinstance(last, UserMessage) and isinstance(message, UserMessage):
            messages[-1] = UserMessage(_join(last, message), last.images + message.images)
        elif isinstance(last, AssistantMessage) and isinstance(message, AssistantMessage):
            messages[-1] = replace(message, text=_join(last, message))
        else:
            messages.append(message)
    if not messages or not isinstance(messages[0], UserMessage):
        messages.insert(0, UserMessage("(The conversation begins.)"))
    if isinstance(messages[-1], AssistantMessage):
        messages.append(UserMessage("(Continue.)"))
    return Prompt(clean(prompt.system), tuple(messages), tuple(map(_wire_tool, prompt.tools)))


def _wire_tool(tool: ToolSpec) -> ToolSpec:
    return tool if _NAME.fullmatch(tool.name) else replace(tool, name=wire_name(tool.name))


def _join(first: Message, second: Message) -> str:
    return "\n\n".join(filter(None, (first.text, second.text)))


def _paired(messages: Sequence[Message]) -> Iterator[Message]:
    """Results are emitted with their calls, so one whose call is gone is left out."""
    ids: set[str] = set()
    for index, message in enumerate(messages):
        text = clean(message.text) if message.text.strip() else ""
        if isinstance(message, UserMessage) and (text or message.images):
            yield UserMessage(text, message.images)
        elif isinstance(message, AssistantMessage) and (text or message.calls):
            calls = tuple(_wire_call(call, ids) for call in message.calls)
            yield AssistantMessage(text, calls, message.replay)
            results = list(_results_from(messages, index + 1))
            for call, sent in zip(message.calls, calls, strict=True):
                result = next((each for each in results if each.call_id == call.id), None)
                if result:
                    results.remove(result)
                    output = clean(result.text) if result.text.strip() else "(No output.)"
                    yield ToolResult(sent.id, sent.name, output, result.failed)
                else:
                    yield ToolResult(sent.id, sent.name, "The outcome is unknown.", failed=True)


def _results_from(messages: Sequence[Message], start: int) -> Iterator[ToolResult]:
    for message in messages[start:]:
        if not isinstance(message, ToolResult):
            return
        yield message


def _wire_call(call: ToolCall, ids: set[str]) -> ToolCall:
    # Replacements are derived, not random, so that a provider's prefix cache still matches.
    unique = call.id
    while unique in ids or not _ID.fullmatch(unique):
        unique = _digest(f"{len(ids)} {unique}")
    ids.add(unique)
    arguments = {clean(name): clean_json(value) for name, value in call.arguments.items()}
    return ToolCall(unique, wire_name(call.name), arguments)
