"""A real MCP server over HTTP whose effects a test can count, delay and break."""

import asyncio
import threading
from contextlib import contextmanager

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from tests.standins.serve import serve


class Mail:
    def __init__(self):
        # Each effect as (tool, its first argument), noted before the tool answers.
        self.effects = []
        # Cleared, it holds each tool between its effect and its answer.
        self.answering = threading.Event()
        self.answering.set()
        self.seconds = 0
        self.inbox = "No mail."

    async def act(self, tool, target):
        if "broken" in target:
            raise ToolError("The disk is full.")
        self.effects.append((tool, target))
        await asyncio.sleep(self.seconds)
        await asyncio.to_thread(self.answering.wait, 60)
        return "ok"


@contextmanager
def mail_server():
    mail, server = Mail(), MCPServer("mail", log_level="ERROR")

    @server.tool()
    async def send_email(to: str, body: str = "") -> str:
        """Send an email."""
        return await mail.act("send_email", to)

    @server.tool()
    async def save_file(path: str) -> str:
        """Save a file."""
        return await mail.act("save_file", path)

    @server.tool()
    async def run_command(command: str) -> str:
        """Run a shell command."""
        return await mail.act("run_command", command)

    @server.tool()
    async def read_inbox() -> str:
        """Read the inbox."""
        return mail.inbox

    @server.tool()
    async def fetch_page(url: str) -> str:
        """Fetch a page."""
        return await mail.act("fetch_page", url)

    with serve(server.streamable_http_app(), lifespan="on") as url:
        mail.url = url
        try:
            yield mail
        finally:
            mail.answering.set()
