"""Runs work on a file in a process of its own, with a cap on its time and memory.

A job is a generator function. Its arguments and what it yields are JSON values.
"""

import asyncio
import json
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass

import psutil
from pydantic import JsonValue

from iriis.core.errors import FileError
from iriis.core.tasks import alongside

_LONGEST_LINE = 1 << 27
_PASSED_ON = ("PATH", "PYTHONPATH", "HOME", "TMPDIR", "LANG", "LC_", "XDG_", "FONTCONFIG_")


@dataclass(frozen=True)
class Caps:
    """`stall_seconds` is the longest that a job may go without yielding."""

    seconds: float = 600
    stall_seconds: float = 60
    megabytes: int = 1500


class CapError(FileError):
    """The job was stopped at a cap. What it had yielded until then is sound."""


async def in_child(job: str, *arguments: JsonValue, caps: Caps) -> AsyncGenerator[JsonValue, None]:
    """What `job`, given as `module:function`, yields. Closing this ends the process."""
    inherited = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "iriis.files.child_main", job, str(caps.megabytes)),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,  # A traceback might quote the file.
        env=inherited | {"ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1"},
        limit=_LONGEST_LINE,
        start_new_session=True,
    )
    assert child.stdin
    assert child.stdout
    clock = asyncio.get_running_loop().time
    deadline = clock() + caps.seconds
    too_large = CapError(f"It needs more than {caps.megabytes:,} MB of memory.")
    try:
        child.stdin.write(json.dumps(arguments).encode() + b"\n")
        async with alongside(_kill_when_over(child, caps.megabytes)) as watch:
            while True:
                limit = min(deadline, clock() + caps.stall_seconds)
                try:
                    async with asyncio.timeout_at(limit):
                        line = await child.stdout.readline()
                except TimeoutError:
                    seconds = caps.seconds if limit == deadline else caps.stall_seconds
                    raise CapError(f"It takes more than {seconds:g} seconds.") from None
                if not line.endswith(b"\n"):
                    over = watch.done() and watch.result()
                    raise too_large if over else FileError("It is damaged: it crashed its parser.")
                match json.loads(line):
                    case ["value", value]:
                        yield value
                    case ["error", str(problem)]:
                        raise FileError(problem)
                    case ["memory"]:
                        raise too_large
                    case _:
                        return
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()


async def _kill_when_over(child: Process, megabytes: int) -> bool:
    """False if it ended by itself."""
    with suppress(psutil.Error, ProcessLookupError):
        process = psutil.Process(child.pid)
        while process.memory_info().rss <= megabytes * 10**6:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        child.kill()
        return True
    return False
