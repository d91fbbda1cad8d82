"""Starts the `iriis` command as a process of its own, but from one that has done the importing.

That is most of a start, and the tests of crashes start Iriis many times.
"""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path
from subprocess import CompletedProcess

import psutil

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.preloaded"])


class Forked(psutil.Process):
    """Stands in for a `psutil.Popen`. `streams` are the files for its input, output and errors."""

    def __init__(self, arguments, environment, folder, streams):
        self._child = _CONTEXT.Process(target=_run, args=(arguments, environment, folder, streams))
        self._child.start()
        super().__init__(self._child.pid)

    @property
    def returncode(self):
        return self._child.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._child.join(timeout)
        if self.returncode is None:
            raise psutil.TimeoutExpired(timeout, self.pid)
        return self.returncode


def run_forked(arguments, environment, folder, typed):
    """Stands in for `subprocess.run`."""
    with tempfile.TemporaryDirectory() as scratch:
        given, *written = streams = [Path(scratch, name) for name in ("in", "out", "err")]
        given.write_bytes(typed)
        status = Forked(arguments, environment, folder, streams).wait()
        return CompletedProcess(arguments, status, *(each.read_bytes() for each in written))


def _run(arguments, environment, folder, streams):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    for number, path in enumerate(streams):
        with Path(path).open("ab" if number else "rb") as stream:
            os.dup2(stream.fileno(), number)
    sys.argv, sys.stdin = ["iriis", *map(str, arguments)], open(0)  # noqa: SIM115

    from iriis.cli import main

    main()
