"""Previews and pictures from other sites, which the app may not load itself."""

import asyncio
import re
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

from iriis.agent.links import host_of, was_given
from iriis.api.backend import BackendDep
from iriis.api.previews import LONGEST_LINK, LinkPreview, Previews
from iriis.core.errors import ConflictError
from iriis.core.fetch import FetchError, Limits, fetch
from iriis.store import conversations, messages

router = APIRouter(prefix="/api", tags=["links"])

Link = Annotated[str, Query(min_length=1, max_length=LONGEST_LINK)]

_IMAGE_LIMITS = Limits(size=8_000_000, seconds=15)
# What a site calls its file counts for nothing. SVG is left out, as it can hold a script.
_BITMAPS = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
    "image/avif": rb"\0\0\0.ftyp(?:.{4}){0,8}avi[fs]",
}
_IMAGE_HEADERS = {
    "Cache-Control": "private, max-age=3600",
    "Content-Security-Policy": "sandbox; default-src 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@router.get("/link-preview")
async def link_preview(
    url: Link,
    request: Request,
    backend: BackendDep,
    message: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
) -> LinkPreview:
    """With `message`, 409 unless the owner or a tool result had given the link by then."""
    if message is not None:
        found = await messages.locate(backend.db, message)
        owner, calls = await conversations.sources_of(backend.db, found, host_of(url))
        if not await asyncio.to_thread(was_given, url, owner, calls):
            raise ConflictError(
                "Neither you nor a tool gave this address, so opening it could carry your data "
                "away. To preview it anyway, ask without `message`."
            )
    previews: Previews = request.app.state.previews
    return await previews.of(url)


@router.get("/remote-image", response_class=Response)
async def remote_image(url: Link, backend: BackendDep) -> Response:
    """A PNG, JPEG, GIF, WebP or AVIF image of up to 8 MB."""
    image = await fetch(url, allow=backend.settings.web_allow, limits=_IMAGE_LIMITS)
    for media_type, start in _BITMAPS.items():
        if re.match(start, image.body, re.DOTALL):
            return Response(image.body, media_type=media_type, headers=_IMAGE_HEADERS)
    raise FetchError(
        "That address holds no PNG, JPEG, GIF, WebP or AVIF image. Open it in a browser instead."
    )
