"""Starts the `iriis` command as a process of its own, but from one that has done the importing.

That is most of a start, and the tests of crashes start Iriis many times.
"""

import multiprocessing
import os
import sys

import psutil

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["iriis.api.app", "iriis.worker", "iriis.models.openai", "psutil"])


class Forked(psutil.Process):
    """Stands in for a `psutil.Popen`."""

    def __init__(self, arguments, environment, folder, log):
        self._child = _CONTEXT.Process(target=_run, args=(arguments, environment, folder, log))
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


def _run(arguments, environment, folder, log):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    with log.open("a") as output:
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
    sys.argv = ["iriis", *arguments]

    from iriis.cli import main

    main()
