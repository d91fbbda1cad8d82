"""Runs Iriis, in this process or as the real command, and talks to it as a client does."""

import asyncio
import inspect
import os
import random
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import httpx2
import psutil

from iriis.api.app import serve_api
from iriis.api.backend import open_backend
from iriis.core.settings import load_settings
from iriis.core.tls import trusting_only
from iriis.worker import run_worker
from tests.forked import Forked, run_forked

KEY = "key-for-tests"

_USUAL_TRUST = ssl.create_default_context()  # Slow to make.


# Below the ports that the system hands out and those of the embedded servers, and apart for each
# test process, so that nothing takes one before it is used.
_FIRST_PORT = 10_000 + 500 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw19")[2:])
_PORTS = cycle(random.sample(range(_FIRST_PORT, _FIRST_PORT + 500), 500))


def free_port():
    for port in islice(_PORTS, 500):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError(f"Every port from {_FIRST_PORT} to {_FIRST_PORT + 499} is taken.")


def environment_for(home, model):
    """Of the machine's variables, only those needed to find programs and reach package caches."""
    kept = ("PATH", "HOME", "XDG_", "SSL_", "HF_", "IRIIS_CACHE", "TMPDIR", "LANG")
    return {name: value for name, value in os.environ.items() if name.startswith(kept)} | {
        "IRIIS_HOME": str(home),
        "IRIIS_PORT": str(free_port()),
        "IRIIS_KEYS": KEY,
        "IRIIS_MODELS": "openai:stand-in",
        "OPENAI_BASE_URL": model.url,
        # Its model calls would take scripted replies. tests/memory turns it on.
        "IRIIS_LEARNING": "off",
        "IRIIS_DETECTOR": "off",
    }


async def eventually(check, seconds=30):
    """Poll `check`, a function or a threading.Event, until it gives something true."""
    check = check.is_set if isinstance(check, threading.Event) else check
    pause = 0.01
    async with asyncio.timeout(seconds):
        while True:
            result = check()
            if result := await result if inspect.isawaitable(result) else result:
                return result
            await asyncio.sleep(pause)
            pause = min(pause * 1.2, 0.1)  # A long wait should leave the cores to others.


@dataclass
class Event:
    id: int
    name: str
    data: dict


class Stream:
    """A turn's events, gathered in the background. Await it for the end."""

    def __init__(self, http, method, path, **request):
        self.events = []
        self.broke = False
        self._task = asyncio.create_task(self._read(http, method, path, request))

    async def _read(self, http, method, path, request):
        try:
            async with http.stream(method, path, **request) as response:
                assert response.status_code == 200, await response.aread()
                async for event in httpx2.EventSource(response):
                    self.events.append(Event(int(event.id), event.event, event.json()))
        except httpx2.TransportError:
            self.broke = True
        return self

    def __await__(self):
        return self._task.__await__()

    async def leave(self):
        self._task.cancel()
        await asyncio.wait([self._task])

    async def wait_for(self, name, count=1):
        """The data of the `count`th event with this name."""
        await eventually(lambda: len(self.named(name)) >= count or self._task.done())
        if self._task.done():
            self._task.result()
        assert len(self.named(name)) >= count, self.events
        return self.named(name)[count - 1]

    def named(self, name):
        return [event.data for event in self.events if event.name == name]

    @property
    def turn(self):
        return self.events[0].data["turn"]

    @property
    def text(self):
        return "".join(each["text"] for each in self.named("sentence"))

    @property
    def done(self):
        assert self.events[-1].name == "done", self.events
        return self.events[-1].data

    @property
    def receipts(self):
        return [(each["tool"], each["status"]) for each in self.done["receipts"]]


class Client:
    def __init__(self, port, certificate=None):
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{port}"
        self.http = httpx2.AsyncClient(
            base_url=self.url,
            headers={"Authorization": f"Bearer {KEY}"},
            timeout=120,
            verify=trusting_only(Path(certificate)) if certificate else _USUAL_TRUST,
        )

    def chat(self, text, **fields):
        return Stream(self.http, "POST", "/api/chat", json={"text": text} | fields)

    def follow(self, turn, after=None):
        headers = {"Last-Event-ID": str(after)} if after else {}
        return Stream(self.http, "GET", f"/api/turns/{turn}/events", headers=headers)

    async def get(self, path, **query):
        return (await self.http.get(path, params=query)).raise_for_status().json()

    async def post(self, path, **body):
        return (await self.http.post(path, json=body)).raise_for_status().json()

    async def items(self, path, **query):
        return (await self.get(path, **query))["items"]

    async def messages(self, conversation="main"):
        """(role, text), oldest first."""
        found = await self.items(f"/api/conversations/{conversation}/messages", limit=1000)
        return [(each["role"], each["text"]) for each in reversed(found)]

    async def is_ready(self):
        with suppress(httpx2.TransportError):
            return (await self.http.get("/healthz")).status_code == 200


@asynccontextmanager
async def in_process(environment, database_url, temporal_address, *, wait=True):
    settings = load_settings(environment)
    with socket.create_server(("127.0.0.1", 0)) as port:
        client = Client(port.getsockname()[1])
        async with (
            open_backend(settings, database_url, temporal_address) as client.backend,
            run_worker(client.backend),
            serve_api(client.backend, port),
            client.http,
        ):
            if wait:
                await eventually(client.is_ready)
            yield client


class Processes:
    """The `iriis` commands of one home. `forked` spares them their imports."""

    def __init__(self, environment, command=(sys.executable, "-m", "iriis"), *, forked=False):
        self._plain = list(command) if forked else None
        self.environment = environment
        self.home = Path(environment["IRIIS_HOME"])
        self.client = Client(environment["IRIIS_PORT"], environment.get("IRIIS_TLS_CERT"))
        self.command = list(command)
        self._log = self.home.with_suffix(".log")
        self._started = []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *error):
        self.kill_all()
        await self.client.http.aclose()

    @property
    def output(self):
        return self._log.read_text() if self._log.exists() else ""

    @property
    def _forks(self):
        return self.command == self._plain and "PYTHONPATH" not in self.environment

    def spawn(self, command):
        if self._forks:
            streams = (os.devnull, self._log, self._log)
            self._started.append(Forked([command], self.environment, self.home.parent, streams))
            return self._started[-1]
        with self._log.open("a") as log:
            process = psutil.Popen(
                [*self.command, command],
                env=self.environment,
                cwd=self.home.parent,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self._started.append(process)
        return process

    async def up(self, command="up", seconds=150):
        process = self.spawn(command)

        async def ready():
            assert process.poll() is None, self.output
            return await self.client.is_ready()

        await eventually(ready, seconds)
        return process

    async def run(self, *arguments, typed=b""):
        """Runs a command to its end."""
        if self._forks:
            run = partial(run_forked, arguments, self.environment, self.home.parent, typed)
        else:
            options = {"env": self.environment, "cwd": self.home.parent, "capture_output": True}
            run = partial(subprocess.run, [*self.command, *arguments], input=typed, **options)
        done = await asyncio.to_thread(run)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done

    def kill_all(self):
        """kill -9 of everything that we started, and of everything that it started."""
        for process in self._started:
            if process.poll() is None:
                kill_tree(process)


def kill_tree(process):
    family = [process, *process.children(recursive=True)]
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
