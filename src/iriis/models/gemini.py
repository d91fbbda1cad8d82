"""Google's Gemini API."""

import base64
import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import httpx2
from google import genai
from google.genai import errors, types

from iriis.core.errors import describe
from iriis.core.messages import AssistantMessage, ToolResult, ToolSpec, UserMessage
from iriis.core.text import clean
from iriis.models import calls
from iriis.models.adapter import UNSIGNED, Answer, Request, Usage
from iriis.models.calls import Draft
from iriis.models.failures import Failure, Kind, classify, wait_in_headers
from iriis.models.history import make_replay, replayed
from iriis.models.providers import Endpoint

Json = dict[str, Any]

_NO_THINKING_LEVEL = "no thinking level"
_NO_SIGNATURES = "no signatures"
_QUOTA_ZONE = ZoneInfo("America/Los_Angeles")
# Every other finish reason, but for STOP and MAX_TOKENS, is one of the content filters.
_BAD_ENDINGS = {
    "FINISH_REASON_UNSPECIFIED": Kind.BROKEN,
    "OTHER": Kind.BROKEN,
    "CONTINUATION": Kind.BROKEN,
    "MALFORMED_RESPONSE": Kind.GARBLED,
    "MALFORMED_FUNCTION_CALL": Kind.GARBLED,
    "UNEXPECTED_TOOL_CALL": Kind.GARBLED,
    "TOO_MANY_TOOL_CALLS": Kind.GARBLED,
    "MISSING_THOUGHT_SIGNATURE": Kind.REFUSED,
}


class GeminiAdapter:
    def __init__(self, endpoint: Endpoint, http: httpx2.AsyncClient) -> None:
        self._quirks = endpoint.quirks
        self._client = genai.Client(
            vertexai=False,
            api_key=endpoint.key,
            http_options=types.HttpOptions(
                base_url=endpoint.url,
                api_version="v1beta",  # The "-latest" names exist nowhere else.
                # Left to itself the SDK prefers aiohttp, and then sleeps and retries unseen.
                httpx_async_client=http,
                retry_options=types.HttpRetryOptions(attempts=1),
            ),
        )

    async def list_models(self) -> list[str]:
        with _as_failure():
            return [
                model.name.removeprefix("models/")
                async for model in await self._client.aio.models.list()
                if model.name
                and (
                    model.supported_actions is None or "generateContent" in model.supported_actions
                )
            ]

    def concession(self, request: Request, refusal: str) -> str | None:
        ideas = {"thinking": _NO_THINKING_LEVEL, "signature": _NO_SIGNATURES}
        fitting = (idea for word, idea in ideas.items() if word in refusal.lower())
        return next((idea for idea in fitting if idea not in request.concessions), None)

    async def stream(self, request: Request) -> AsyncGenerator[str | Answer, None]:
        reply = _Reply()
        with _as_failure():
            chunks = await self._client.aio.models.generate_content_stream(
                model=request.name, contents="-", config=self._config(request)
            )
            async for chunk in chunks:
                if (text := reply.read(chunk)) is not None:
                    yield text
        yield reply.answer(request.label)

    def _config(self, request: Request) -> types.GenerateContentConfig:
        # The SDK takes tens of milliseconds to convert a typed history, but merges `extra_body`
        # into the request as it is. The real contents replace the placeholder there.
        body: Json = {"contents": _contents(request)}
        if request.prompt.tools:
            body["tools"] = [{"functionDeclarations": [*map(_declaration, request.prompt.tools)]}]
        thinking = self._quirks.options_for(request.name)
        think = thinking and _NO_THINKING_LEVEL not in request.concessions
        return types.GenerateContentConfig(
            system_instruction=request.prompt.system.strip() or None,
            max_output_tokens=request.output_tokens,
            thinking_config=types.ThinkingConfig.model_validate(thinking) if think else None,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            automatic_continuation=False,
            http_options=types.HttpOptions(extra_body=body),
        )


def _declaration(tool: ToolSpec) -> Json:
    schema = tool.parameters
    return {"name": tool.name, "description": tool.description, "parameters_json_schema": schema}


def _contents(request: Request) -> list[Json]:
    contents: list[Json] = []
    unanswered: list[Json] = []
    for message in request.prompt.messages:
        match message:
            case UserMessage():
                contents.append({"role": "user", "parts": _user_parts(message)})
            case AssistantMessage():
                parts = _model_parts(message, request)
                unanswered = [part["functionCall"] for part in parts if "functionCall" in part]
                contents.append({"role": "model", "parts": parts})
            case ToolResult():
                echo = {k: v for k, v in unanswered.pop(0).items() if k in ("id", "name")}
                response = {"error" if message.failed else "output": message.text}
                if contents[-1]["role"] == "model":  # Parallel calls are answered in one turn.
                    contents.append({"role": "user", "parts": []})
                contents[-1]["parts"].append({"functionResponse": echo | {"response": response}})
    return contents


