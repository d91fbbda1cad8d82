"""Chat completions, as OpenAI, Groq, OpenRouter, Ollama and many others serve them."""

import json
from collections.abc import AsyncGenerator
from typing import Any

import httpx2
import openai
from pydantic_core import to_json

from iriis.core.errors import describe
from iriis.core.messages import AssistantMessage
from iriis.core.text import clean
from iriis.models import calls, openai_request
from iriis.models.adapter import Answer, Request, Usage
from iriis.models.calls import Draft
from iriis.models.failures import Failure, Kind, classify, wait_in_headers
from iriis.models.history import make_replay
from iriis.models.providers import Endpoint

# Servers agree on little, so their JSON is read as it comes.
Json = dict[str, Any]


class OpenAIAdapter:
    def __init__(self, endpoint: Endpoint, http: httpx2.AsyncClient) -> None:
        self._quirks = endpoint.quirks
        self._client = openai.AsyncOpenAI(
            # Without a key the SDK would send this server the one in OPENAI_API_KEY.
            api_key=endpoint.key or "none",
            base_url=endpoint.url,
            http_client=http,
            timeout=http.timeout,
            max_retries=0,
        )

    async def list_models(self) -> list[str]:
        try:
            listing = await self._client.get("/models", cast_to=object)
        except openai.APIError as error:
            raise _failure(error) from None
        entries = listing.get("data") if isinstance(listing, dict) else listing
        if not isinstance(entries, list):
            raise Failure(Kind.ADDRESS, "it did not answer with a list of models")
        return [
            entry["id"]
            for entry in entries
            if entry.get("active", True)  # Groq
            and "tools" in (entry.get("supported_parameters") or ["tools"])  # OpenRouter
        ]

    def concession(self, request: Request, refusal: str) -> str | None:
        return openai_request.concession(request, self._quirks, refusal)

    async def stream(self, request: Request) -> AsyncGenerator[str | Answer, None]:
        reply = _Reply()
        try:
            # `chat.completions.create` walks every message and chunk to check types, and so does
            # the SDK's encoding of a `body`.
            chunks = await self._client.post(
                "/chat/completions",
                content=to_json(openai_request.body(request, self._quirks), inf_nan_mode="null"),
                cast_to=object,
                stream=True,
                stream_cls=openai.AsyncStream[Any],
            )
            async with chunks:
                whole = await _unstreamed(chunks.response)
                if whole is not None:
                    yield reply.read(whole) or ""
                else:
                    async for chunk in chunks:
                        if (text := reply.read(chunk)) is not None:
                            yield text
        except openai.APIError as error:
            if error.code == "tool_use_failed":
                yield reply.recover(error.body)
            elif not reply.finish:  # After the finish reason, only the token counts are lost.
                raise _failure(error) from None
        yield reply.answer(request.label)


async def _unstreamed(response: httpx2.Response) -> Json | None:
    """The body, from a server that sent one piece although it was asked for a stream."""
    content_type = response.headers.get("content-type", "")
    if "html" in content_type:
        raise Failure(Kind.ADDRESS, "it answered with a web page")
    if "application/json" not in content_type:
        return None
    body: Json = json.loads(await response.aread())
    if body.get("error"):
        raise openai.APIError("", response.request, body=body["error"])
    return body


def _failure(error: openai.APIError) -> Failure:
    if isinstance(error, openai.APIConnectionError):
        cause = error.__cause__ or error
        lost = isinstance(cause, httpx2.RemoteProtocolError | httpx2.ReadError)
        return Failure(Kind.BROKEN if lost else Kind.CONNECTION, describe(cause))
    body: Any = error.body
    if isinstance(body, list) and body and isinstance(body[0], dict):  # Google's compatible API
        body = body[0].get("error")
    fields: Json = body if isinstance(body, dict) else {}
    message = str(fields.get("message") or fields.get("detail") or body or "")
    if isinstance(metadata := fields.get("metadata"), dict) and metadata.get("raw"):
        message += f": {metadata['raw']}"  # OpenRouter keeps the real cause here.
    if isinstance(error, openai.APIStatusError):
        wait = wait_in_headers(error.response.headers)
        return classify(error.status_code, message, extra=json.dumps(fields), wait=wait)
    # An error inside a stream has a status only if its body gives one.
    code = str(fields.get("status_code") or fields.get("code"))
    status = int(code) if code.isdecimal() else 429 if "rate_limit" in code else None
    return classify(status, message, extra=json.dumps(fields))


