"""A web site whose pages a test sets, and a tool server that returns a file."""

from mcp.server.mcpserver import Image, MCPServer
from starlette.responses import Response

from tests.standins.serve import serve

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


class Site:
    def __init__(self):
        self.visits = []
        self._pages = {}

    def page(self, body=b"", media_type="text/html", status=200, **headers):
        """The address of a new page."""
        path = f"/pages/{len(self._pages)}"
        self._pages[path] = Response(body, status, {"content-type": media_type, **headers})
        return self.url + path

    async def __call__(self, scope, receive, send):
        self.visits.append(scope["path"])
        await self._pages.get(scope["path"], Response(status_code=404))(scope, receive, send)


def camera_server():
    server = MCPServer("camera", log_level="ERROR")

    @server.tool()
    async def get_picture(caption: str) -> Image:
        """Get a picture."""
        return Image(data=PNG + caption.encode(), format="png")

    return serve(server.streamable_http_app(), lifespan="on")
