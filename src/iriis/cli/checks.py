"""What `iriis doctor` checks."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack

from iriis.channels.channel import SendError
from iriis.channels.ntfy import open_ntfy
from iriis.channels.states import channel_states
from iriis.cli.client import Api
from iriis.cli.finding import Finding
from iriis.cli.model_checks import (
    check_detector,
    check_embeddings,
    check_hearing,
    check_models,
    check_paddle,
    check_reranker,
    check_speaking,
)
from iriis.cli.stack import start_servers
from iriis.cli.terminal import counted
from iriis.core.errors import ConflictError, IriisError, describe
from iriis.core.progress import Report
from iriis.core.running import Running, find_running
from iriis.core.settings import Settings, load_settings
from iriis.core.tls import server_context
from iriis.core.workflows import Workflows, connect
from iriis.embedded.home import hold_home
from iriis.experts.library import Library
from iriis.store import errors, owner, telegram, tool_servers, workers
from iriis.store.database import Pool, open_to_inspect
from iriis.tools.config import load_servers
from iriis.workspace import sandbox

_LOW_DISK = 1_000_000_000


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
        db = await stack.enter_async_context(open_to_inspect(servers.database_url))
    except IriisError as error:
        yield Finding("fault", "Postgres", str(error))
        return
    yield Finding("ok", "Postgres", "answers, and its tables are up to date")
    zone = await owner.timezone(db, settings)
    yield Finding("ok", "Time zone", str(zone))
    yield await _temporal(settings, servers, db)
    service = await asyncio.to_thread(_service, settings)
    yield service
    for finding in await check_models(settings, db, running=service.level == "ok"):
        yield finding
    if service.level == "ok":
        for state in await tool_servers.states(db):
            yield Finding(
                "ok" if state.status == "ready" else "fault" if state.status == "down" else "note",
                f"Tool server {state.name}",
                state.detail or counted(len(state.tools), "tool"),
            )
    yield await check_embeddings(settings, db)
    yield await check_reranker(settings)
    yield check_hearing(settings)
    yield check_speaking(settings)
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
