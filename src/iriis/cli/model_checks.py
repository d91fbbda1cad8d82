"""What `iriis doctor` checks of the models that answer, search, see, hear and speak."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from iriis.cli.finding import Finding
from iriis.core.errors import IriisError
from iriis.core.settings import ModelChoice, Settings
from iriis.core.watching import LiveSettings
from iriis.embedded.programs import OLLAMA, installed
from iriis.memory.indexing import FEW
from iriis.models.embeddings import Embedder
from iriis.models.reranker import Reranker
from iriis.models.router import Router
from iriis.store import models, search_backlog
from iriis.store.database import Pool
from iriis.vision import paddle
from iriis.vision.perception import Perception
from iriis.voice.hosted_engine import HostedEngine
from iriis.voice.hosted_voice import HostedVoice
from iriis.voice.local_engine import LocalEngine
from iriis.voice.local_voice import LocalVoice

_DOWNLOAD_SECONDS = 15
_SLOW_DOWNLOAD = "The download is slow. Check the connection to huggingface.co."
_MOST_COUNTED = 10_000_000


async def check_models(settings: Settings, db: Pool, *, running: bool) -> list[Finding]:
    """Each hosted model is sent one tiny request."""
    found = []
    if any(choice.provider != "local" for choice in settings.model_choices):
        async with Router(settings, db, None) as router:
            found = [
                Finding("ok" if check.ok else "fault", f"Model {check.name}", check.detail)
                for check in await router.check()
            ]
    if settings.local_choice:
        found.append(await _local_model(settings, db, running=running))
    return found


async def _local_model(settings: Settings, db: Pool, *, running: bool) -> Finding:
    for model in await models.health(db, ["local"]):
        if model.error:
            return Finding("fault", f"Model {model.model}", model.error)
        if running:
            return Finding("ok", f"Model {model.model}", "answered its last request")
    if settings.ollama_url or installed(OLLAMA, settings):
        return Finding("note", "Local model", "not tried; `iriis chat hi` tries it")
    return Finding("note", "Local model", "not installed yet; `iriis up` downloads it")


async def check_embeddings(settings: Settings, db: Pool) -> Finding:
    """Fetches the model if need be, which also shows why a worker could not."""
    async with Embedder(settings.cache) as embedder:
        with suppress(TimeoutError):
            async with asyncio.timeout(_DOWNLOAD_SECONDS):
                await embedder.load()
        if not embedder.loaded:
            detail = "none, so the search for tools, memories and messages is lexical."
            return Finding("note", "Embeddings", f"{detail} {embedder.problem or _SLOW_DOWNLOAD}")
    detail = "tools, memories and messages are matched by words and meaning"
    due = await search_backlog.size(db, _MOST_COUNTED)
    if (texts := due.items + due.passages) >= FEW:
        detail += f"; {texts:,} texts are still to be embedded, and match by words until then"
    return Finding("ok", "Embeddings", detail)


async def check_reranker(settings: Settings) -> Finding:
    async with Reranker(settings.cache) as reranker:
        with suppress(TimeoutError):
            async with asyncio.timeout(_DOWNLOAD_SECONDS):
                if await reranker.fetch() and await reranker.scores("a test", ["a test"]):
                    return Finding("ok", "Reranker", "answers")
        problem = reranker.problem or _SLOW_DOWNLOAD
        return Finding("note", "Reranker", f"none, so searches rank a little worse. {problem}")


async def check_detector(settings: Settings) -> Finding:
    """Only one that the owner chose is a fault, since the camera works without it."""
    async with Perception(LiveSettings(settings)) as perception:
        name, problem = await perception.detector(_DOWNLOAD_SECONDS)
    if name:
        return Finding("ok", "Detector", f"{name} answers")
    chosen = "detector" in settings.model_fields_set and settings.detector != "off"
    return Finding("fault" if chosen else "note", "Detector", str(problem))


def check_paddle() -> Finding:
    try:
        paddle.check_installed()
    except IriisError as error:
        return Finding("fault", "OCR", str(error))
    return Finding("ok", "OCR", "paddleocr is installed")


def check_hearing(settings: Settings) -> Finding:
    return _speech("Hearing", settings, settings.hearing, LocalEngine, HostedEngine)


def check_speaking(settings: Settings) -> Finding:
    return _speech("Speaking", settings, settings.speaking, LocalVoice, HostedVoice)


def _speech(
    name: str,
    settings: Settings,
    choices: Sequence[ModelChoice],
    local: type[LocalEngine | LocalVoice],
    hosted: type[HostedEngine | HostedVoice],
) -> Finding:
    """Nothing is downloaded or sent, since not every owner speaks to Iriis."""
    states = {}
    for choice in choices:
        if choice.provider != "local":
            states[hosted(choice, settings).label] = "not tried"
            continue
        engine = local(choice.name, settings, idle_seconds=0)
        try:
            engine.check_source()
        except IriisError as error:
            return Finding("fault", name, str(error))
        states[engine.label] = "installed" if engine.files.present else "installed on first use"
    detail = ", then ".join(f"{label} ({state})" for label, state in states.items())
    return Finding("ok" if "installed" in states.values() else "note", name, detail)
