"""Speaks on this machine, with Piper."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path

from iriis.core.errors import UnavailableError
from iriis.core.settings import Settings
from iriis.embedded.model_files import ModelFiles
from iriis.embedded.resident import Resident, ResidentError
from iriis.embedded.resident_child import Packet

_DEFAULT = "en_US-ljspeech-medium"
_REPOSITORY = "rhasspy/piper-voices"
_NAME = re.compile(r"([a-z]{2,3})(_[A-Z]{2})-(\w+)-(\w+)")
_INSTEAD = (
    "To use another voice or a hosted one, set IRIIS_SPEAKING, as in local:en_US-john-medium, "
    "local:/a/voice.onnx or gemini."
)


class LocalVoice:
    """`name` is one of Piper's voices, or the path of a voice's `.onnx` file."""

    def __init__(self, name: str | None, settings: Settings, idle_seconds: float) -> None:
        self._name = name = name or _DEFAULT
        self.label = f"local:{name}"
        self._on_hub = _NAME.fullmatch(name)
        folder = settings.cache / "piper"
        if self._on_hub:
            source = self._on_hub.expand(rf"\1/\1\2/\3/\4/{name}.onnx")
            self._file = folder / source
        else:
            source, self._file = "", Path(name).expanduser().absolute()
        self.files = ModelFiles(
            "The voice",
            [self._file, Path(f"{self._file}.json")],
            ["weights", str(folder), _REPOSITORY, f"{source}.json", source],
            retry_seconds=30,
            remedy=_INSTEAD,
        )
        self._model = Resident(
            "iriis.voice.piper", str(self._file), idle_seconds=idle_seconds, answer_seconds=60
        )

    async def say(self, text: str) -> AsyncGenerator[bytes, None]:
        if not self._model.running:
            self.check_source()
            await self.files.fetch()
        try:
            async with aclosing(self._model.stream(Packet(text))) as answers:
                async for answer in answers:
                    yield answer.data
        except ResidentError as error:
            mend = "delete" if self._on_hub else "check"
            raise UnavailableError(
                f"The voice failed ({error}). If that goes on, {mend} {self._file}. {_INSTEAD}"
            ) from None

    async def warm(self) -> None:
        if self._model.running:
            await self._model.start()
        else:
            async for _ in self.say("Ready."):
                pass

    async def close(self) -> None:
        await self.files.close()
        await self._model.stop()

    def check_source(self) -> None:
        if not self._on_hub and not self.files.present:
            raise UnavailableError(
                f"{self._name} is neither the name of a Piper voice nor an .onnx file with its "
                f".onnx.json beside it. {_INSTEAD}"
            )
