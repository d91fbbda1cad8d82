"""Reads any stored file for the model: a part of it, or what bears on a question."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from iriis.agent.guard import prose
from iriis.core.messages import Budget, Image, Prompt, UserMessage
from iriis.core.prompts import prompt
from iriis.core.text import shorten
from iriis.files.reading import PATIENCE_SECONDS, Readings
from iriis.files.views import View
from iriis.models.events import NoModelError
from iriis.servers.calling import file_of, refusals
from iriis.store import files
from iriis.store.database import Pool
from iriis.tools.routing import INSPECT_FILE

Ask = Callable[[Callable[[Budget], Prompt]], Awaitable[str]]

_TEXT_CHARACTERS = 3_400
_SEEN_CHARACTERS = 1_500


def build(db: Pool, readings: Readings, ask: Ask | None) -> MCPServer:
    server = MCPServer("attachments", log_level="WARNING")

    @server.tool(INSPECT_FILE, structured_output=False)
    async def inspect_file(file: int, question: str = "", part: int = 0) -> str:
        """Read a stored file by its number: a document, picture, recording or video.
        Give a `question` for the passages that bear on it, or a `part` to page from 1."""
        async with refusals():
            stored, _ = await files.find(db, file_of(file))
            view = await View.of(stored, await readings.of(stored, PATIENCE_SECONDS), question)
            picture = view.reading.picture
            if not (view.reading.text or picture):
                raise ToolError(view.title)
            seen = await _look(ask, picture, question) if picture and part <= 1 else ""
            if part or not (question or seen):
                text, note = view.part(part or 1)
            else:
                text, note = view.within(_TEXT_CHARACTERS - len(seen))
        return "\n".join(filter(None, (f"{view.title} {note}".strip(), seen, text)))

    return server


async def _look(ask: Ask | None, picture: bytes, question: str) -> str:
    message = UserMessage(question or "Describe it.", (Image("image/jpeg", picture),))
    asked = Prompt(prompt(__file__, "look"), (message,))
    with suppress(NoModelError):
        if ask and (seen := prose(await ask(lambda _: asked))):
            return f"Seen in it: {shorten(seen, _SEEN_CHARACTERS)}"
    return "No model could look at it, so there is only the text that was read from it."