def _user_parts(message: UserMessage) -> list[Json]:
    parts: list[Json] = [
        {"inlineData": {"mimeType": image.media_type, "data": _base64(image.data)}}
        for image in message.images
    ]
    return [*parts, {"text": message.text}] if message.text else parts


def _model_parts(message: AssistantMessage, request: Request) -> list[Json]:
    opaque: Json = {} if _NO_SIGNATURES in request.concessions else replayed(message, request.label)
    own: list[Json] = opaque.get("parts", [])
    called = [part for part in own if "functionCall" in part] or [
        {"functionCall": {"id": call.id, "name": call.name, "args": call.arguments}}
        for call in message.calls
    ]
    if called and "thoughtSignature" not in called[0]:
        called[0] = called[0] | {"thoughtSignature": _base64(UNSIGNED.encode())}
    elif own and _spoken(own) == message.text:
        return own
    return [{"text": message.text}, *called] if message.text else called


def _spoken(parts: list[Json]) -> str:
    return "".join(part.get("text", "") for part in parts if not part.get("thought"))


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


class _Reply:
    """One reply, put together from its chunks."""

    def __init__(self) -> None:
        self._parts: list[Json] = []
        self._finish: str | None = None
        self._usage: Usage | None = None

    def read(self, chunk: types.GenerateContentResponse) -> str | None:
        """The chunk's text, or None if the model produced nothing in it."""
        if chunk.prompt_feedback and chunk.prompt_feedback.block_reason:
            raise Failure(Kind.BLOCKED, chunk.prompt_feedback.block_reason.value)
        if (usage := chunk.usage_metadata) and usage.prompt_token_count:
            written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
            self._usage = Usage(usage.prompt_token_count, written)
        if not chunk.candidates:
            return None
        candidate = chunk.candidates[0]
        if candidate.finish_reason:
            self._finish = candidate.finish_reason.value
        given = candidate.content.parts if candidate.content else None
        parts = [wire for part in given or () if (wire := _wire_part(part))]
        self._parts += parts
        return _spoken(parts) if parts else None

    def answer(self, label: str) -> Answer:
        if self._finish is None:
            raise Failure(Kind.BROKEN, "the stream ended early")
        if self._finish not in ("STOP", "MAX_TOKENS"):
            raise Failure(_BAD_ENDINGS.get(self._finish, Kind.BLOCKED), self._finish)
        made = calls.finish(
            Draft(call.get("id", ""), call["name"], json.dumps(call["args"]))
            for part in self._parts
            if (call := part.get("functionCall"))
        )
        signed = any("thoughtSignature" in part for part in self._parts)
        replay = make_replay(label, made, {"parts": [*self._parts]}) if signed else None
        message = AssistantMessage(clean(_spoken(self._parts)), made, replay)
        return Answer(message, self._usage, cut_off=self._finish == "MAX_TOKENS")


def _wire_part(part: types.Part) -> Json:
    """The part as it is to be sent back; empty if it holds nothing."""
    wire: Json = {}
    if call := part.function_call:
        if not call.name:
            raise Failure(Kind.GARBLED, "it named no tool")
        wire["functionCall"] = {"name": call.name, "args": call.args or {}}
        wire["functionCall"] |= {"id": call.id} if call.id else {}
    elif part.text or part.thought_signature:
        wire = {"text": part.text or ""} | ({"thought": True} if part.thought else {})
    if part.thought_signature:
        wire["thoughtSignature"] = _base64(part.thought_signature)
    return wire


@contextmanager
def _as_failure() -> Iterator[None]:
    try:
        yield
    except errors.APIError as error:
        raise _failure(error) from None
    except (httpx2.RemoteProtocolError, httpx2.ReadError) as error:
        raise Failure(Kind.BROKEN, describe(error)) from None
    except httpx2.TransportError as error:
        raise Failure(Kind.CONNECTION, describe(error)) from None


def _failure(error: errors.APIError) -> Failure:
    message, details = error.message or "", json.dumps(error.details, default=str)
    wait = wait_in_headers(getattr(error.response, "headers", {}))
    with suppress(KeyError, TypeError, ValueError):
        for detail in error.details["error"]["details"]:
            if "retryDelay" in detail:
                wait = float(detail["retryDelay"].removesuffix("s"))
    failure = classify(error.code, message, extra=details, wait=wait)
    if failure.kind is Kind.QUOTA:  # Its delay is that of the minute's quota, and misleads.
        now = datetime.now(_QUOTA_ZONE)
        midnight = datetime.combine(now.date() + timedelta(days=1), time(), _QUOTA_ZONE)
        failure.wait = midnight.timestamp() - now.timestamp()
    return failure
