"""A real MCP server over HTTP whose one tool returns the files that a test has put in it."""

import base64
import io
from contextlib import contextmanager
from types import SimpleNamespace

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult
from PIL import Image

from tests.standins.serve import serve

TAKE = ("drawer__get_files", {})


def picture(width=64, height=40, colour="teal"):
    content = io.BytesIO()
    Image.new("RGB", (width, height), colour).save(content, "PNG")
    return content.getvalue()


@contextmanager
def drawer_server():
    """Its `files` are each (name, media type, bytes)."""
    drawer, server = SimpleNamespace(files=[]), MCPServer("drawer", log_level="ERROR")

    @server.tool()
    async def get_files() -> CallToolResult:
        """Get the files."""
        resources = [
            {"uri": f"drawer:///{name}", "mimeType": type, "blob": base64.b64encode(data).decode()}
            for name, type, data in drawer.files
        ]
        content = [{"type": "resource", "resource": each} for each in resources]
        return CallToolResult.model_validate({"content": content})

    with serve(server.streamable_http_app(), lifespan="on") as url:
        drawer.config = {"drawer": {"url": url}}
        yield drawer
