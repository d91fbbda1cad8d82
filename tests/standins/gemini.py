"""A loopback server that speaks the Gemini API, and refuses what Google refuses."""

import base64
import itertools
import re
from dataclasses import dataclass

from tests.standins.model import ModelServer, Refusal, Reply, check, count_tokens, keywords
from tests.standins.sound import tone, wav_header

__all__ = ["GeminiServer", "Reply"]

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.:-]{0,127}")
_PATH = re.compile(r"/(v1|v1beta)/models(?:/([^:]+):(streamGenerateContent|generateContent))?")
_MEDIA = re.compile(r"(?!audio/).+|audio/(wav|mp3|aac|ogg|flac)")
_UNKNOWN_KEYWORDS = {"$schema", "$ref", "const", "examples", "discriminator", "exclusiveMinimum"}
_VOICES = ("Aoede", "Charon", "Fenrir", "Kore", "Leda", "Orus", "Puck", "Zephyr")
_STATUSES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}


@dataclass(eq=False)
class GeminiServer(ModelServer):
    """Each entry of `requests` also holds the `model` that its path named."""

    # What is listed, two to a page. Any name is served unless it is `missing`.
    models: tuple = ("gemini-3.5-flash-lite", "gemini-3.8-flash")
    missing: tuple = ()
    key: str | None = None
    token_limit: int | None = None
    port: int = 0
    # Send each piece of speech as a WAV file, not as bare samples.
    speaks_wav: bool = False

    def __post_init__(self):
        super().__init__(self.port)
        self._numbers = itertools.count(1)
        self._signatures = {b"skip_thought_signature_validator"}

    def error_body(self, message, status, code):
        name = _STATUSES.get(status, "UNAVAILABLE")
        return {"error": {"code": status, "message": message, "status": name}}

    async def route(self, request):
        path = _PATH.fullmatch(request.url.path)
        if not path:
            return self.whole("<html>Not Found</html>", 404)
        version, model, method = path.groups()
        body = await self.read(request) if model else {}
        body["model"] = model
        given = request.headers.get("x-goog-api-key")
        check(given and self.key in (None, given), "API key not valid. Please pass a valid key.")
        if not model:
            return self._list(int(request.query_params.get("pageToken", 0)))
        found = model not in self.missing and (version == "v1beta" or "latest" not in model)
        check(found, f"models/{model} is not found for API version {version}.", 404)
        deadline = int(request.headers.get("x-server-timeout", 10))
        check(deadline >= 10, "Manually set deadline is too short. Minimum allowed is 10s.")
        self._check(body)
        reply = self.next_reply(body)
        if "tts" in model:
            return self.canned(reply) or self._speak(body, reply)
        return self.canned(reply) or self._answer(body, reply, method.startswith("stream"))

    def _speak(self, body, reply):
        config = body.get("generationConfig", {})
        check(config.get("responseModalities") == ["AUDIO"], "This model only supports AUDIO.")
        check("thinkingConfig" not in config, "Thinking is not enabled for this model.")
        voice = config.get("speechConfig", {}).get("voiceConfig", {}).get("prebuiltVoiceConfig", {})
        check(voice.get("voiceName") in _VOICES, "The voice name is not supported.")

        def chunk(text):
            kind, data = "audio/L16;codec=pcm;rate=24000", tone(text)
            if self.speaks_wav:
                kind, data = "audio/wav", wav_header(len(data)) + data
            part = {"inlineData": {"mimeType": kind, "data": base64.b64encode(data).decode()}}
            return {"candidates": [{"content": {"role": "model", "parts": [part]}}]}

        last = {"candidates": [{"finishReason": reply.finish or "STOP"}]}
        return self.stream(reply, [], chunk, [last])

    def _list(self, start):
        entries = [
            {"name": f"models/{each}", "supportedGenerationMethods": ["generateContent"]}
            if isinstance(each, str)
            else each
            for each in self.models[start : start + 2]
        ]
        more = {"nextPageToken": str(start + 2)} if start + 2 < len(self.models) else {}
        return self.whole({"models": entries} | more)

    def _answer(self, body, reply, stream):
        def chunk(*parts, **candidate):
            content = {"role": "model", "parts": list(parts)}
            return {"candidates": [{"content": content} | candidate], "modelVersion": body["model"]}

        parts = [
            {"functionCall": {"id": f"fc-{next(self._numbers)}", "name": name, "args": arguments}}
            for name, arguments in reply.calls
        ] or [{"text": ""}]
        signature = b"\xff\xfe signature %d" % next(self._numbers)
        self._signatures.add(signature)
        parts[0]["thoughtSignature"] = base64.b64encode(signature).decode()
        whole_text = [{"text": reply.text}] if reply.text and not stream else []
        last = chunk(*whole_text, *parts, finishReason=reply.finish or "STOP")
        if reply.usage:
            last["usageMetadata"] = {
                "promptTokenCount": count_tokens(body),
                "candidatesTokenCount": count_tokens([reply.text, reply.calls]),
                "thoughtsTokenCount": len(reply.reasoning) // 4,
            }
        if not stream:
            return self.whole(last)
        if reply.events is not None:
            return self.stream(reply, [], None, reply.events)
        opening = [chunk({"text": reply.reasoning, "thought": True})] if reply.reasoning else []
        return self.stream(reply, opening, lambda text: chunk({"text": text}), [last])

    def _check(self, body):
        thinking = body.get("generationConfig", {}).get("thinkingConfig", {})
        level = thinking.get("thinking_level") or thinking.get("thinkingLevel")
        if re.match(r"gemini-(3\.[78]-flash$|4)", body["model"]):
            check(level != "MINIMAL", "Thinking level MINIMAL is not supported for this model.")
        if body["model"].startswith("gemini-2"):
            check(not level, "Thinking level is not supported for this model.")
        for tool in body.get("tools", ()):
            check(tool.get("functionDeclarations"), "A tool must declare something.")
            for function in tool["functionDeclarations"]:
                check(_NAME.fullmatch(function["name"]), "Invalid function name.")
                schema = function.get("parameters_json_schema", {"type": "object"})
                check(schema.get("type") == "object", "Parameters must be of type object.")
                for key in _UNKNOWN_KEYWORDS & set(keywords(schema)):
                    raise Refusal(f'Invalid JSON payload received. Unknown name "{key}".')
        self._check_contents(body.get("contents"))
        tokens = count_tokens(body)
        check(
            tokens <= (self.token_limit or tokens),
            f"The input token count ({tokens}) exceeds the maximum number of tokens allowed "
            f"({self.token_limit}).",
        )

    def _check_contents(self, contents):
        check(contents, "contents is not specified.")
        check(contents[0]["role"] == "user", "The conversation must start with a user turn.")
        check(contents[-1]["role"] == "user", "Requests cannot end on a model turn.")
        turn = max(
            index
            for index, content in enumerate(contents)
            if content["role"] == "user" and not _named(content, "functionResponse")
        )
        unanswered = []
        for index, content in enumerate(contents):
            check(content.get("parts"), "contents.parts must not be empty.")
            for part in content["parts"]:
                check(any(part.values()), "A part must hold data.")
                if inline := part.get("inlineData"):
                    check(_MEDIA.fullmatch(inline["mimeType"]), "Unsupported MIME type.")
                    check(
                        len(inline["data"]) <= 20 << 20, "Request payload size exceeds the limit."
                    )
                if signature := part.get("thoughtSignature"):
                    known = base64.urlsafe_b64decode(signature) in self._signatures
                    check(known, "Corrupted thought signature.")
                if result := part.get("functionResponse"):
                    check(result["response"].keys() & {"output", "error"}, "Bad response keys.")
            paired = _named(content, "functionResponse") == unanswered
            check(paired, "Function responses must match the calls of the turn before.")
            unanswered = _named(content, "functionCall")
            if unanswered:
                check(contents[index - 1]["role"] == "user", "A call must follow a user turn.")
                check(all(_NAME.fullmatch(name) for _, name in unanswered), "Invalid call name.")
                first = next(part for part in content["parts"] if "functionCall" in part)
                signed = index < turn or first.get("thoughtSignature")
                check(signed, "Function call is missing a thought_signature.")


def _named(content, kind):
    parts = content.get("parts", ())
    return [(part[kind].get("id"), part[kind]["name"]) for part in parts if kind in part]
