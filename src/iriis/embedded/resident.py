"""A model in a process of its own, which starts on demand and gives back its memory when idle.

`Resident` is the parent's side. The module that it runs calls `resident_child.serve`.
"""

import asyncio
import itertools
import json
import os
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress

from iriis.core.errors import UnavailableError, describe
from iriis.embedded.resident_child import SIZES, Packet, frame


class ResidentError(UnavailableError):
    """The text is only the cause, as in "its process ended". The caller knows the remedy."""


class Resident:
    """Requests are answered in order. After a crash, the next one starts a new process.

    A process that owes an answer and is silent for `answer_seconds` is ended.
    """

    def __init__(
        self, module: str, *arguments: str, idle_seconds: float, answer_seconds: float
    ) -> None:
        self._command = (sys.executable, "-P", "-m", module, *arguments)
        self._patience = (idle_seconds, answer_seconds)
        self._run: _Run | None = None
        self._starting = asyncio.Lock()

    @property
    def running(self) -> bool:
        return self._run is not None and not self._run.ended

    async def start(self) -> None:
        """Lets the model load while the caller does something else, and puts off the idle stop."""
        await self._started()

    async def stop(self) -> None:
        async with self._starting:
            await self._stop()

    @contextmanager
    def suspended(self, at_most: float) -> Iterator[None]:
        """Takes the process off the cores. Only Linux can end a stopped child with its parent."""
        if not (run := self._run) or sys.platform != "linux":
            yield
            return
        run.signal(signal.SIGSTOP)
        timer = asyncio.get_running_loop().call_later(at_most, run.signal, signal.SIGCONT)
        try:
            yield
        finally:
            timer.cancel()
            run.signal(signal.SIGCONT)

    async def ask(self, request: Packet) -> list[Packet]:
        return [answer async for answer in self.stream(request)]

    async def stream(self, request: Packet) -> AsyncGenerator[Packet, None]:
        """Closing or cancelling this stops the work at its next answer. The model stays loaded."""
        run = await self._started()
        number, answers = run.send(request)
        try:
            while answer := await answers.get():
                if isinstance(answer, str):
                    raise ResidentError(answer)
                yield answer
        finally:
            run.cancel(number)

    async def _started(self) -> "_Run":
        async with self._starting:
            if self._run is None or self._run.ended:
                await self._stop()
                self._run = _Run(await self._spawn(), *self._patience)
            self._run.touch()
            return self._run

    async def _spawn(self) -> Process:
        try:
            return await asyncio.create_subprocess_exec(
                *self._command,
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,  # A traceback might quote the owner.
                env=os.environ | {"ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,
            )
        except OSError as error:
            raise ResidentError(f"it could not be started: {describe(error)}") from None

    async def _stop(self) -> None:
        if self._run:
            self._run.end("it was stopped")
            await asyncio.wait([self._run.reading])


# An answer, then None for the end, or the reason for a failure.
_Answers = asyncio.Queue[Packet | str | None]


class _Run:
    """The life of one process."""

    def __init__(self, child: Process, idle_seconds: float, answer_seconds: float) -> None:
        self.ended = False
        self._child = child
        self._idle_seconds, self._answer_seconds = idle_seconds, answer_seconds
        self._numbers = itertools.count(1)
        # A cancelled request stays here until the child is done with it.
        self._open: dict[int, _Answers] = {}
        self._timer: asyncio.TimerHandle | None = None
        self.reading = asyncio.create_task(self._read())

    def send(self, request: Packet) -> tuple[int, _Answers]:
        number, answers = next(self._numbers), _Answers()
        self._write(frame("ask", number, request))
        self._open[number] = answers
        if len(self._open) == 1:
            self._wind()
        return number, answers

    def cancel(self, number: int) -> None:
        if number in self._open:
            self._write(frame("cancel", number, Packet()))

    def touch(self) -> None:
        if not self._open:
            self._wind()

    def signal(self, number: int) -> None:
        if not self.ended and self._child.returncode is None:
            with suppress(ProcessLookupError):
                # `Process.kill` reaps a child that has just died, behind the event loop's back.
                os.kill(self._child.pid, number)

    def end(self, reason: str) -> None:
        self.signal(signal.SIGKILL)
        self.ended = True
        if self._timer:
            self._timer.cancel()
        while self._open:
            self._open.popitem()[1].put_nowait(reason)

    def _write(self, data: bytes) -> None:
        assert self._child.stdin
        if not self._child.stdin.is_closing():  # Else `_read` is about to find it dead.
            self._child.stdin.write(data)

    def _wind(self) -> None:
        if self._timer:
            self._timer.cancel()
        seconds = self._answer_seconds if self._open else self._idle_seconds
        reason = f"it gave no answer in {seconds:g} seconds"
        self._timer = asyncio.get_running_loop().call_later(seconds, self.end, reason)

    async def _read(self) -> None:
        assert self._child.stdout
        read = self._child.stdout.readexactly
        try:
            with suppress(asyncio.IncompleteReadError, OSError, ValueError):
                while True:
                    head, size = SIZES.unpack(await read(SIZES.size))
                    kind, number, value = json.loads(await read(head))
                    self._take(kind, number, Packet(value, await read(size)))
        finally:
            self.end("its process ended")
            await self._child.wait()

    def _take(self, kind: str, number: int, packet: Packet) -> None:
        if self.ended:
            return
        if kind == "broken":
            self.end(packet.value)
            return
        if kind == "answer":
            self._open[number].put_nowait(packet)
        else:
            self._open.pop(number).put_nowait(packet.value)
        self._wind()
