"""Stored files: taken in, read, and served so that nothing in one can run as a page of ours."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import Response, StreamingResponse

from iriis.api.backend import BackendDep
from iriis.api.fields import Limit, NumberCursor, NumberId, number_of
from iriis.api.uploads import ONE_FILE, uploaded
from iriis.core.errors import FileError, NotFoundError
from iriis.core.handles import attachment_line
from iriis.core.tools import StoredFile
from iriis.files.intake import receive
from iriis.store import files
from iriis.store.pages import Page

router = APIRouter(prefix="/api", tags=["files"])

FileId = NumberId

_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})", re.I)
# A browser shows these without running them. Any type that ends in +xml can hold a script.
_SHOWN = re.compile(r"(image|audio|video)/[\w.-]+|text/plain|application/(pdf|json)")
_CODE = re.compile(r"html|script|/css$")


@dataclass(frozen=True)
class FileInfo:
    """A chat message attaches the file by holding its `line`."""

    id: int
    name: str
    media_type: str
    size: int
    url: str
    line: str
    created: datetime

    @classmethod
    def of(cls, file: StoredFile, created: datetime) -> "FileInfo":
        line = attachment_line(file)
        return cls(file.id, file.name, file.media_type, file.size, file.url, line, created)


@dataclass(frozen=True)
class FileText:
    """`partial` says why the text stops short, if it does."""

    text: str
    partial: str | None


@router.post("/files", openapi_extra=ONE_FILE)
async def upload(request: Request, backend: BackendDep) -> FileInfo:
    """Its type comes from its bytes. It is kept even if it cannot be read."""
    async with uploaded(request, backend.settings) as (path, name):
        file = await receive(backend.db, path, name)
    backend.readings.begin(file)
    return FileInfo.of(file, datetime.now(UTC))


@router.get("/files")
async def stored(
    backend: BackendDep, cursor: NumberCursor = "", limit: Limit = 50
) -> Page[FileInfo]:
    """Newest first."""
    found = await files.newest(backend.db, number_of(cursor), limit)
    return Page([FileInfo.of(*each) for each in found.items], found.next)


@router.delete("/files/{id}", status_code=204)
async def delete(id: FileId, backend: BackendDep) -> None:
    """For good, with what was read from it."""
    await files.delete(backend.db, id)


@router.get("/files/{id}/text")
async def text(id: FileId, backend: BackendDep) -> FileText:
    """All that can be read of it, as Markdown. It waits for a reading that is under way."""
    file, _ = await files.find(backend.db, id)
    reading = await backend.readings.of(file)
    if reading.problem and not reading.text:
        raise FileError(f"{file.name} could not be read. {reading.problem}")
    return FileText(reading.text, reading.problem or None)


@router.get("/files/{id}/picture", response_class=Response)
async def picture(id: FileId, backend: BackendDep) -> Response:
    """An upright JPEG that any browser shows: of an image, or a video's contact sheet."""
    file, _ = await files.find(backend.db, id)
    is_visual = file.media_type.startswith(("image/", "video/"))
    if not is_visual or not (jpeg := await backend.readings.picture(file)):
        raise NotFoundError(f"File {id} has no picture. Get the file itself.")
    return Response(jpeg, headers=_headers(StoredFile(id, f"{file.name}.jpg", "image/jpeg")))


@router.head("/files/{id}", include_in_schema=False)
@router.get("/files/{id}", response_class=Response)
async def content(
    id: FileId, request: Request, backend: BackendDep, download: bool = False
) -> Response:
    """The file's bytes, or one `Range` of them."""
    file, size = await files.find(backend.db, id)
    headers = _headers(file, download=download)
    # We give out no validator, so none that is sent back can match.
    asked = "" if "if-range" in request.headers else request.headers.get("range", "")
    part = _range(asked, size)
    if part:
        headers["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    wanted = part or range(size)
    headers["Content-Length"] = str(len(wanted))
    body = files.parts(backend.db, id, wanted if request.method == "GET" else range(0))
    return StreamingResponse(body, 206 if part else 200, headers)


def _headers(file: StoredFile, *, download: bool = False) -> dict[str, str]:
    shown = _SHOWN.fullmatch(file.media_type)
    media_type = "text/plain" if _CODE.search(file.media_type) else file.media_type
    headers = {
        "Content-Type": media_type + ("; charset=utf-8" if media_type.startswith("text/") else ""),
        "Content-Disposition": f"{'inline' if shown and not download else 'attachment'}; "
        f"filename*=UTF-8''{quote(file.name, safe='')}",
        "Accept-Ranges": "bytes",
        "Cache-Control": "no-store",  # A deleted file must not live on in a browser.
        "Cross-Origin-Resource-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
    }
    if not shown:  # An SVG keeps its type, for <img>, where scripts are off.
        headers["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return headers


def _range(header: str, size: int) -> range | None:
    """None for the whole file, which is also a fair answer to several ranges or a garbled one."""
    match = _RANGE.fullmatch(header.strip())
    first, last = match.groups() if match else ("", "")
    if not (first or last) or (first and last and int(last) < int(first)):
        return None
    if first:
        part = range(int(first), min(int(last) + 1, size) if last else size)
    else:
        part = range(max(0, size - int(last)), size)
    if not part:
        detail = f"The file has {size} bytes. Ask for a range within them."
        raise HTTPException(416, detail, {"Content-Range": f"bytes */{size}"})
    return part
