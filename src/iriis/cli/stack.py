"""Starts the parts of Iriis in order, and stops them in reverse."""

import asyncio
import gc
import shutil
import signal
import socket
import sys
from contextlib import AsyncExitStack, suppress

import uvloop

from iriis.cli.terminal import log_to_terminal, out, progress_bars
from iriis.core.errors import SettingsError
from iriis.core.imports import import_alone
from iriis.core.progress import Report
from iriis.core.running import Running, address_of, announce, find_servers
from iriis.core.settings import Settings
from iriis.core.tls import server_context
from iriis.embedded.home import check_whole, hold_home
from iriis.embedded.postgres import postgres
from iriis.embedded.temporal import temporal
from iriis.tools.config import load_servers


def run_stack(settings: Settings, *, embedded: bool, api: bool, worker: bool) -> None:
    log_to_terminal()
    # Report a mistake before anything is downloaded.
    if worker:
        load_servers(settings.home)
    if api:
        server_context(settings)

    async def run() -> None:
        _cancel_on_signals()
        async with AsyncExitStack() as stack:
            if embedded:
                stack.enter_context(hold_home(settings))
            check_whole(settings)
            await _start(stack, settings, embedded=embedded, api=api, worker=worker)
            await asyncio.Event().wait()

    with suppress(asyncio.CancelledError):
        uvloop.run(run())


async def _start(
    stack: AsyncExitStack, settings: Settings, *, embedded: bool, api: bool, worker: bool
) -> None:
    enter = stack.enter_async_context
    report = stack.enter_context(progress_bars())
    port = stack.enter_context(_reserve_port(settings)) if api else None
    # Importing takes as long as starting the servers does, so the two go side by side.
    importing = asyncio.create_task(asyncio.to_thread(_import_the_rest, worker))
    running = await start_servers(stack, settings, report) if embedded else find_servers(settings)
    await importing

    from iriis.api.app import serve_api
    from iriis.api.backend import open_backend
    from iriis.api.sign_in import new_sign_in_link

    backend = await enter(
        open_backend(settings, running.database_url, running.temporal_address, running.temporal_ui)
    )
    if worker:
        from iriis.worker import run_worker

        await enter(run_worker(backend, report))
    if port:
        if embedded:
            stack.enter_context(announce(settings, running))
        await enter(serve_api(backend, port))
        link = await new_sign_in_link(backend)
        _welcome(running, link.url or running.address + link.path)
    else:
        out.print("The worker is running.")
    gc.freeze()  # What exists by now lives for good; scanning it would only pause turns.
    # At the usual 700, a step's prompt outlives a collection or two, and so brings on full ones.
    gc.set_threshold(20_000)
    gc.enable()


def _import_the_rest(worker: bool) -> None:
    gc.disable()  # Imports make no garbage, and collecting during them is a third of their time.
    import_alone("iriis.api.app")
    if worker:
        import_alone("iriis.worker")


async def start_servers(stack: AsyncExitStack, settings: Settings, report: Report) -> Running:
    """Embedded Postgres and Temporal, except where the settings name others."""

    async def database() -> str:
        return settings.database_url or await stack.enter_async_context(postgres(settings, report))

    async def workflows() -> tuple[str, str | None]:
        if settings.temporal_address:
            return settings.temporal_address, settings.temporal_ui_url
        server = await stack.enter_async_context(temporal(settings, report))
        return server.address, server.ui

    async with asyncio.TaskGroup() as group:
        url, started = group.create_task(database()), group.create_task(workflows())
    temporal_address, temporal_ui = started.result()
    return Running(
        address=address_of(settings),
        database_url=url.result(),
        temporal_address=temporal_address,
        temporal_ui=temporal_ui,
        certificate=settings.certificate,
    )


def _reserve_port(settings: Settings) -> socket.socket:
    """Bound at once, to fail early, but not listening until there is something to answer."""
    port = socket.socket(socket.AF_INET6 if ":" in settings.host else socket.AF_INET)
    port.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        port.bind((settings.host, settings.port))
    except OSError as error:
        port.close()
        raise SettingsError(
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}. "
            "Set IRIIS_PORT to a free port, or IRIIS_HOST to an address of this machine."
        ) from None
    return port


def _cancel_on_signals() -> None:
    task, loop = asyncio.current_task(), asyncio.get_running_loop()
    assert task

    def stop() -> None:
        if not task.cancelling():  # A second signal must not cut the orderly stop short.
            task.cancel()

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop)


def _welcome(running: Running, sign_in_link: str) -> None:
    command = "iriis" if shutil.which("iriis") else shutil.which(sys.argv[0]) or "iriis"
    out.print("Iriis is running.", style="bold")
    out.print(f"  Address      {running.address}")
    out.print(f"  Sign in      {sign_in_link}")
    out.print(f"  Temporal UI  {running.temporal_ui or f'that of {running.temporal_address}'}")
    out.print(f"  Chat         {command} chat")
