"""A real `ntfy serve`, and a topic on it."""

import json
import os
import subprocess
from contextlib import asynccontextmanager, suppress
from uuid import uuid4

import httpx2

from iriis.core.settings import load_settings
from iriis.embedded.programs import Program, install
from tests.harness import eventually, free_port

NTFY = Program("ntfy", "ntfy", ("ntfy 2.21.*",))
TOKEN = "tk_" + "0123456789" * 2 + "abcdefghi"
# The bcrypt hash of a password that no test uses.
_USER = "owner:$2a$10$YLiO8U21sX1uhZamTLJXHuxgVC0Z/GKISibrKCLohPgtG7yIxSk4C:admin"


@asynccontextmanager
async def ntfy_server(folder):
    """Anyone may use a topic that starts with `open`. The others need `TOKEN`."""
    command = await install(NTFY, load_settings(os.environ | {"IRIIS_HOME": str(folder)}))
    address = f"127.0.0.1:{free_port()}"
    config = {
        "listen-http": address,
        # Its cache in memory can fail a poll that meets a publish.
        "cache-file": str(folder / "cache.db"),
        "cache-startup-queries": "pragma journal_mode = WAL; pragma busy_timeout = 15000;",
        "auth-file": str(folder / "users.db"),
        "auth-default-access": "deny-all",
        "auth-users": [_USER],
        "auth-tokens": [f"owner:{TOKEN}"],
        "auth-access": ["*:open*:read-write"],
        "visitor-request-limit-exempt-hosts": "127.0.0.1",
    }
    (folder / "server.yml").write_text(json.dumps(config))
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(  # noqa: ASYNC220
            [command, "serve", "--config", folder / "server.yml"], stdout=log, stderr=log, env={}
        )
    headers = {"Authorization": f"Bearer {TOKEN}"}
    try:
        async with httpx2.AsyncClient(base_url=f"http://{address}", headers=headers) as http:

            async def is_up():
                assert process.poll() is None, (folder / "log").read_text()
                with suppress(httpx2.TransportError):
                    return (await http.get("/v1/health")).is_success

            await eventually(is_up)
            yield http
    finally:
        process.kill()
        process.wait()


class Topic:
    def __init__(self, server, *, needs_token=False):
        self._server = server
        self.url = str(server.base_url.join(("closed" if needs_token else "open") + uuid4().hex))

    async def events(self):
        """Oldest first. Each `event` is `message`, `message_clear` or `message_delete`."""
        response = await self._server.get(f"{self.url}/json", params={"poll": 1, "since": "all"})
        return [json.loads(line) for line in response.raise_for_status().iter_lines()]

    async def wait_for(self, count):
        async def enough():
            events = await self.events()
            return len(events) >= count and events

        return await eventually(enough)
