"""The current state of a source, as text for a prompt."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from pathlib import Path

from iriis.core.encodings import is_text, page_encoding
from iriis.core.errors import FileError, IriisError, UnavailableError, describe
from iriis.core.experts import Source
from iriis.core.fetch import Limits, fetch
from iriis.core.messages import JsonObject
from iriis.core.secrets import redact
from iriis.core.settings import Settings
from iriis.core.text import clean
from iriis.experts.feeds import feed_text, html_text

LONGEST = 4000  # In characters.
SECONDS = 10.0
_LARGEST = 2_000_000  # In bytes. Only so much of the start is read.
_CUT = "\n[The rest is left out.]"
_HTML = re.compile(r"\s*<(?:!doctype html|html)", re.IGNORECASE)

CallTool = Callable[[str, JsonObject], Awaitable[str]]


async def read_source(source: Source, settings: Settings, call_tool: CallTool) -> str:
    """Raises `IriisError`, which gives the cause."""
    failed = f"The source “{source.name}” could not be read."
    try:
        async with asyncio.timeout(SECONDS):
            text = await _read(source, settings, call_tool)
    except TimeoutError:
        raise UnavailableError(f"{failed} It took over {SECONDS:g} seconds.") from None
    except Exception as error:
        raise IriisError(redact(clean(f"{failed} {describe(error)}"))) from error
    # A secret that straddles the cut has to be whole to be known.
    text = redact(clean(text.strip()[: 2 * LONGEST]))
    if len(text) <= LONGEST:
        return text or "It is empty."
    kept = text[: LONGEST - len(_CUT)]
    lines = kept.rpartition("\n")[0]
    return (lines if len(lines) > LONGEST // 2 else kept).rstrip() + _CUT


async def _read(source: Source, settings: Settings, call_tool: CallTool) -> str:
    if source.file:
        return await asyncio.to_thread(lambda path: _plain(start_of(path, _LARGEST)), source.file)
    if source.url:
        limits = Limits(size=_LARGEST, cut=True)
        page = await fetch(source.url, allow=settings.web_allow, limits=limits)
        html = page.media_type == "text/html"
        return await asyncio.to_thread(_plain, page.body, page.charset, html)
    if source.tool:
        text = await call_tool(source.tool, source.arguments)
        return await asyncio.to_thread(feed_text, text[:_LARGEST]) or text
    raise IriisError("Give it a `file`, a `url` or a `tool`.")


def start_of(path: Path, size: int) -> bytes:
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            raise FileError(f"There is no file {path}. Make it, or correct the path.")
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise FileError(f"{path}: {error.strerror}. Make it a readable file.") from None


def decoded(body: bytes, charset: str | None = None) -> str:
    if body.startswith(b"%PDF-") or not is_text(body[:8192]):
        raise FileError("It is not text. Use a text file, a feed or a web page.")
    text = body.decode(page_encoding(body, charset), "replace").lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _plain(body: bytes, charset: str | None = None, html: bool = False) -> str:
    text = decoded(body, charset)
    return feed_text(text) or (html_text(text) if html or _HTML.match(text) else text)
