"""Stored files, served so that nothing in one can run as a page of ours."""

import re
from collections.abc import AsyncIterator
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Path, Request
from fastapi.responses import Response, StreamingResponse

from iriis.api.backend import BackendDep
from iriis.core.tools import StoredFile
from iriis.store import files
from iriis.store.database import Pool

router = APIRouter(prefix="/api", tags=["files"])

FileId = Annotated[int, Path(ge=0, lt=2**63)]

_PART = 1 << 20
_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})", re.I)
# A browser shows these without running them. Any type that ends in +xml can hold a script.
_SHOWN = re.compile(r"(image|audio|video)/[\w.-]+|text/plain|application/(pdf|json)")
_CODE = re.compile(r"html|script|/css$")


@router.head("/files/{id}", include_in_schema=False)
@router.get("/files/{id}", response_class=Response)
async def content(id: FileId, request: Request, backend: BackendDep) -> Response:
    """The file's bytes, or one `Range` of them."""
    file, size = await files.find(backend.db, id)
    headers = _headers(file)
    # We give out no validator, so none that is sent back can match.
    asked = "" if "if-range" in request.headers else request.headers.get("range", "")
    part = _range(asked, size)
    if part:
        headers["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    wanted = part or range(size)
    headers["Content-Length"] = str(len(wanted))
    body = _read(backend.db, id, wanted if request.method == "GET" else range(0))
    return StreamingResponse(body, 206 if part else 200, headers)


def _headers(file: StoredFile) -> dict[str, str]:
    shown = _SHOWN.fullmatch(file.media_type)
    media_type = "text/plain" if _CODE.search(file.media_type) else file.media_type
    headers = {
        "Content-Type": media_type + ("; charset=utf-8" if media_type.startswith("text/") else ""),
        "Content-Disposition": f"{'inline' if shown else 'attachment'}; "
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


async def _read(db: Pool, file: int, part: range) -> AsyncIterator[bytes]:
    # A query for each part, so that a slow client holds neither memory nor a connection.
    for start in part[::_PART]:
        yield await files.read(db, file, start, min(_PART, part.stop - start))
