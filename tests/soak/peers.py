"""The model and an MCP server as programs that can be killed: `model PORT` or `mail PORT FILE`."""

import asyncio
import os
import sys
import time
from collections import deque

from tests.soak.cases import respond
from tests.standins.openai import OpenAIServer
from tests.standins.serve import serve


def model(port):
    server = OpenAIServer(port=port)
    server.respond, server.requests = respond, deque(maxlen=1)
    return server


def mail(port, record):
    from mcp.server.mcpserver import MCPServer

    server = MCPServer("mail", log_level="ERROR")
    effects = os.open(record, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    async def act(target):
        os.write(effects, f"{target} {time.monotonic()}\n".encode())  # No kill can undo this.
        await asyncio.sleep(0.1)  # So that faults do fall between an effect and its answer.
        return "ok"

    @server.tool()
    async def send_email(to: str) -> str:
        """Send an email."""
        return await act(to)

    @server.tool()
    async def save_file(path: str) -> str:
        """Save a file."""
        return await act(path)

    @server.tool()
    async def read_inbox() -> str:
        """Read the inbox."""
        return "No mail."

    return serve(server.streamable_http_app(), port=port, lifespan="on")


if __name__ == "__main__":
    name, port, *more = sys.argv[1:]
    with {"model": model, "mail": mail}[name](int(port), *more):
        sys.stdin.read()  # It ends with the test, however that ends.
