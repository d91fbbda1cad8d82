"""Makes files for the owner: charts, plots, sketches, documents, slides and spreadsheets."""

import asyncio
import re
import time
import unicodedata
from contextlib import aclosing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mcp import types
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, ValidationError

from iriis.core.errors import FileError, IriisError, NotFoundError
from iriis.core.settings import Settings
from iriis.files.child import CapError, Caps, in_child
from iriis.files.scratch import scratch_folder
from iriis.files.studio.font_packs import PACKS, Pack, packs_for
from iriis.files.studio.job import REQUESTS
from iriis.files.studio.requests import Document
from iriis.servers.calling import refusals
from iriis.store import files
from iriis.store.database import Pool

_CAPS = Caps(seconds=60, megabytes=1000)
_AT_ONCE = 2
_LARGEST_RESULT = 25_000_000
_FONT_RETRY_SECONDS = 600
_MOST_PICTURES = 40
_FONT_WAIT_SECONDS = 40
_PICTURE = re.compile(r"\]\(\s*<?file:/*([0-9]{1,18})\b", re.IGNORECASE)
_UNSAID = {"title", "default", "minItems", "maxItems", "minLength", "maxLength"}
_OFFICE = "application/vnd.openxmlformats-officedocument"


@dataclass(frozen=True)
class _Format:
    extension: str
    media_type: str
    description: str


class Product(BaseModel):
    """A `job.Made`, with its content in base64."""

    content: str
    title: str
    missing: str
    notes: list[str]


_FORMATS = {
    "chart": _Format(
        "png",
        "image/png",
        "Draw a chart of data. `labels` are the categories, ISO dates or x values. "
        "Each series has one value per label, null for a gap.",
    ),
    "plot": _Format("png", "image/png", 'Graph functions of x, like "x^2 - 2x" or "sin(x)/x".'),
    "sketch": _Format(
        "png",
        "image/png",
        "Draw a diagram. For a flowchart give just `arrows` between labels; it is laid out for "
        "you. For a drawing give `shapes`: x, y (top left; y runs down), width, height; or for a "
        "line, arrow or polygon, `points` as x, y, x, y.",
    ),
    "pdf": _Format(
        "pdf",
        "application/pdf",
        "Make a PDF from Markdown. ![caption](file:12) places picture file 12.",
    ),
    "word_document": _Format(
        "docx",
        f"{_OFFICE}.wordprocessingml.document",
        "Make a Word document from Markdown. ![caption](file:12) places picture file 12.",
    ),
    "slides": _Format(
        "pptx",
        f"{_OFFICE}.presentationml.presentation",
        'Make PowerPoint slides from Markdown. "# " is the cover, each "## " starts a slide, '
        '"Notes:" starts its speaker notes. ![caption](file:12) places picture file 12.',
    ),
    "spreadsheet": _Format(
        "xlsx",
        f"{_OFFICE}.spreadsheetml.sheet",
        "Make an Excel file. The first row is the header. Write dates as 2026-01-31. "
        "No formulas: `totals` lists the headings of columns to sum.",
    ),
}


def build(settings: Settings, db: Pool) -> MCPServer:
    return _Studio(settings, db)


class _Studio(MCPServer):
    """Takes arguments as they come, so that the requests can mend slips before judging them."""

    def __init__(self, settings: Settings, db: Pool) -> None:
        super().__init__("studio", log_level="WARNING")
        self._settings, self._db = settings, db
        self._maker = Maker(settings.cache, _FONT_WAIT_SECONDS)

    async def list_tools(self) -> list[types.Tool]:
        return [
            types.Tool(
                name=f"create_{kind}",
                description=each.description,
                input_schema=_brief(REQUESTS[kind].model_json_schema()),
            )
            for kind, each in _FORMATS.items()
        ]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: object = None
    ) -> types.CallToolResult:
        if (kind := name.removeprefix("create_")) not in _FORMATS:
            raise ToolError(f"Unknown tool: {name}")
        async with refusals():
            request = await asyncio.to_thread(_read, REQUESTS[kind], arguments)
            with scratch_folder(self._settings) as folder:
                if isinstance(request, Document):
                    await self._fetch_pictures(request.markdown, folder)
                made = await self._maker.make(kind, arguments, folder)
        file = types.BlobResourceContents(
            uri=f"file:///{quote(file_name(made.title, kind))}",
            mime_type=_FORMATS[kind].media_type,
            blob=made.content,
        )
        said = [types.TextContent(text=" ".join(made.notes))] if made.notes else []
        return types.CallToolResult(content=[types.EmbeddedResource(resource=file), *said])

    async def _fetch_pictures(self, markdown: str, folder: Path) -> None:
        """A missing one is left for the job to find, as it may be only an example in code."""
        wanted = {int(each) for each in _PICTURE.findall(markdown)}
        if len(wanted) > _MOST_PICTURES:
            raise FileError(f"A document takes {_MOST_PICTURES} pictures. Split it into several.")
        for file in wanted:
            with suppress(NotFoundError):
                stored, _ = await files.find(self._db, file)
                await files.copy(self._db, stored, folder / str(file))


