"""The built-in server for searching the web and reading its pages."""

import asyncio
import json
import re
import sys
import time
from dataclasses import dataclass, field
from subprocess import DEVNULL, PIPE

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from iriis.core.errors import IriisError
from iriis.core.fetch import Fetched, fetch
from iriis.core.settings import Settings
from iriis.core.text import clean, shorten
from iriis.servers import page_text
from iriis.servers.search import Result, search

_PART = 3300  # With the heading and the last line, a result stays under 3,800 characters.
_SHOWN_RESULTS = 5
_LONGEST_LINK = 350
_KEPT_PAGES = 4
_KEPT_SECONDS = 600
_EXTRACTIONS_AT_ONCE = 2

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_TEXT_FORMATS = ("json", "/xml", "+xml", "yaml", "toml", "javascript")
_LOOKS_LIKE_HTML = re.compile(rb"\s*<(?:!doctype html|html|head|body)", re.IGNORECASE)
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:/|$))", re.IGNORECASE)


def build(settings: Settings) -> MCPServer:
    server = MCPServer("web", log_level="WARNING")
    pages = _Pages(settings.web_allow)

    @server.tool(structured_output=False)
    async def web_search(query: str) -> str:
        """Search the web."""
        if not query.strip():
            raise ToolError("The query is empty. Give a few words to search for.")
        try:
            return _list_results(await search(_line(query, 400), settings.search_url))
        except IriisError as error:
            raise ToolError(str(error)) from None

    @server.tool(structured_output=False)
    async def read_page(url: str, start: int = 0) -> str:
        """Read the text of a web page."""
        address = clean(url).strip().strip("<>")
        if not _HAS_SCHEME.match(address):
            address = "https://" + address.removeprefix("//")
        try:
            page = await pages.read(address, continued=start > 0)
        except IriisError as error:
            raise ToolError(str(error)) from None
        return page.part(max(start, 0))

    return server


def _line(text: str | None, limit: int) -> str:
    return shorten(" ".join(clean(text or "").split()), limit)


def _list_results(results: list[Result]) -> str:
    # A link that was shortened would lead nowhere.
    usable = {each.url: each for each in results if 0 < len(each.url) <= _LONGEST_LINK}
    entries = [
        f"{_line(each.title, 100)}\n{clean(each.url)}\n{_line(each.snippet, 250)}".strip()
        for each in usable.values()
    ]
    return "\n\n".join(entries[:_SHOWN_RESULTS]) or "Nothing was found. Try other words."


@dataclass(frozen=True)
class _Page:
    url: str
    title: str
    text: str
    read_at: float = field(default_factory=time.monotonic)

    def part(self, start: int) -> str:
        size = len(self.text)
        if start >= size:
            raise ToolError(f"The page has only {size} characters. Use a lower start.")
        heading = f"{_line(self.title, 150)}\n{shorten(self.url, 200)}".strip()
        end = start + _PART
        if end >= size:
            return f"{heading}\n\n{self.text[start:]}"
        breaks = (self.text.rfind(gap, end - _PART // 5, end) + 1 for gap in "\n ")
        end = next(filter(None, breaks), end)
        more = f"[{end} of {size} characters. For more, call read_page with start={end}.]"
        return f"{heading}\n\n{self.text[start:end]}\n\n{more}"


class _Pages:
    """Keeps the latest pages, so that a later part comes from the same text as the first."""

    def __init__(self, allow: tuple[str, ...]) -> None:
        self._allow = allow
        self._latest: dict[str, _Page] = {}
        self._extractions = asyncio.Semaphore(_EXTRACTIONS_AT_ONCE)

    async def read(self, url: str, *, continued: bool) -> _Page:
        page = self._latest.get(url)
        if continued and page and time.monotonic() - page.read_at < _KEPT_SECONDS:
            return page
        fetched = await fetch(url, allow=self._allow, accepts=_is_readable)
        if fetched.media_type in _HTML_TYPES or (
            not fetched.media_type and _LOOKS_LIKE_HTML.match(fetched.body)
        ):
            async with self._extractions:
                title, text = await _extract(fetched)
        else:
            title, text = "", await asyncio.to_thread(_plain_text, fetched)
        if not text.strip():
            raise ToolError("The page has no text; it may need JavaScript. Try another page.")
        self._latest.pop(url, None)
        page = self._latest[url] = _Page(fetched.url, title, clean(text).strip())
        if len(self._latest) > _KEPT_PAGES:
            del self._latest[next(iter(self._latest))]
        return page


def _is_readable(media_type: str) -> bool:
    return not media_type or media_type.startswith("text/") or media_type.endswith(_TEXT_FORMATS)


def _plain_text(fetched: Fetched) -> str:
    text = page_text.decode(fetched.body, fetched.charset)
    if "\x00" in text[:1000]:
        raise ToolError("That address holds binary data, not text. Try another page.")
    return text


async def _extract(fetched: Fetched) -> tuple[str, str]:
    # Run as a file, so that it imports none of Iriis. -P keeps its folder off the import path.
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-P", page_text.__file__, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
    )
    request = json.dumps([fetched.url, fetched.charset]).encode() + b"\n" + fetched.body
    try:
        async with asyncio.timeout(page_text.EXTRACTION_SECONDS):
            output, _ = await child.communicate(request)
    except TimeoutError:
        raise ToolError("The page is too complex to read in time. Try another page.") from None
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()
    if child.returncode:
        raise ToolError("The page's HTML could not be read. Try another page.")
    title, text = json.loads(output)
    return title, text
