"""A server that runs as our child.

The SDK's own transport keeps the process to itself, so it could be neither guarded nor watched.
"""

import asyncio
import json
import os
import shutil
import sys
from collections import deque
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import types
from mcp.client.stdio import get_default_environment
from mcp.shared.message import SessionMessage

from iriis.core.errors import IriisError, describe
from iriis.core.secrets import redact
from iriis.core.tasks import alongside
from iriis.core.text import clean_json, shorten
from iriis.embedded import logs
from iriis.embedded.processes import Child, Command
from iriis.tools.config import ServerConfig
from iriis.tools.connection import Connection

_LONGEST_MESSAGE = 100_000_000
_GRACE_SECONDS = 0.5
# Beyond the SDK's choice: what a program needs to read text and to reach the network.
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy")
_INHERITED = ("LANG", "LC_ALL", "TZ", "TMPDIR", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", *_PROXIES)
_COMES_WITH = {"npx": "Node.js", "node": "Node.js", "uvx": "uv", "uv": "uv", "docker": "Docker"}

Incoming = MemoryObjectReceiveStream[SessionMessage | Exception]
Outgoing = MemoryObjectSendStream[SessionMessage]


@asynccontextmanager
async def connect_stdio(name: str, config: ServerConfig, home: Path) -> AsyncIterator[Connection]:
    connection, command = Connection(), _command(config, home)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    output = _Output(logs.log_file(home, f"tool-{quote(name, safe='')[:100]}"))
    try:
        async with connection.over(_transport(command, connection, output)):
            yield connection
    except Exception as error:
        raise output.explain(describe(connection.loss or error)) from error


def _command(config: ServerConfig, home: Path) -> Command:
    environment = get_default_environment()
    environment |= {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= {name: _expand(value) for name, value in config.env.items()}
    folder = home / _expand(config.cwd or "")
    if config.cwd and not folder.is_dir():
        raise IriisError(f"Its `cwd`, {folder}, is not a folder. Make it, or correct the path.")
    name = _expand(config.command or "")
    search = environment.get("PATH", os.defpath)
    program = shutil.which(folder / name if "/" in name else name, path=search)
    if not program and name in ("python", "python3"):
        program = sys.executable
    if not program and "/" not in name:
        program = shutil.which(name, path=Path(sys.executable).parent)
    if not program:
        remedy = f"Install {_COMES_WITH.get(name, 'it')}, or give its full path as `command`."
        if " " in name:
            remedy = "Put only the program in `command`, and the rest in `args`."
        raise IriisError(f"There is no program `{name}` that can be run. {remedy}")
    return Command(Path(program).absolute(), list(map(_expand, config.args)), folder, environment)


def _expand(text: str) -> str:
    return str(Path.home()) + text[1:] if text == "~" or text.startswith("~/") else text


class _Output:
    """What a server prints besides its messages."""

    def __init__(self, log: Path) -> None:
        self._log = log
        self._last: deque[str] = deque(maxlen=6)

    def add(self, printed: bytes) -> None:
        text = redact(printed[:100_000].decode(errors="replace"))
        self._last.extend(line for line in text.splitlines() if line.strip())
        with suppress(OSError), self._log.open("a", encoding="utf-8") as log:
            log.write(text)
        logs.trim(self._log)

    async def follow(self, stderr: asyncio.StreamReader) -> None:
        begun = b""
        while chunk := await stderr.read(32_000):
            # Whole lines, so that no secret is split between two writes.
            begun += chunk
            end = len(begun) if len(begun) > 64_000 else begun.rfind(b"\n") + 1
            self.add(begun[:end])
            begun = begun[end:]
            await asyncio.sleep(0.01)  # A flood must not take the event loop.
        self.add(begun)

    def explain(self, cause: str) -> IriisError:
        text = f"{cause} Check its `command`, `args` and `env`; its log is {self._log}."
        if self._last:
            text += " It last printed:\n" + "\n".join(f"  {shorten(x, 300)}" for x in self._last)
        return IriisError(text)


@asynccontextmanager
async def _transport(
    command: Command, connection: Connection, output: _Output
) -> AsyncIterator[tuple[Incoming, Outgoing]]:
    received, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, to_send = anyio.create_memory_object_stream[SessionMessage]()
    async with AsyncExitStack() as stack:
        for stream in (received, incoming, outgoing, to_send):
            stack.enter_context(stream)
        child = Child(command)
        stack.push_async_callback(child.stop, 0)
        stdin, _ = await asyncio.get_running_loop().connect_write_pipe(
            asyncio.Protocol, child.pipes[0]
        )
        stack.callback(stdin.close)
        stdout = await _reader(stack, child.pipes[1], _LONGEST_MESSAGE)
        stderr = await _reader(stack, child.pipes[2], 64_000)
        logging = await stack.enter_async_context(alongside(output.follow(stderr)))

        async def send() -> None:
            async for each in to_send:
                line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
                if not stdin.is_closing():
                    stdin.write(line.encode() + b"\n")

        async def receive() -> None:
            async with alongside(_receive(stdout, received, output)) as reading:
                # Its output stays open after its death if a child of its own holds it.
                ticks = 0
                while child.status is None and not reading.done():
                    if ticks % 20 == 2:
                        await asyncio.to_thread(child.note_descendants)
                    ticks += 1
                    await asyncio.wait([reading], timeout=0.25)
                await asyncio.wait([reading, logging], timeout=0.2)
            ended = "closed its output" if child.status is None else f"exited ({child.status})"
            connection.drop(IriisError(f"Its process {ended}."))
            received.close()

        try:
            async with alongside(send()), alongside(receive()):
                yield incoming, outgoing
        finally:
            # The end of its input asks a server to stop; it alone reaches into a container.
            child.note_descendants()
            stdin.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(child.wait(), _GRACE_SECONDS)
            await child.stop(_GRACE_SECONDS)


async def _reader(stack: AsyncExitStack, pipe: IO[bytes], limit: int) -> asyncio.StreamReader:
    reader = asyncio.StreamReader(limit)
    transport, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), pipe
    )
    stack.callback(transport.close)
    return reader


async def _receive(
    stdout: asyncio.StreamReader,
    received: MemoryObjectSendStream[SessionMessage | Exception],
    output: _Output,
) -> None:
    with suppress(ValueError, OSError, anyio.BrokenResourceError):
        while line := await stdout.readline():
            try:
                # By way of `json`, which accepts the half of an emoji that a server cut in two.
                parsed = clean_json(json.loads(line.decode("utf-8-sig", "replace")))
                message = types.jsonrpc_message_adapter.validate_python(parsed, by_name=False)
            except (ValueError, RecursionError):
                output.add(line)  # Many servers print a banner here.
                await asyncio.sleep(0)
            else:
                await received.send(SessionMessage(message))
