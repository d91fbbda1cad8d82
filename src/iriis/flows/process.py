"""The worker's end of a flow's process."""

import asyncio
import os
import signal
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from json import dumps, loads
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, JsonValue, TypeAdapter

from iriis.core.errors import IriisError
from iriis.core.jobs import LARGEST_VALUE, Job, StepKind, check_value
from iriis.core.messages import JsonObject
from iriis.core.text import clean_json

# No key of Iriis's is among them.
_PASSED_ON = ("PATH", "PYTHONPATH", "HOME", "TMPDIR", "TZ", "LANG", "LC_", "XDG_", "SSL_")
_LONGEST_LINE = 16 * LARGEST_VALUE


class FlowError(IriisError):
    """The flow cannot go on as it stands, so its job parks."""


@dataclass(frozen=True)
class Request:
    """A step of the flow's, a `look` at a source, or how a step's function or the flow ended.

    A flow that ends with `uncaught` was ended by the failure of its last step.
    """

    kind: StepKind | Literal["look", "result", "error", "return", "crash", "uncaught"]
    name: str = ""
    fingerprint: str = ""
    text: str = ""
    # The middle one is what the flow computed.
    brief: tuple[str, str, str] = ("", "", "")
    value: JsonValue = None
    seconds: float | None = None
    at: AwareDatetime | None = None
    tool: str = ""
    arguments: JsonObject = field(default_factory=dict)
    call: str | None = None


_REQUEST = TypeAdapter(Request)


class FlowProcess:
    def __init__(self, child: Process, file: Path) -> None:
        self._child = child
        self._file = file

    def source(self) -> str:
        return self._file.read_text("utf-8", errors="replace")

    def send(self, answer: JsonValue) -> None:
        assert self._child.stdin
        self._child.stdin.write(dumps(answer).encode() + b"\n")

    async def receive(self, seconds: float, where: str, since: float | None = None) -> Request:
        """Within `seconds` from now, or `since`. `where` says what the flow is at."""
        assert self._child.stdout
        try:
            async with asyncio.timeout(seconds - (time.monotonic() - since if since else 0)):
                line = await self._child.stdout.readline()
                if not line.endswith(b"\n"):
                    code = await self._child.wait()
                    how = f"was killed by signal {-code}" if code < 0 else f"exited with {code}"
                    raise FlowError(f"{self._file}: Its process {how} {where}.")
            request = _REQUEST.validate_python(clean_json(loads(line)))
        except TimeoutError:
            raise FlowError(f"{self._file}: It ran for over {seconds:g} s {where}.") from None
        except (ValueError, RecursionError):
            raise FlowError(f"{self._file}: A value {where} is too large or too deep.") from None
        try:
            check_value(request.value or request.arguments, f"A value {where}")
        except IriisError as error:
            raise FlowError(f"{self._file}: {error}") from None
        return request


@asynccontextmanager
async def flow_process(job: Job, file: Path) -> AsyncIterator[FlowProcess]:
    """It ends with the block, and so does whatever it has started."""
    inherited = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-B", "-m", "iriis.flows.child"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,  # What it prints may be the owner's words.
        cwd=file.parent.parent,
        # Every replay must go through a set in the same order.
        env=inherited | {"PYTHONHASHSEED": "0"},
        limit=_LONGEST_LINE,
        start_new_session=True,
    )
    try:
        process = FlowProcess(child, file)
        process.send([str(job.id), str(file), job.input])
        yield process
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        with suppress(TimeoutError):  # A daemon that it forked may hold its pipes open.
            await asyncio.wait_for(child.communicate(), 2)
