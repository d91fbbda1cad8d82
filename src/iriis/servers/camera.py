"""Lets the agent look through a camera that the owner has open. It cannot open one."""

import base64

from mcp import types
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from iriis.core.tools import LOOK_THROUGH_CAMERA
from iriis.core.workflows import Workflows
from iriis.looking.amounts import amount
from iriis.servers.calling import action_of, refusals, row_of
from iriis.store import cameras, looks
from iriis.store.database import Pool, transaction
from iriis.store.listener import Listener

_CLOSED = "No camera is open. Only the owner can open one, on the app's Camera screen."


def build(db: Pool, listener: Listener | None, workflows: Workflows) -> MCPServer:
    server = MCPServer("camera", log_level="WARNING")

    @server.tool(LOOK_THROUGH_CAMERA, structured_output=False)
    async def look_through_camera(question: str, context: Context) -> list[types.ContentBlock]:
        """Ask what the owner's open camera shows now. Also gives the photo, as a file."""
        action, id = action_of(context), row_of(context)
        if not (listener and (found := await cameras.all_open(db))):
            raise ToolError(_CLOSED)
        async with refusals(), transaction(db) as asking:
            await looks.ask(asking, id, found[0].id, question[:2000], action=action)
        await workflows.start_or_retry("look", id)
        look = await looks.once_past(db, listener, id, "waiting", "ready")
        if not (look and look.picture):
            raise ToolError(look.verdict.say if look and look.verdict else _CLOSED)
        if verdict := look.verdict:
            reading = verdict.reading
            text = f"{verdict.say}\nStatus: {verdict.status}."
            text += f" Reading: {amount(reading.value, reading.unit)}." if reading else ""
        else:
            text = f"There is a photo, but no model could look at it. {look.problem}"
        photo = types.BlobResourceContents(
            uri="file:///Camera.jpg",
            mime_type="image/jpeg",
            blob=base64.b64encode(look.picture).decode(),
        )
        return [types.TextContent(text=text), types.EmbeddedResource(resource=photo)]

    return server
