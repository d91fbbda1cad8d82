import subprocess
import sys
from contextlib import contextmanager

import psutil
from mcp import Client

from tests.harness import eventually, kill_tree


class Agent:
    """The real `iriis desktop`, as a process of its own."""

    def __init__(self, folder, programs):
        self.home, self._log = folder / "desktop", folder / "desktop.log"
        self._environment = {"HOME": str(folder), "PATH": f"{programs}:/usr/bin:/bin"}
        self.process = None

    @contextmanager
    def running(self, *options, key=""):
        command = [sys.executable, "-X", "importtime", "-m", "iriis", "desktop", *options]
        with self._log.open("w") as log:
            self.process = psutil.Popen(
                command,
                env=self._environment | {"IRIIS_DESKTOP_HOME": str(self.home), "COPY": key},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )
        try:
            with self.process.stdin as typed:
                typed.write(key.encode())
            yield
        finally:
            if self.process.poll() is None:
                kill_tree(self.process)
            print(self.output)

    def _lines(self, *, imports):
        lines = self._log.read_text().splitlines()
        return [line for line in lines if line.startswith("import time:") == imports]

    @property
    def output(self):
        return "\n".join(self._lines(imports=False))

    @property
    def modules(self):
        return {line.rpartition("|")[2].strip() for line in self._lines(imports=True)}

    async def exit_status(self):
        await eventually(lambda: self.process.poll() is not None)
        return self.process.wait()


async def use(server, name, /, **arguments):
    """(whether it failed, its text) of a call to an MCP server in this process."""
    async with Client(server) as client:
        result = await client.call_tool(name, arguments)
    return result.is_error, getattr(result.content[0], "text", result.content[0])