class _Reply:
    """One reply, put together from its chunks."""

    def __init__(self) -> None:
        self.finish: str | None = None
        self._text = ""
        self._reasoning = ""
        self._details: list[Json] = []
        self._drafts: list[Draft] = []
        self._at_index: dict[int | None, Draft] = {}
        self._usage: Usage | None = None

    def read(self, chunk: Json) -> str | None:
        """The chunk's text, or None if the model produced nothing in it."""
        usage = chunk.get("usage") or (chunk.get("x_groq") or {}).get("usage") or {}
        if usage.get("prompt_tokens"):
            written = usage.get("completion_tokens") or 0
            self._usage = Usage(int(usage["prompt_tokens"]), int(written))
        choice = (chunk.get("choices") or [{}])[0]
        self.finish = choice.get("finish_reason") or self.finish
        delta = choice.get("delta") or choice.get("message") or {}
        for fragment in delta.get("tool_calls") or ():
            self._read_call(fragment)
        for detail in delta.get("reasoning_details") or ():
            self._read_detail(detail)
        self._reasoning += delta.get("reasoning_content") or ""
        content = delta.get("content") or delta.get("refusal") or ""
        if isinstance(content, list):  # Mistral sends parts, some of which are thoughts.
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        self._text += content
        return content if any(value for key, value in delta.items() if key != "role") else None

    def _read_call(self, fragment: Json) -> None:
        function = fragment.get("function") or {}
        call_id, name = str(fragment.get("id") or ""), function.get("name") or ""
        arguments = function.get("arguments") or ""
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments)
        index = fragment.get("index")
        draft = self._at_index.get(index)
        if not draft and not name and index is None and self._drafts:
            draft = self._drafts[-1]
        if not draft or _starts_another(draft, call_id, name, arguments):
            draft = self._at_index[index] = Draft()
            self._drafts.append(draft)
        draft.id = draft.id or call_id
        draft.name = draft.name or name
        draft.arguments += arguments
        draft.extra_content = fragment.get("extra_content") or draft.extra_content

    def _read_detail(self, detail: Json) -> None:
        """OpenRouter streams each block of reasoning in pieces, and wants it back whole."""
        last = self._details[-1] if self._details else {}
        same = all(last.get(key) == detail.get(key) for key in ("type", "index"))
        if not last or not same or "data" in detail:
            self._details.append(dict(detail))
            return
        for key, value in detail.items():
            if value:
                last[key] = (last.get(key) or "") + value if key in ("text", "summary") else value

    def recover(self, error: object) -> str:
        """Take what can be used from Groq's `tool_use_failed`, and return any new text."""
        fields = error if isinstance(error, dict) else {}
        generation = str(fields.get("failed_generation") or "")
        self.finish = "stop"
        self._drafts = calls.recover(generation)
        if self._drafts:
            return ""
        if self._text or not generation.strip() or any(mark in generation for mark in "{<"):
            raise Failure(Kind.GARBLED)
        self._text = generation
        return generation

    def answer(self, label: str) -> Answer:
        if self.finish in (None, "error"):
            raise Failure(Kind.BROKEN, "the stream ended early")
        if self.finish == "content_filter":
            raise Failure(Kind.BLOCKED)
        if not all(draft.name for draft in self._drafts):
            raise Failure(Kind.GARBLED, "it named no tool")
        made = calls.finish(self._drafts, cut_off=self.finish == "length")
        opaque: Json = {"reasoning_details": self._details, "reasoning_content": self._reasoning}
        if any(extras := [draft.extra_content for draft in self._drafts]):
            opaque["extra_content"] = extras
        opaque = {name: value for name, value in opaque.items() if value}
        replay = make_replay(label, made, opaque) if made and opaque else None
        message = AssistantMessage(clean(self._text), made, replay)
        return Answer(message, self._usage, cut_off=self.finish == "length")


def _starts_another(draft: Draft, call_id: str, name: str, arguments: str) -> bool:
    """Some servers send every call at one index, with one id or none; others repeat the name."""
    if not name or not draft.name:
        return False
    if name != draft.name or (call_id and call_id != draft.id):
        return True
    try:
        json.loads(draft.arguments)
    except ValueError:
        return False
    return bool(arguments.strip())
