"""A loopback server that speaks OpenAI's chat completions, and refuses what providers refuse."""

import itertools
import json
import re
from dataclasses import dataclass

from tests.standins.model import ModelServer, Refusal, Reply, check, count_tokens, keywords
from tests.standins.sound import tone, wav_header

__all__ = ["OpenAIServer", "Reply"]

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_FIELDS = {"model", "messages", "stream", "tools", "max_tokens", "max_completion_tokens"}
_AUDIO = (".flac", ".m4a", ".mp3", ".mp4", ".ogg", ".wav", ".webm")
_VOICES = ("alloy", "ash", "coral", "echo", "fable", "nova", "onyx", "sage", "shimmer")
_SPEECH_FIELDS = {"model", "input", "voice", "response_format", "speed", "instructions"}
_MESSAGE_FIELDS = {"role", "content", "tool_calls", "tool_call_id"}


@dataclass(eq=False)
class OpenAIServer(ModelServer):
    """Each option adds the strictness of some real provider, and may be changed while serving."""

    # What GET /models lists: names or whole entries. Any name is served unless it is `missing`.
    models: tuple = ("stand-in",)
    missing: tuple = ()
    key: str | None = None
    # Refuse $ref, anyOf and their kin.
    plain_schemas: bool = False
    # Put extra_content on each call and want it back within the turn, as Google's server does.
    extra_content: bool = False
    # Answer 413 when prompt and output allowance together exceed this.
    token_limit: int | None = None
    image_limit: int | None = None
    # Refuse every optional field, and fields of other providers.
    known_fields_only: bool = False
    # Refuse two user or two assistant messages in a row.
    alternate: bool = False
    port: int = 0

    suffix = "/v1"
    keep_alive = b": PROCESSING\n\n"

    def __post_init__(self):
        super().__init__(self.port)
        self._numbers = itertools.count(1)
        self._signed = set()
        # The form of each request for a transcription, with its `file` as bytes.
        self.heard = []
        # The body of each request for speech.
        self.spoken = []

    def error_body(self, message, status, code):
        kind = "server_error" if status >= 500 else "invalid_request_error"
        return {"error": {"message": message, "type": kind, "code": code}}

    async def route(self, request):
        path = request.url.path
        if path == "/v1/audio/transcriptions":
            return await self._transcribe(request)
        if path == "/v1/audio/speech":
            return await self._speak(request)
        if path not in ("/v1/models", "/v1/chat/completions"):
            return self.whole("404 page not found", 404)
        body = await self.read(request) if request.method == "POST" else None
        self._check_key(request)
        if path == "/v1/models":
            entries = [{"id": each} if isinstance(each, str) else each for each in self.models]
            data = [{"object": "model", "created": 0, "owned_by": "test"} | e for e in entries]
            return self.whole({"object": "list", "data": data})
        self._check(body)
        reply = self.next_reply(body)
        return self.canned(reply) or self._answer(body, reply)

    def _check_key(self, request):
        given = request.headers.get("authorization", "").removeprefix("Bearer ")
        check(self.key in (None, given), f"Incorrect API key: {given}", 401, "invalid_api_key")

    async def _speak(self, request):
        body = await request.json()
        self.spoken.append(body)
        self._check_key(request)
        check(set(body) <= _SPEECH_FIELDS, "Unrecognized request argument.")
        check(re.search("tts", body.get("model", "")), "The model does not exist.", 404)
        check(0 < len(body.get("input", "")) <= 4096, "'input' must have 1 to 4096 characters.")
        check(body.get("voice") in _VOICES, f"'voice' must be one of {', '.join(_VOICES)}.")
        reply = self.next_reply(body)
        form = body.get("response_format", "mp3")
        opening = {"wav": [wav_header()], "pcm": []}.get(form, [b"ID3\x04"])
        return self.canned(reply) or self.stream(reply, opening, tone, [], f"audio/{form}")

    async def _transcribe(self, request):
        async with request.form() as form:
            check("file" in form and "model" in form, "'file' and 'model' are required.")
            name, body = form["file"].filename, {**form, "file": await form["file"].read()}
        self.heard.append(body)
        self._check_key(request)
        gone = f"The model `{body['model']}` does not exist."
        check(body["model"] not in self.missing, gone, 404, "model_not_found")
        check(len(body["file"]) <= 25 << 20, "Maximum content size limit exceeded.", 413)
        check(name.endswith(_AUDIO), "Invalid file format.")
        reply = self.next_reply(body)
        return self.canned(reply) or self.whole({"text": reply.text})

    def _answer(self, body, reply):
        head = {"id": f"chatcmpl-{next(self._numbers)}", "created": 0, "model": body["model"]}
        calls = [self._call(*call) for call in reply.calls]
        finish = reply.finish or ("tool_calls" if calls else "stop")
        read, written = count_tokens(body), count_tokens([reply.text, reply.calls])
        usage = {"prompt_tokens": read, "completion_tokens": written}
        usage["total_tokens"] = read + written
        if not body.get("stream"):
            message = {"role": "assistant", "content": reply.text or (None if calls else "")}
            message |= {"tool_calls": calls} if calls else {}
            choices = [{"index": 0, "message": message, "finish_reason": finish}]
            return self.whole(
                head | {"object": "chat.completion", "choices": choices, "usage": usage}
            )
        if reply.events is not None:
            return self.stream(reply, [], None, [*reply.events, "[DONE]"])
        head["object"] = "chat.completion.chunk"

        def chunk(finish=None, **delta):
            return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

        opening = [chunk(role="assistant", content="")]
        opening += [chunk(reasoning=reply.reasoning)] if reply.reasoning else []
        closing = []
        for index, call in enumerate(calls):
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            first = call | {"index": index, "function": {"name": name, "arguments": ""}}
            closing.append(chunk(tool_calls=[first]))
            middle = len(arguments) // 2
            for part in (arguments[:middle], arguments[middle:]):
                fragment = {"index": index, "function": {"arguments": part}}
                closing.append(chunk(tool_calls=[fragment]))
        closing.append(chunk(finish))
        if reply.usage and body.get("stream_options", {}).get("include_usage"):
            closing.append(head | {"choices": [], "usage": usage})
        return self.stream(reply, opening, lambda text: chunk(content=text), [*closing, "[DONE]"])

    def _call(self, name, arguments):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call = {"id": f"call_{next(self._numbers)}", "type": "function"}
        call["function"] = {"name": name, "arguments": text}
        if self.extra_content:
            self._signed.add(call["id"])
            call["extra_content"] = _signature(call["id"])
        return call

    def _check(self, body):
        model, messages = body.get("model"), body.get("messages")
        check(model and messages, "'model' and 'messages' are required.")
        gone = f"The model `{model}` does not exist."
        check(model not in self.missing, gone, 404, "model_not_found")
        if self.known_fields_only:
            for name in sorted(body.keys() - _FIELDS):
                raise Refusal(f"Unrecognized request argument supplied: {name}")
        self._check_tools(body)
        self._check_messages(messages)
        parts = [p for m in messages if isinstance(m.get("content"), list) for p in m["content"]]
        images = sum(part["type"] == "image_url" for part in parts)
        if self.image_limit is not None and images > self.image_limit:
            check(self.image_limit, "This model does not support image input.")
            raise Refusal(f"Too many images. This model supports up to {self.image_limit} images")
        if self.token_limit:
            output = body.get("max_tokens") or body.get("max_completion_tokens") or 0
            asked = count_tokens(body) + output
            message = (
                f"Request too large for model `{model}` on tokens per minute (TPM): "
                f"Limit {self.token_limit}, Requested {asked}, please reduce your message size."
            )
            check(asked <= self.token_limit, message, 413, "rate_limit_exceeded")

    def _check_tools(self, body):
        check(body.get("tools") != [], "'tools' may not be an empty array.")
        functions = [tool["function"] for tool in body.get("tools") or ()]
        check(len(functions) <= 128, "'tools' may hold at most 128 entries.")
        check(len({each["name"] for each in functions}) == len(functions), "Duplicate tool name.")
        for function in functions:
            name, schema = function["name"], function.get("parameters", {"type": "object"})
            check(_NAME.fullmatch(name), f"Invalid tool name '{name}'.")
            check(schema.get("type") == "object", f"Invalid schema for '{name}': not an object.")
            if self.plain_schemas:
                for key in {"$ref", "$defs", "anyOf", "oneOf", "allOf"} & set(keywords(schema)):
                    raise Refusal(f"Invalid schema for function '{name}': {key} is not permitted.")

    def _check_messages(self, messages):
        roles = [message.get("role") for message in messages]
        turn = max((index for index, role in enumerate(roles) if role == "user"), default=0)
        seen, unanswered = set(), set()
        for index, (role, message) in enumerate(zip(roles, messages, strict=True)):
            at, calls = f"messages[{index}]", message.get("tool_calls")
            check(role in ("system", "developer", "user", "assistant", "tool"), f"{at}: bad role.")
            content = message.get("content")
            filled = content.strip() if isinstance(content, str) else content
            check(filled or calls, f"{at}: content may not be empty.")
            check(calls != [], f"{at}: 'tool_calls' may not be an empty array.")
            if self.known_fields_only:
                for name in message.keys() - _MESSAGE_FIELDS:
                    raise Refusal(f"{at}: property '{name}' is unsupported.")
            if role == "tool":
                answered = message.get("tool_call_id")
                check(answered in unanswered, f"{at}: a tool message must answer a tool call.")
                unanswered.remove(answered)
                continue
            check(not unanswered, f"{at}: tool calls {sorted(unanswered)} have no response.")
            check(not (self.alternate and index and roles[index - 1] == role), "Roles repeat.")
            if calls and self.extra_content and index > turn:
                check("extra_content" in calls[0], f"{at}: the call lacks a thought_signature.")
            for call in calls or ():
                self._check_call(call, at, this_turn=index > turn)
                check(call["id"] not in seen, f"{at}: duplicate tool call id {call['id']}.")
                seen.add(call["id"])
                unanswered.add(call["id"])
        check(not unanswered, f"Tool calls {sorted(unanswered)} have no response.")

    def _check_call(self, call, at, this_turn):
        check(re.fullmatch(r"[\w-]{1,40}", call.get("id", ""), re.A), f"{at}: invalid call id.")
        check(_NAME.fullmatch(call["function"]["name"]), f"{at}: invalid function name.")
        try:
            json.loads(call["function"]["arguments"])
        except (TypeError, ValueError):
            raise Refusal(f"{at}: arguments must be a string of JSON.") from None
        extra = call.get("extra_content")
        check(self.extra_content or not extra, f"{at}: property 'extra_content' is unsupported.")
        if this_turn and call["id"] in self._signed:
            check(extra == _signature(call["id"]), f"{at}: the call lacks its thought_signature.")


def _signature(call_id):
    return {"google": {"thought_signature": f"signed-{call_id}"}}
