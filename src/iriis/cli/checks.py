"""What `iriis doctor` checks."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import Literal

from iriis.channels.channel import SendError
from iriis.channels.ntfy import open_ntfy
from iriis.channels.states import channel_states
from iriis.cli.client import Api
from iriis.cli.stack import start_servers
from iriis.cli.terminal import counted
from iriis.core.errors import ConflictError, IriisError, describe
from iriis.core.progress import Report
from iriis.core.running import Running, find_running
from iriis.core.settings import Settings, load_settings
from iriis.core.tls import server_context
from iriis.core.watching import LiveSettings
from iriis.core.workflows import Workflows, connect
from iriis.embedded.home import hold_home
from iriis.embedded.programs import OLLAMA, installed
from iriis.experts.library import Library
from iriis.memory.indexing import FEW
from iriis.models.embeddings import Embedder
from iriis.models.reranker import Reranker
from iriis.models.router import Router
from iriis.store import errors, models, owner, search_backlog, telegram, tool_servers, workers
from iriis.store.database import Pool, open_database
from iriis.tools.config import load_servers
from iriis.vision import paddle
from iriis.vision.perception import Perception
from iriis.voice.hosted_engine import HostedEngine
from iriis.voice.hosted_voice import HostedVoice
from iriis.voice.local_engine import LocalEngine
from iriis.voice.local_voice import LocalVoice
from iriis.workspace import sandbox

_LOW_DISK = 1_000_000_000
_DOWNLOAD_SECONDS = 15
_SLOW_DOWNLOAD = "The download is slow. Check the connection to huggingface.co."
_MOST_COUNTED = 10_000_000


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "fault"]
    part: str
    detail: str


async def findings(report: Report) -> AsyncIterator[Finding]:
    try:
        settings = load_settings()
    except IriisError as error:
        yield Finding("fault", "Settings", str(error))
        return
    yield Finding("ok", "Settings", f"home {settings.home}")
    if settings.tls_cert or settings.tls_key:
        yield _certificate(settings)
    yield _tool_file(settings)
    for problem in Library(settings).current().problems:
        yield Finding("fault", "Experts", problem)
    yield _disk(settings)
    if settings.repositories:
        yield await check_workspace(settings)
    async with AsyncExitStack() as stack:
        try:
            servers = await _servers(stack, settings, report)
        except Exception as error:
            yield Finding("fault", "Servers", describe(error))
            return
        async for finding in _parts(stack, settings, servers):
            yield finding


async def _servers(stack: AsyncExitStack, settings: Settings, report: Report) -> Running:
    """Those of the Iriis that is running; if none is, start them for as long as the check takes."""
    try:
        stack.enter_context(hold_home(settings))
    except ConflictError:
        if running := find_running(settings):
            return running
        raise IriisError("Iriis is still starting. Try again in a moment.") from None
    return await start_servers(stack, settings, report)


async def _parts(
    stack: AsyncExitStack, settings: Settings, servers: Running
) -> AsyncIterator[Finding]:
    try:
        db = await stack.enter_async_context(open_database(servers.database_url))
    except IriisError as error:
        yield Finding("fault", "Postgres", str(error))
        return
    yield Finding("ok", "Postgres", "answers, and its tables are up to date")
    zone = await owner.timezone(db, settings)
    yield Finding("ok", "Time zone", str(zone))
    yield await _temporal(settings, servers, db)
    service = await asyncio.to_thread(_service, settings)
    yield service
    for finding in await _models(settings, db, running=service.level == "ok"):
        yield finding
    if service.level == "ok":
        for state in await tool_servers.states(db):
            yield Finding(
                "ok" if state.status == "ready" else "fault" if state.status == "down" else "note",
                f"Tool server {state.name}",
                state.detail or counted(len(state.tools), "tool"),
            )
    yield await _embeddings(settings, db)
    yield await _reranker(settings)
    yield _hearing(settings)
    yield _speaking(settings)
    yield await check_detector(settings)
    if settings.ocr == "paddleocr":
        yield check_paddle()
    for finding in await _channels(settings, db):
        yield finding
    if settings.telegram_token:
        yield await check_telegram(settings, db)
    if latest := (await errors.recent(db, None, 1)).items:
        at = latest[0].at.astimezone(zone)
        yield Finding("note", "Errors", f"the last was at {at:%Y-%m-%d %H:%M}; see `iriis errors`")


def _certificate(settings: Settings) -> Finding:
    try:
        server_context(settings)
    except IriisError as error:
        return Finding("fault", "HTTPS", str(error))
    return Finding("ok", "HTTPS", f"{settings.certificate} matches its key")


def _tool_file(settings: Settings) -> Finding:
    try:
        return Finding("ok", "Tool settings", f"{len(load_servers(settings.home))} servers")
    except IriisError as error:
        return Finding("fault", "Tool settings", str(error))


def _disk(settings: Settings) -> Finding:
    nearest = next(path for path in (settings.home, *settings.home.parents) if path.exists())
    free = shutil.disk_usage(nearest).free
    if free < _LOW_DISK:
        return Finding("fault", "Disk", f"{free / 1e6:.0f} MB free. Make room for the database.")
    return Finding("ok", "Disk", f"{free / 1e9:.0f} GB free")


async def check_workspace(settings: Settings) -> Finding:
    if lost := [str(each) for each in settings.repositories if not (each / ".git").exists()]:
        why = f"no git repository is at {', '.join(lost)}. Mend IRIIS_REPOSITORIES."
        return Finding("fault", "Workspace", why)
    if not shutil.which("git"):
        return Finding("fault", "Workspace", "git is not on PATH. Install it.")
    try:
        await sandbox.check(settings)
    except IriisError as error:
        return Finding("fault", "Workspace", str(error))
    return Finding("ok", "Workspace", "bubblewrap confines its commands")


async def _temporal(settings: Settings, servers: Running, db: Pool) -> Finding:
    try:
        client = await connect(servers.temporal_address, settings.temporal_namespace)
        await Workflows(client, await workers.installation(db)).check()
    except IriisError as error:
        return Finding("fault", "Temporal", str(error))
    return Finding("ok", "Temporal", f"answers at {servers.temporal_address}")


def _service(settings: Settings) -> Finding:
    api = Api(settings)
    try:
        api.call("GET", "/healthz")
        api.call("GET", "/api/keys")
    except IriisError as error:
        return Finding("fault", "Iriis", str(error))
    return Finding("ok", "Iriis", f"ready at {api.address}")


async def _models(settings: Settings, db: Pool, *, running: bool) -> list[Finding]:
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


async def _channels(settings: Settings, db: Pool) -> list[Finding]:
    """Nothing is sent, so each is judged by its last try."""
    found = {}
    for state in await channel_states(db, settings):
        part, detail = f"Channel {state.name}", f"{state.status}. {state.detail}"
        if state.status == "failing":
            found[state.name] = Finding("fault", part, f"{detail} Then send a test from Settings.")
        else:
            found[state.name] = Finding("ok" if state.status == "working" else "note", part, detail)
    if settings.ntfy_url:
        try:
            async with open_ntfy(settings.ntfy_url, settings, db) as ntfy:
                await ntfy.check()
        except SendError as error:
            found["ntfy"] = Finding("fault", "Channel ntfy", str(error))
    return list(found.values())


async def _embeddings(settings: Settings, db: Pool) -> Finding:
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


async def _reranker(settings: Settings) -> Finding:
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


def _hearing(settings: Settings) -> Finding:
    engines = [
        LocalEngine(each.name, settings, idle_seconds=0)
        if each.provider == "local"
        else HostedEngine(each, settings)
        for each in settings.hearing
    ]
    return _speech("Hearing", engines)


def _speaking(settings: Settings) -> Finding:
    voices = [
        LocalVoice(each.name, settings, idle_seconds=0)
        if each.provider == "local"
        else HostedVoice(each, settings)
        for each in settings.speaking
    ]
    return _speech("Speaking", voices)


def _speech(
    name: str, engines: Sequence[LocalEngine | HostedEngine | LocalVoice | HostedVoice]
) -> Finding:
    """Nothing is downloaded or sent, since not every owner speaks to Iriis."""
    states = {}
    for engine in engines:
        if isinstance(engine, HostedEngine | HostedVoice):
            states[engine.label] = "not tried"
            continue
        try:
            engine.check_source()
        except IriisError as error:
            return Finding("fault", name, str(error))
        states[engine.label] = "installed" if engine.files.present else "installed on first use"
    detail = ", then ".join(f"{label} ({state})" for label, state in states.items())
    return Finding("ok" if "installed" in states.values() else "note", name, detail)


async def check_telegram(settings: Settings, db: Pool) -> Finding:
    from iriis.channels.telegram.bot import open_bot

    try:
        async with open_bot(settings) as bot:
            me = await bot.me()
    except IriisError as error:
        return Finding("fault", "Telegram", str(error))
    state = await telegram.state(db)
    if state.polling and state.problem:
        return Finding("fault", "Telegram", state.problem)
    if state.chat is None or state.bot != me.id:
        return Finding("note", "Telegram", f"@{me.username} is not paired; `iriis telegram pair`")
    return Finding("ok", "Telegram", f"@{me.username} is paired to {state.owner}")


async def _local_model(settings: Settings, db: Pool, *, running: bool) -> Finding:
    for model in await models.health(db, ["local"]):
        if model.error:
            return Finding("fault", f"Model {model.model}", model.error)
        if running:
            return Finding("ok", f"Model {model.model}", "answered its last request")
    if settings.ollama_url or installed(OLLAMA, settings):
        return Finding("note", "Local model", "not tried; `iriis chat hi` tries it")
    return Finding("note", "Local model", "not installed yet; `iriis up` downloads it")