class Maker:
    """Has a child process make a file. It waits `font_wait_seconds` for fonts, or to the end."""

    def __init__(self, cache: Path, font_wait_seconds: float | None = None) -> None:
        self._cache, self._font_wait_seconds = cache, font_wait_seconds
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._downloads: dict[Pack, asyncio.Task[None]] = {}
        self._failures: dict[Pack, tuple[float, str]] = {}

    async def make(self, kind: str, arguments: dict[str, Any], folder: Path) -> Product:
        """`folder` has each picture that is placed, under its number."""
        tried = {pack for pack in PACKS if pack.installed(self._cache)}
        made = await self._make(kind, arguments, str(folder))
        packs = packs_for(made.missing) - tried
        if packs and await self._get_fonts(packs):
            made = await self._make(kind, arguments, str(folder))
        made.notes = list(dict.fromkeys(made.notes))[:5]
        if made.missing:
            made.notes.append(_about_missing(made.missing))
            made.notes += [self._failures[each][1] for each in packs if each in self._failures]
        return made

    async def _make(self, kind: str, arguments: dict[str, Any], folder: str) -> Product:
        cache = str(self._cache)
        job = in_child("iriis.files.studio.job:run", kind, arguments, folder, cache, caps=_CAPS)
        try:
            async with self._turns, aclosing(job):
                made = Product.model_validate(await anext(job))
        except CapError as error:
            raise FileError(f"{error} Make it smaller, or split it into several.") from None
        if len(made.content) * 3 // 4 > _LARGEST_RESULT:
            raise FileError(f"It comes to over {_LARGEST_RESULT // 10**6} MB. Use fewer pictures.")
        return made

    async def _get_fonts(self, packs: set[Pack]) -> bool:
        """Whether any has arrived. A download outlives the call that started it."""
        for pack in packs:
            failed, _ = self._failures.get(pack, (None, ""))
            due = failed is None or time.monotonic() - failed > _FONT_RETRY_SECONDS
            if due and (pack not in self._downloads or self._downloads[pack].done()):
                self._downloads[pack] = asyncio.create_task(self._download(pack))
        downloads = [self._downloads[pack] for pack in packs]
        _, running = await asyncio.wait(downloads, timeout=self._font_wait_seconds)
        if running:
            raise FileError(
                "Nothing was made yet: the fonts for this script are still downloading, which is "
                "needed only once. Make the same call again."
            )
        return any(pack.installed(self._cache) for pack in packs)

    async def _download(self, pack: Pack) -> None:
        try:
            await pack.install(self._cache)
            self._failures.pop(pack, None)
        except (IriisError, OSError) as error:
            self._failures[pack] = time.monotonic(), str(error)


def _brief(schema: Any) -> Any:
    """Without what costs tokens on every turn, and an error can say when it matters."""
    if not isinstance(schema, dict):
        return schema
    return {
        key: {name: _brief(each) for name, each in value.items()}
        if key in ("properties", "$defs")
        else _brief(value)
        for key, value in schema.items()
        if key not in _UNSAID
    }


def _read(request: type[BaseModel], arguments: dict[str, Any]) -> BaseModel:
    try:
        return request.model_validate(arguments)
    except ValidationError as error:
        problems = [
            f"`{'.'.join(map(str, each['loc']))}`: "
            + re.sub("^Value error, | after validation| or instance of .*", "", each["msg"])
            for each in error.errors()[:3]
        ]
        raise FileError(f"{'. '.join(problems)}. Mend that and call again.") from None


def file_name(title: str, kind: str) -> str:
    extension = _FORMATS[kind].extension
    title = re.sub(rf"(?i)\.{extension}$", "", title.strip())
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in "-_()" else " " for c in title)
    stem = " ".join("".join(kept).split())[:60].strip()
    return f"{stem or kind.removeprefix('word_')}.{extension}"


def _about_missing(characters: str) -> str:
    shown = ", ".join(f"{each} (U+{ord(each):04X})" for each in characters[:6])
    more = f" and {len(characters) - 6} more" if len(characters) > 6 else ""
    return f"No font here has {shown}{more}, so they show as boxes. Tell the owner, or reword it."
