"""The shipped server that runs a command. Its time limit is the server's `timeout`."""

import asyncio
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from iriis.core.ends import Ends
from iriis.core.protected import Protected
from iriis.core.secrets import redact
from iriis.embedded.processes import Child, Command
from iriis.tools.protected_commands import in_command
from iriis.tools.protected_paths import Place

_KEPT_BYTES = 40_000  # Of each end. Secrets are taken out before it is cut further.
_SHOWN_CHARACTERS = 1800  # Of each end. A model is shown 4,000 of a result.
_LONGEST_COMMAND = 100_000

Purpose = Annotated[
    str, Field(description="What this command is for, in plain words, to show the owner.")
]


def environment_without(key: str, given: Mapping[str, str] = os.environ) -> dict[str, str]:
    return {k: v for k, v in given.items() if not k.startswith("IRIIS_") and key not in v}


def build(environment: Mapping[str, str], start_in: Path, homes: Sequence[Path] = ()) -> MCPServer:
    server = MCPServer("shell", log_level="WARNING")

    @server.tool(structured_output=False)
    async def run_command(command: str, purpose: Purpose, folder: str = "") -> str:
        """Run a shell command on the owner's computer. It gets no input."""
        if not purpose.strip():
            raise ToolError("It was not run. Give its `purpose`, for the owner to read.")
        if "\x00" in command or len(command.encode()) > _LONGEST_COMMAND:
            raise ToolError(f"A command may have {_LONGEST_COMMAND:,} bytes, and no NUL.")
        place = start_in / os.path.expanduser(folder)  # noqa: PTH111 (This one never raises.)
        if not place.is_dir():
            raise ToolError(f"It was not run, as {place} is not a folder.")
        if path := await asyncio.to_thread(_protected_in, command, place, environment, homes):
            raise ToolError(f"It was not run. No tool may change {path}, which grants permissions.")
        merged = ["-c", 'exec /bin/sh -c "$1" 2>&1', "sh", command]
        status, output = await _run(Command(Path("/bin/sh"), merged, place, environment))
        if status:
            raise ToolError(f"It ended with status {status}.\n{output}".strip())
        return output or "It succeeded, and printed nothing."

    return server


def _protected_in(
    command: str, folder: Path, environment: Mapping[str, str], homes: Iterable[Path]
) -> Path | None:
    """A worker checks too, but only this computer knows its homes and where a command starts."""
    places = (Place(Protected(home), (folder,), environment) for home in homes)
    return next(filter(None, (in_command(command, place) for place in places)), None)


async def _run(command: Command) -> tuple[int, str]:
    child, output = Child(command), _Output()
    stdin, stdout, stderr = child.pipes
    try:
        stdin.close()
        stderr.close()
        pipe, _ = await asyncio.get_running_loop().connect_read_pipe(lambda: output, stdout)
        try:
            status = await child.wait()
            # What it left in the background holds the pipe open.
            await asyncio.wait([output.ended], timeout=0.2)
        finally:
            pipe.close()
    finally:
        child.note_descendants()
        await child.stop(0)
    return status, output.text()


class _Output(asyncio.Protocol):
    def __init__(self) -> None:
        self.ended = asyncio.get_running_loop().create_future()
        self._ends = Ends(_KEPT_BYTES, _KEPT_BYTES)

    def data_received(self, data: bytes) -> None:
        self._ends.add(data)

    def connection_lost(self, error: Exception | None) -> None:
        self.ended.set_result(None)

    def text(self) -> str:
        text = redact(self._ends.kept.decode(errors="replace")).strip()
        if len(text) <= 2 * _SHOWN_CHARACTERS:
            return text
        gap = f"[… it printed {self._ends.size:,} bytes in all …]"
        return f"{text[:_SHOWN_CHARACTERS]}\n{gap}\n{text[-_SHOWN_CHARACTERS:]}"
