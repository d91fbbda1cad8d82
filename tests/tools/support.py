import json
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil

from iriis.core.files import write_private
from iriis.core.settings import load_settings
from iriis.memory.recall import Recall
from iriis.models.embeddings import Embedder
from iriis.servers import builtin_servers
from iriis.tools.routing import ToolRouter
from iriis.tools.routing_index import ToolIndex
from iriis.tools.toolbox import Outcome, open_toolbox
from tests.harness import eventually, is_alive
from tests.standins import __path__ as standins


class Plain:
    """The settings and the notes of one `mcp_plain` server."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True)

    def config(self, *flags, **fields):
        script = str(Path(standins[0], "mcp_plain.py"))
        return {
            "command": sys.executable,
            "args": ["-I", script, str(self.folder), *flags],
        } | fields

    def notes(self, name):
        path = self.folder / name
        return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []

    @property
    def called(self):
        return [each["name"] for each in self.notes("calls")]

    @property
    def living(self):
        found = []
        for pid in (pid for family in self.notes("starts") for pid in family):
            with suppress(psutil.NoSuchProcess):
                found += [pid] * is_alive(psutil.Process(pid))
        return found


def declare(home, servers):
    write_private(home / "mcp_servers.yaml", json.dumps({"servers": servers}))


@asynccontextmanager
async def toolbox_of(db, home, servers, **variables):
    declare(home, servers)
    settings = load_settings({"IRIIS_HOME": str(home)} | variables)
    embedder = Embedder(settings.cache)
    routing, recall = ToolRouter(ToolIndex(embedder)), Recall(db, embedder)
    # Nothing here schedules anything, so there need be no Temporal.
    builtins = builtin_servers(settings, db, recall, None, None, routing, lambda: toolbox.servers)
    async with open_toolbox(db, settings, builtins) as toolbox:
        yield toolbox


async def state_of(toolbox, name, status):
    def found():
        return next((x for x in toolbox.servers if (x.name, x.status) == (name, status)), None)

    try:
        return await eventually(found, 20)
    except TimeoutError:
        raise AssertionError([(x.name, x.status, x.detail) for x in toolbox.servers]) from None


async def use(toolbox, tool_name, /, **arguments):
    """As a turn does."""
    tool = await toolbox.find(tool_name)
    assert tool, [(each.name, each.status, each.detail) for each in toolbox.servers]
    if reason := await toolbox.unreachable(tool):
        return Outcome("failed", reason)
    return await toolbox.call(tool, arguments, "action-1")
