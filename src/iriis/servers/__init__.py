"""The built-in MCP servers, which run inside the worker."""

from collections.abc import Callable, Sequence

from mcp.server.mcpserver import MCPServer

from iriis.core.settings import Settings
from iriis.core.tools import ServerState
from iriis.core.workflows import Workflows
from iriis.experts.library import Library
from iriis.files.reading import Readings
from iriis.memory.recall import Recall
from iriis.servers import (
    attachments,
    camera,
    clock,
    delegation,
    experts,
    flows,
    inspect,
    memory,
    routing,
    schedule,
    studio,
    voice,
    web,
    workshop,
    workspace,
)
from iriis.store import owner
from iriis.store.database import Pool
from iriis.store.listener import Listener
from iriis.tools.config import Builtin
from iriis.tools.routing import ToolRouter


def builtin_servers(
    settings: Settings,
    db: Pool,
    recall: Recall,
    workflows: Workflows,
    controls: schedule.Controls,
    tools: ToolRouter,
    servers: Callable[[], Sequence[ServerState]],
    readings: Readings | None = None,
    ask: attachments.Ask | None = None,
    listener: Listener | None = None,
    *,
    desk: experts.Desk | None = None,
    tell: workspace.Tell | None = None,
    current_settings: Callable[[], Settings] | None = None,
) -> dict[Builtin, MCPServer]:
    library = Library(settings)
    built: dict[Builtin, MCPServer] = {
        "delegation": delegation.build(db, library),
        "experts": experts.build(db, library, desk),
        "flows": flows.build(db, workflows, library),
        "clock": clock.build(lambda: owner.timezone(db, settings)),
        "memory": memory.build(settings, db, recall),
        "schedule": schedule.build(settings, db, workflows, controls),
        "web": web.build(settings),
        "inspect": inspect.build(settings, db),
        "routing": routing.build(tools, servers),
        "attachments": attachments.build(db, readings or Readings(db, settings), ask),
        "workshop": workshop.build(settings, db, workflows),
        "studio": studio.build(settings, db),
        "camera": camera.build(db, listener, workflows),
        "voice": voice.build(db),
    }
    if tell and current_settings:
        built["workspace"] = workspace.build(current_settings, db, tell)
    return built
