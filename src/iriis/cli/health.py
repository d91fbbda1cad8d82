"""`iriis health`."""

import asyncio
import socket
from typing import Annotated

import typer

from iriis.cli.client import Api
from iriis.cli.terminal import out
from iriis.core.errors import UnavailableError
from iriis.core.running import find_servers
from iriis.core.settings import Settings, load_settings


def health(
    worker: Annotated[
        bool, typer.Option("--worker", help="Ask about a worker on this host, not the API.")
    ] = False,
) -> None:
    """Exit with 0 if a turn could run now, and else say why not. For monitors and containers."""
    settings = load_settings()
    if worker:
        asyncio.run(check_worker(settings))
    else:
        Api(settings).call("GET", "/healthz")
    out.print("Ready.")


async def check_worker(settings: Settings) -> None:
    """Its row is fresh only while its event loop turns and it reaches Postgres."""
    from iriis.core.workflows import Workflows, connect
    from iriis.store import workers
    from iriis.store.database import open_to_inspect

    servers, host = find_servers(settings), socket.gethostname()
    async with open_to_inspect(servers.database_url) as db:
        here = [each for each in await workers.alive(db) if each.host == host]
        installation = await workers.installation(db)
    if not here:
        raise UnavailableError(f"No worker is at work on {host}. Start it again, or read its log.")
    if here[0].obstacle:
        raise UnavailableError(here[0].obstacle)
    client = await connect(servers.temporal_address, settings.temporal_namespace)
    await Workflows(client, installation).check()
