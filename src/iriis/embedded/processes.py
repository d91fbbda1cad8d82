"""Child processes that cannot outlive us, and the removal of those that did anyway."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import psutil

# The program starts only once it is guarded and on record, so no crash leaves an unknown child.
_GATE = 'read _ && exec "$@"'

# The guard's input closes when we die, however that happens. A shell costs about a megabyte
# and, unlike Linux's parent-death signal, also works on macOS and across a change of user.
# Until then, each line lists the process groups that the program's descendants have moved to.
_GUARD = """
while read -r line; do strays=$line; done
kill -s INT "$1"
n=0
while [ $n -lt 30 ] && kill -0 "$1"; do sleep 0.1; n=$((n + 1)); done
for group in "$1" $strays; do kill -s KILL -- "-$group"; done
"""


@dataclass(frozen=True)
class Command:
    """`program` runs in `folder` with `environment` and none of our own variables."""

    program: Path
    arguments: Sequence[str]
    folder: Path
    environment: Mapping[str, str] = field(default_factory=dict)
    wrapper: Sequence[str] = ()
    user: tuple[int, int] | None = None
    descriptors: Sequence[int] = ()


class Child:
    """In a session of its own, where a terminal's Ctrl-C does not reach.

    Without a `log`, the caller talks to it through `pipes`, and closes them.
    """

    def __init__(
        self, command: Command, *, log: Path | None = None, record: Path | None = None
    ) -> None:
        self._record = record
        self._descendants: set[psutil.Process] = set()
        uid, gid = command.user or (None, None)
        line = [*command.wrapper, str(command.program), *command.arguments]
        gate = f"{_GATE} </dev/null" if log else _GATE
        with log.open("ab") if log else nullcontext(subprocess.PIPE) as output:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", gate, "sh", *line],
                cwd=command.folder,
                env={"PATH": os.defpath, **command.environment},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                pass_fds=command.descriptors,
                user=uid,
                group=gid,
                extra_groups=[] if command.user else None,
                start_new_session=True,
                bufsize=0,
            )
        assert self._process.stdin
        with self._process.stdin if log else nullcontext(self._process.stdin) as stdin:
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, "iriis-guard", str(self._process.pid)],
                cwd="/",
                env={"PATH": os.environ.get("PATH", os.defpath)},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                bufsize=0,
            )
            if record:
                record.write_text(_identity(self._process.pid, record))
            stdin.write(b"\n")

    @property
    def pipes(self) -> tuple[IO[bytes], IO[bytes], IO[bytes]]:
        """Its input, output and error output."""
        assert self._process.stdin and self._process.stdout and self._process.stderr
        return self._process.stdin, self._process.stdout, self._process.stderr

    def note_descendants(self) -> None:
        """Have them ended with it even if they leave its group, as a browser does."""
        known = set(filter(_alive, self._descendants))
        with suppress(psutil.Error):
            if self.status is None:
                known.update(psutil.Process(self._process.pid).children(recursive=True))
        self._descendants = known
        groups = set()
        for process in known:
            with suppress(OSError):
                groups.add(os.getpgid(process.pid))
        assert self._guard.stdin
        with suppress(OSError, ValueError):
            self._guard.stdin.write(f"{' '.join(map(str, groups))}\n".encode())

    @property
    def status(self) -> int | None:
        """None while it runs."""
        return self._process.poll()

    async def wait(self) -> int:
        while (status := self.status) is None:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        return status

    async def stop(self, grace: float) -> None:
        try:
            self._process.send_signal(signal.SIGINT)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.wait(), grace)
        finally:
            if self._guard.returncode is None:
                # The group also holds the program's helpers, such as Ollama's model runner.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
                for process in self._descendants:
                    with suppress(psutil.Error):
                        process.kill()
                self._guard.kill()
                self._guard.communicate()
        await self.wait()
        with suppress(TimeoutError):
            async with asyncio.timeout(2):
                while any(map(_alive, self._descendants)):  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
        if self._record:
            self._record.unlink(missing_ok=True)


def end_orphans(command: Command, record: Path) -> None:
    """Kills what an earlier run left behind, and waits for it. Hold the server's lock first."""
    orphans = []
    with suppress(OSError, ValueError, psutil.Error):
        noted = record.read_text()
        process = psutil.Process(int(noted.partition(" ")[0]))
        if noted == _identity(process.pid, record):
            orphans.append(process)
    # A server's own children are not on record, and Postgres's even leave its process group.
    # They are known by running our copy of the program inside its private folder.
    ours = {"exe": str(command.program.resolve()), "cwd": str(command.folder.resolve())}
    orphans += [each for each in psutil.process_iter() if _matches(each, ours)]
    for process in orphans:
        with suppress(psutil.Error):
            process.kill()  # psutil checks that the pid has not been reused since.
    deadline = time.monotonic() + 10
    while any(map(_alive, orphans)) and time.monotonic() < deadline:
        time.sleep(0.02)


def _matches(process: psutil.Process, facts: dict[str, str]) -> bool:
    try:
        return process.cwd() == facts["cwd"] and process.exe() == facts["exe"]
    except psutil.Error:
        return False


def _alive(process: psutil.Process) -> bool:
    try:
        # A zombie's ports and files stay open until its last thread has gone.
        zombie = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return process.is_running() and not zombie
    except psutil.Error:
        return False


def _identity(pid: int, record: Path) -> str:
    """Names one process for good. The inode keeps a copied home off the original's servers."""
    if sys.platform == "linux":
        # Ticks since boot: the time of day that psutil derives moves when the clock is set.
        ticks = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19].decode()
        started = f"{ticks} {Path('/proc/sys/kernel/random/boot_id').read_text().strip()}"
    else:
        started = str(psutil.Process(pid).create_time())
    return f"{pid} {started} {record.parent.stat().st_ino}"
