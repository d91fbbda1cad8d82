"""Iriis in parts, each a process that can be killed or stalled on its own."""

import asyncio
import json
import socket
import subprocess
import sys
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil

from iriis.core.settings import Settings
from iriis.embedded.ports import claim_port
from iriis.embedded.postgres import postgres
from iriis.embedded.temporal import temporal
from tests.harness import Processes, environment_for, eventually, is_alive

PARTS = ("worker", "temporal", "postgres", "mail", "model")

_BRISK = {
    "IRIIS_RING_SECONDS": "2",
    "IRIIS_RING_AGAIN_SECONDS": "2",
    "IRIIS_ROUND_PAUSE_SECONDS": "2",
    "IRIIS_LEARNING": "on",
}


@asynccontextmanager
async def running(folder):
    home = folder / "home"
    settings = Settings(home=home)
    async with AsyncExitStack() as exits:
        # Postgres and Temporal come back as they do under `iriis up`, by its supervisor.
        database = await exits.enter_async_context(postgres(settings))
        workflows = await exits.enter_async_context(temporal(settings))
        ports = {name: exits.enter_context(claim_port(folder / name)) for name in ("mail", "model")}
        mail = {"url": f"http://127.0.0.1:{ports['mail']}/mcp", "tools": {"save_file": "auto"}}
        (home / "mcp_servers.yaml").write_text(json.dumps({"servers": {"mail": mail}}))
        model = SimpleNamespace(url=f"http://127.0.0.1:{ports['model']}/v1")
        servers = {"DATABASE_URL": database, "TEMPORAL_ADDRESS": workflows.address}
        processes = Processes(environment_for(home, model) | servers | _BRISK)
        stack = Stack(await exits.enter_async_context(processes), ports, folder / "effects")
        exits.callback(stack.end_peers)
        await asyncio.gather(stack.start("mail"), stack.start("model"))
        await stack.start("worker")
        stack.started["api"] = await processes.up("api")
        yield stack


class Stack:
    def __init__(self, processes, ports, record):
        self.processes, self.client = processes, processes.client
        self.started = {}
        self._ports, self._record = ports, record

    def effects(self):
        """When the MCP server acted on each target, by its own record."""
        found = defaultdict(list)
        for line in self._record.read_text().splitlines():
            target, at = line.split()
            found[target].append(float(at))
        return found

    async def start(self, part):
        if part == "worker":
            starts = self._worker_starts()
            self.started[part] = self.processes.spawn(part)
            await eventually(lambda: self._worker_starts() > starts, 150)
            return
        port, more = self._ports[part], [self._record] if part == "mail" else []
        self.started[part] = psutil.Popen(
            [sys.executable, "-m", "tests.soak.peers", part, str(port), *more],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
        )
        await eventually(lambda: _listens(port), 150)

    async def kill(self, part):
        """Returns once it is back."""
        family = self._family(part)
        _signal(family, "kill")
        await eventually(lambda: not any(map(is_alive, family)))
        if part in self.started:
            self.started[part].communicate()
            await self.start(part)
        await eventually(self.client.is_ready, 150)

    async def stall(self, part, seconds):
        family = self._family(part)
        try:
            _signal(family, "suspend")
            await asyncio.sleep(seconds)
        finally:
            _signal(family, "resume")

    def end_peers(self):
        for part in self._ports.keys() & self.started.keys():
            self.started[part].kill()
            self.started[part].communicate()

    def _family(self, part):
        if not (process := self.started.get(part)):
            noted = int((self.processes.home / f"{part}.pid").read_text().split()[0])
            [process] = [child for child in psutil.Process().children() if child.pid == noted]
        return [process, *process.children(recursive=True)]

    def _worker_starts(self):
        return self.processes.output.count("The worker is running.")


def _signal(family, how):
    for member in family:
        with suppress(psutil.NoSuchProcess):
            getattr(member, how)()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
