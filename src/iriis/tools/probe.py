"""Starts a server once, outside any worker, to see what it offers."""

from iriis.core.secrets import hold_secrets_among
from iriis.core.settings import Settings
from iriis.core.tasks import alongside
from iriis.core.tools import ServerState
from iriis.tools.config import ServerConfig
from iriis.tools.server import Server


async def probe(name: str, config: ServerConfig, settings: Settings) -> ServerState:
    if config.builtin and config.enabled:
        return ServerState(name, "off", "It is built in, and lists its tools while Iriis runs.")
    hold_secrets_among(settings.variables)
    server = Server(name, settings.home, {})
    server.configure(config, settings.variables)
    async with alongside(server.run()):
        await server.settled()
        return server.state
