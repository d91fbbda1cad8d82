"""What a page says about itself: its title, its description and its picture."""

import asyncio
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from iriis.core.fetch import Fetched, Limits, fetch
from iriis.core.recent import Recent
from iriis.core.text import clean, shorten
from iriis.servers.page_text import decode

LONGEST_LINK = 4_000

# Some sites put half a megabyte of script before their title.
_LIMITS = Limits(size=1_000_000, seconds=10, cut=True)
_PAGE_TYPES = ("text/html", "application/xhtml+xml", "")
_KEPT = 256
_KEPT_SECONDS = 3600
_PARSED_AT_ONCE = 2


@dataclass(frozen=True)
class LinkPreview:
    """`url` is the address after any redirects, and `site` its host, which a page cannot fake."""

    url: str
    title: str
    description: str
    site: str
    image: str | None


class Previews:
    def __init__(self, allow: Collection[str]) -> None:
        self._allow = allow
        self._kept: Recent[str, tuple[float, LinkPreview]] = Recent(_KEPT)
        self._parsing = asyncio.Semaphore(_PARSED_AT_ONCE)

    async def of(self, link: str) -> LinkPreview:
        kept = self._kept.get(link)
        if kept and time.monotonic() < kept[0]:
            return kept[1]
        page = await fetch(
            link, allow=self._allow, accepts=lambda kind: kind in _PAGE_TYPES, limits=_LIMITS
        )
        async with self._parsing:
            preview = await asyncio.to_thread(_read, page)
        self._kept.put(link, (time.monotonic() + _KEPT_SECONDS, preview))
        return preview


def _read(page: Fetched) -> LinkPreview:
    # A page that was cut may end in half a character, which would spoil a guess at its charset.
    body = page.body.rpartition(b"<")[0] if len(page.body) == _LIMITS.size else page.body
    tags = _tags(decode(body, page.charset))

    def first(*names: str) -> str:
        return next((tags[name] for name in names if name in tags), "")

    site = (urlsplit(page.url).hostname or "").removeprefix("www.")
    return LinkPreview(
        url=page.url,
        title=shorten(first("og:title", "twitter:title", "<title>") or site, 200),
        description=shorten(first("og:description", "twitter:description", "description"), 300),
        site=site,
        image=_address(first("og:image", "og:image:url", "twitter:image"), page.url),
    )


def _tags(html: str) -> dict[str, str]:
    """The first value of each meta tag, and the title. lxml parses without holding the GIL."""
    import lxml.etree  # type: ignore[import-untyped]

    parser = lxml.etree.HTMLParser(encoding="utf-8", remove_comments=True)
    root = None
    with suppress(lxml.etree.LxmlError):
        root = lxml.etree.fromstring(clean(html).encode(), parser)
    if root is None:
        return {}
    found = [("<title>", each.text) for each in root.xpath("(//title[not(ancestor::svg)])[1]")]
    found += [(e.get("property") or e.get("name", ""), e.get("content")) for e in root.iter("meta")]
    lines = ((name.lower(), " ".join((text or "").split())) for name, text in reversed(found))
    return {name: text for name, text in lines if text}


def _address(link: str, base: str) -> str | None:
    with suppress(ValueError):
        address = urljoin(base, link)
        if link and urlsplit(address).scheme in ("http", "https") and len(address) <= LONGEST_LINK:
            return address
    return None
