"""Puts the agent together, and runs it until it is stopped or refused."""

import asyncio
import os
import signal
from collections.abc import Callable
from pathlib import Path

from iriis.core.desktop import SHELL
from iriis.core.secrets import hold_secret
from iriis.core.shipped import shipped
from iriis.core.tasks import unless
from iriis.desktop import files, shell
from iriis.desktop.folders import Folders
from iriis.desktop.home import Home, Options
from iriis.desktop.link import Link
from iriis.desktop.servers import Servers
from iriis.tools.config import FILE_NAME


async def run_agent(home: Home, options: Options, key: str, show: Callable[[str], None]) -> None:
    hold_secret(key)
    # An Iriis may live on this computer too.
    others = {"~/.iriis", os.environ.get("IRIIS_HOME") or "~/.iriis"}
    homes = [home.path, *(Path(each).expanduser() for each in others)]
    folders = Folders(options.folders, [*homes, shipped(FILE_NAME)])
    environment = shell.environment_without(key)
    own = {SHELL: shell.build(environment, next(iter(folders.allowed), Path.home()), homes)}
    if folders.allowed:
        own["files"] = files.build(folders)
    else:
        show("No folder is allowed, so there are no file tools. Add one with `--folder`.")
    servers, stop = Servers(home.path, own, environment), asyncio.Event()
    link = Link(options, key, servers, folders, show)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with servers.running():
        await unless(stop.wait(), link.run())
