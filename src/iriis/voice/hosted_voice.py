"""Speaks with Gemini, or with a server that has OpenAI's `/audio/speech`."""

import asyncio
import base64
import importlib
import json
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from iriis.core.settings import ModelChoice, Settings
from iriis.models.failures import Failure, Kind
from iriis.models.providers import custom_url
from iriis.voice.service import Service, gemini_candidate

_MODELS = {"gemini": "gemini-3.8-flash-lite-tts", "openai": "gpt-4o-mini-tts"}
_VOICES = {"gemini": "Kore", "openai": "alloy"}
# Once sound has begun, a longer silence is a stall.
_STALL_SECONDS = 4
_DECODING = "iriis.voice.decoding"

# Bytes as they came, with their media type.
_Chunks = AsyncGenerator[tuple[str, bytes], None]


class HostedVoice:
    def __init__(
        self, choice: ModelChoice, settings: Settings, current: Callable[[], Settings] | None = None
    ) -> None:
        """`current` gives the settings in force, since the voice may be changed at any time."""
        self._provider = choice.provider
        self._service = Service(choice.provider, settings, "IRIIS_SPEAKING", "speech")
        elsewhere = choice.provider == "openai" and custom_url(settings)
        self._model = choice.name or ("tts-1" if elsewhere else _MODELS[choice.provider])
        self.label = f"{choice.provider}:{self._model}"
        self._current = current or (lambda: settings)
        self._is_warm = False

    async def say(self, text: str) -> AsyncGenerator[bytes, None]:
        await self.warm()
        from iriis.voice.decoding import Decoder

        settings, decoder = self._current(), Decoder()
        named = {each.provider: each.name for each in settings.speaking_voice}
        voice = named.get(self._provider) or _VOICES[self._provider]
        ask = self._ask_gemini if self._provider == "gemini" else self._ask_openai
        patience = settings.first_token_seconds
        with self._service.explained():
            async with aclosing(ask(text, voice)) as chunks:
                while True:
                    async with asyncio.timeout(patience):
                        chunk = await anext(chunks, None)
                    if chunk is None:
                        break
                    if pcm := decoder.feed(*chunk):
                        patience = min(patience, _STALL_SECONDS)
                        yield pcm
            if pcm := decoder.finish():
                yield pcm

    async def warm(self) -> None:
        if not self._is_warm:
            await self._service.client()
            await asyncio.to_thread(importlib.import_module, _DECODING)  # FFmpeg loads slowly.
            self._is_warm = True

    async def close(self) -> None:
        await self._service.close()

    async def _ask_openai(self, text: str, voice: str) -> _Chunks:
        # Bare PCM would not say its rate, which differs among servers.
        request = {"model": self._model, "input": text, "voice": voice, "response_format": "wav"}
        async with self._service.post("/audio/speech", json=request) as response:
            async for data in response.aiter_bytes():
                yield response.headers.get("content-type", ""), data

    async def _ask_gemini(self, text: str, voice: str) -> _Chunks:
        path = f"/v1beta/models/{self._model}:streamGenerateContent?alt=sse"
        request = {
            "contents": [{"role": "user", "parts": [{"text": text}]}],
            "generationConfig": {
                "responseModalities": ["AUDIO"],
                "speechConfig": {"voiceConfig": {"prebuiltVoiceConfig": {"voiceName": voice}}},
            },
        }
        finish = ""
        async with self._service.post(path, json=request) as response:
            async for line in response.aiter_lines():
                if not line.startswith("data:"):
                    continue
                candidate = gemini_candidate(json.loads(line.removeprefix("data:")))
                finish = candidate.get("finishReason", finish)
                for part in candidate.get("content", {}).get("parts", ()):
                    if sound := part.get("inlineData"):
                        yield sound["mimeType"], base64.urlsafe_b64decode(sound["data"])
        if finish != "STOP":
            raise Failure(Kind.BROKEN, finish)
