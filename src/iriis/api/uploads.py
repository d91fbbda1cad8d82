"""Writes a request's one multipart `file` to disk as it arrives."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import Request
from python_multipart import FormParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from iriis.core.errors import IriisError
from iriis.core.settings import Settings
from iriis.core.text import shorten
from iriis.files.scratch import scratch_folder

if TYPE_CHECKING:
    from python_multipart.multipart import File

log = logging.getLogger(__name__)

# Enough to tell a format by, and too few to hold the owner's words.
_SIGNATURE_BYTES = 8
_SCHEMA = {
    "type": "object",
    "properties": {"file": {"type": "string", "format": "binary"}},
    "required": ["file"],
}
ONE_FILE = {
    "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _SCHEMA}}}
}
_HOW = "Send one whole file, as the multipart field `file`."


@asynccontextmanager
async def uploaded(request: Request, settings: Settings) -> AsyncIterator[tuple[Path, str]]:
    """Its path for as long as the block lasts, and the name that it was given."""
    kind, options = parse_options_header(request.headers.get("content-type"))
    if kind != b"multipart/form-data" or b"boundary" not in options:
        raise IriisError(_HOW)
    got: list[File] = []

    def keep(file: "File") -> None:
        if got or file.field_name != b"file":
            raise IriisError(_HOW)
        got.append(file)

    with scratch_folder(settings) as folder:
        config = {"UPLOAD_DIR": str(folder), "MAX_MEMORY_FILE_SIZE": 0, "UPLOAD_DELETE_TMP": False}
        try:
            parser = FormParser(
                kind.decode(), None, keep, None, options[b"boundary"], config=config
            )
            async for chunk in request.stream():
                await asyncio.to_thread(parser.write, chunk)
        except FormParserError:
            raise IriisError(_HOW) from None
        if not got:
            raise IriisError(_HOW)
        [file] = got
        try:
            if file.in_memory:  # It is empty.
                file.flush_to_disk()
            file.file_object.flush()
            name = (file.file_name or b"").decode(errors="replace")
            yield Path((file.actual_file_name or b"").decode()), name.replace("%22", "'")
        except Exception:
            _note_failure(request, file)
            raise
        finally:
            file.close()


def _note_failure(request: Request, file: "File") -> None:
    """A recorder that sends a broken file can be told from these, without the file."""
    file.file_object.seek(0)
    start = file.file_object.read(_SIGNATURE_BYTES).hex(" ") or "nothing"
    kind = shorten(file.content_type or "no type", 80)
    log.warning(
        "An upload to %s failed: %s, %d bytes, beginning with %s.",
        *(request.url.path, kind, file.size, start),
    )
