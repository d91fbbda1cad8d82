"""Turns a downloaded page into text.

HTML is read by this module run as a child process: the libraries for it are large, and a hostile
page can keep them busy. So it imports little at the top.
"""

import json
import signal
import sys
from contextlib import suppress
from urllib.parse import urljoin

from iriis.core.encodings import page_encoding

EXTRACTION_SECONDS = 20

_UNSEEN = "//head | //script | //style | //noscript | //template | //svg | //*[@hidden]"
_BLOCKS = "p div li tr br h1 h2 h3 h4 h5 h6 pre section article header footer nav dt dd"
# Less than this suggests a page with no article in it, such as an index or a notice.
_SHORT_ARTICLE = 250


def decode(body: bytes, charset: str | None) -> str:
    """By the byte order mark, else the header, else the page's own word, else a guess."""
    return body.decode(page_encoding(body, charset), "replace")


def extract(html: str, url: str) -> tuple[str, str]:
    """The page's title, and its main text with Markdown links."""
    import lxml.html  # type: ignore[import-untyped]
    import trafilatura

    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    try:
        page = lxml.html.document_fromstring(html.encode("utf-8", "replace"), parser)
    except lxml.etree.ParserError:
        return "", ""
    title = " ".join((page.findtext(".//title") or "").split())
    base = next(iter(page.xpath("//base/@href")), "")
    for link in page.iter("a"):
        link.set("href", _absolute(link.get("href", ""), _absolute(base, url) or url))

    source = lxml.html.tostring(page, encoding="unicode")
    article = trafilatura.extract(source, url=url, include_links=True, include_comments=False) or ""
    if len(article) >= _SHORT_ARTICLE:
        return title, article

    for element in page.xpath(_UNSEEN):
        if element is not page:
            element.drop_tree()
    for element in page.iter("a", "td", "th", *_BLOCKS.split()):
        if element.tag != "a":
            gap = " " if element.tag in ("td", "th") else "\n"
            element.text, element.tail = gap + (element.text or ""), gap + (element.tail or "")
        elif element.get("href") and element.text_content().strip():
            element.text = "[" + (element.text or "")
            element.tail = f"]({element.get('href')}){element.tail or ''}"
    lines = (" ".join(line.split()) for line in page.text_content().splitlines())
    return title, "\n".join(filter(None, lines))


def _absolute(link: str, base: str) -> str:
    """A link worth following, or ""."""
    with suppress(ValueError):
        address = urljoin(base, link.strip())
        if link and not link.startswith("#") and address.startswith(("http:", "https:", "mailto:")):
            return address
    return ""


def main() -> None:
    """Reads a line of JSON, [url, charset], and then the page. Writes [title, text]."""
    signal.alarm(EXTRACTION_SECONDS + 5)  # In case the parent dies first.
    url, charset = json.loads(sys.stdin.buffer.readline())
    json.dump(extract(decode(sys.stdin.buffer.read(), charset), url), sys.stdout)


if __name__ == "__main__":
    main()
