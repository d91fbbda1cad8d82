"""The body of a chat completion request, and the ways to change it for a fussy server."""

import base64
import json
import re
from collections.abc import Iterator

from pydantic import JsonValue

from iriis.core.messages import AssistantMessage, JsonObject, ToolResult, UserMessage
from iriis.models.adapter import UNSIGNED, Request
from iriis.models.history import replayed
from iriis.models.providers import Quirks

# A concession is one of these, or the name of a field to leave out.
_SIGN_CALLS = "sign calls"
_CALLS_AS_TEXT = "calls as text"
_RENAME_OUTPUT_FIELD = "rename the output field"

_REASONING_FIELDS = ("reasoning_details", "reasoning_content")


def body(request: Request, quirks: Quirks) -> JsonObject:
    fields: JsonObject = {"model": request.name, "messages": [*_messages(request)], "stream": True}
    if request.prompt.tools:
        fields["tools"] = [
            {
                "type": "function",
                "function": {
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters,
                },
            }
            for tool in request.prompt.tools
        ]
    optional = _optional_fields(request, quirks)
    return fields | {name: optional[name] for name in optional if name not in request.concessions}


def _optional_fields(request: Request, quirks: Quirks) -> JsonObject:
    renamed = _RENAME_OUTPUT_FIELD in request.concessions
    return {
        "max_completion_tokens" if renamed else quirks.output_field: request.output_tokens,
        "stream_options": {"include_usage": True},
        **quirks.options_for(request.name),
    }


def concession(request: Request, quirks: Quirks, refusal: str) -> str | None:
    ideas = []
    if "max_tokens" in refusal and "max_completion_tokens" in refusal:
        ideas.append(_RENAME_OUTPUT_FIELD)
    fields = (*_optional_fields(request, quirks), *_REASONING_FIELDS)
    # A complaint that reasoning is missing must not make us withhold it for good.
    if not re.search("missing|must be passed", refusal, re.I):
        ideas += [name for name in fields if name in refusal]
    if any(isinstance(message, ToolResult) for message in request.prompt.messages):
        if re.search("thought.?signature|extra_content", refusal, re.I):
            ideas.append(_SIGN_CALLS)
        if not request.prompt.tools and "tool" in refusal.lower():
            ideas.append(_CALLS_AS_TEXT)
    return next((idea for idea in ideas if idea not in request.concessions), None)


def _messages(request: Request) -> Iterator[JsonValue]:
    prompt = request.prompt
    # Anthropic's models, behind a gateway, refuse earlier calls when no tool is on offer.
    as_text = _CALLS_AS_TEXT in request.concessions and not prompt.tools
    if prompt.system.strip():
        yield {"role": "system", "content": prompt.system}
    for message in prompt.messages:
        match message:
            case UserMessage():
                yield {"role": "user", "content": _user_content(message)}
            case AssistantMessage(calls=calls) if calls and as_text:
                used = ", ".join(f"{call.name} with {json.dumps(call.arguments)}" for call in calls)
                yield {"role": "assistant", "content": f"{message.text}\n(I called {used}.)"}
            case AssistantMessage():
                yield _assistant(message, request)
            case ToolResult() if as_text:
                yield {"role": "user", "content": f"(The tool {message.name} said:) {message.text}"}
            case ToolResult():
                yield {"role": "tool", "tool_call_id": message.call_id, "content": message.text}


def _user_content(message: UserMessage) -> JsonValue:
    if not message.images:
        return message.text
    parts: list[JsonValue] = [{"type": "text", "text": message.text}] if message.text else []
    for image in message.images:
        url = f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"
        parts.append({"type": "image_url", "image_url": {"url": url}})
    return parts


def _assistant(message: AssistantMessage, request: Request) -> JsonObject:
    wire: JsonObject = {"role": "assistant", "content": message.text or None}
    if not message.calls:
        return wire
    opaque = replayed(message, request.label)
    extras = opaque.get("extra_content")
    if not isinstance(extras, list):
        extras = [None] * len(message.calls)
        if _SIGN_CALLS in request.concessions:
            extras[0] = {"google": {"thought_signature": UNSIGNED}}
    wire["tool_calls"] = [
        {
            "id": call.id,
            "type": "function",
            "function": {
                "name": call.name,
                "arguments": call.arguments_text,
            },
            **({"extra_content": extra} if extra else {}),
        }
        for call, extra in zip(message.calls, extras, strict=True)
    ]
    wanted = (name for name in _REASONING_FIELDS if name not in request.concessions)
    return wire | {name: opaque[name] for name in wanted if name in opaque}
