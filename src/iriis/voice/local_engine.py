"""Transcribes on this machine, with Whisper."""

import hashlib
import re
from pathlib import Path

from iriis.core.errors import UnavailableError
from iriis.core.settings import Settings
from iriis.embedded.model_files import ModelFiles
from iriis.embedded.resident import Resident, ResidentError
from iriis.embedded.resident_child import Packet
from iriis.voice.sound import BYTES_PER_SECOND, Heard, Passage, Speech

_DEFAULT = "base"
_CONVERTED = ("model.bin", "tokenizer.json")
_INSTEAD = "To use another model or a hosted one, set IRIIS_HEARING, as in local:/a/folder or groq."


class LocalEngine:
    """`name` is a size of OpenAI's Whisper, a model on the hub, or a folder."""

    def __init__(self, name: str | None, settings: Settings, idle_seconds: float) -> None:
        self.label = f"local:{name or _DEFAULT}"
        self._source = _source(name or _DEFAULT)
        self.folder = _folder(self._source, settings.cache)
        self.files = ModelFiles(
            "The speech model",
            [self.folder / file for file in _CONVERTED],
            ["whisper", str(self.folder), str(self._source)],
            retry_seconds=30,
            remedy=_INSTEAD,
        )
        # Recordings have a process of their own, so an utterance never waits for one.
        self._live, self._background = (
            Resident(
                *("iriis.voice.whisper", str(self.folder), str(niceness)),
                idle_seconds=idle,
                answer_seconds=300,
            )
            for niceness, idle in ((0, idle_seconds), (5, min(idle_seconds, 30)))
        )

    async def hear(self, speech: Speech) -> Heard:
        model = self._live if speech.live else self._background
        if not model.running:
            self.check_source()
            await self.files.fetch()
        facts = {name: value for name, value in vars(speech).items() if name != "pcm"}
        try:
            [answer] = await model.ask(Packet(facts, speech.pcm))
        except ResidentError as error:
            mend = "check" if self.folder == self._source else "delete"
            raise UnavailableError(
                f"The speech model failed ({error}). If that goes on, {mend} {self.folder}. "
                + _INSTEAD
            ) from None
        passages = [Passage(**each) for each in answer.value["passages"]]
        return Heard(passages, answer.value["language"])

    async def warm(self) -> None:
        if self._live.running:
            await self._live.start()
        else:
            await self.hear(Speech(bytes(BYTES_PER_SECOND // 2), True, None, "en"))

    async def close(self) -> None:
        await self.files.close()
        await self._live.stop()
        await self._background.stop()

    def check_source(self) -> None:
        source = self._source
        own = isinstance(source, Path) and not self.files.present
        if own and not Path(source, "model.safetensors").exists():
            raise UnavailableError(
                f"{source} holds no Whisper model. It needs model.safetensors with its JSON "
                f"files, or CTranslate2's model.bin with tokenizer.json. {_INSTEAD}"
            )


def _source(name: str) -> Path | str:
    if name.startswith(("/", "~", ".")):
        return Path(name).expanduser().absolute()
    return name if "/" in name else f"openai/whisper-{name.removeprefix('whisper-')}"


def _folder(source: Path | str, cache: Path) -> Path:
    if isinstance(source, str):
        return cache / "whisper" / re.sub(r"[^\w.-]", "--", source)
    if (source / _CONVERTED[0]).exists():
        return source
    return cache / "whisper" / hashlib.sha256(bytes(source)).hexdigest()[:16]
