"""RSS, Atom and HTML as plain text."""

import html
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from html.entities import html5
from typing import Any

from iriis.core.errors import FileError
from iriis.core.text import shorten

_MOST_ITEMS = 50
_ROOT = re.compile(
    r"(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^>\[]|\[.*?\])*>)*+<(?:\w+:)?(rss|feed|RDF)[\s>/]",
    re.DOTALL,
)
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(#?\w+;)?", re.DOTALL)
_BLOCKS = "p div li tr td th br h1 h2 h3 h4 h5 h6 pre section article dt dd".split()


def feed_text(text: str) -> str | None:
    """A list of its items, newest first, or None if it is no feed."""
    if not _ROOT.match(text[:4096]):
        return None
    from lxml import etree  # type: ignore[import-untyped]

    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False)
    mended = _AMPERSAND.sub(_as_xml, text.lstrip())
    root = etree.fromstring(mended.encode(errors="replace"), parser)
    items = [] if root is None else list(root.iter("{*}item", "{*}entry"))
    if not items and (root is None or parser.error_log):
        raise FileError("The feed is broken or half written. Try later.")
    dated = [(_date(item), item) for item in items]
    dated.sort(key=lambda pair: pair[0] or datetime.min.replace(tzinfo=UTC), reverse=True)
    title = _field(next(root.iterfind("{*}channel"), root), "title")
    lines = [_item(item, date) for date, item in dated[:_MOST_ITEMS]] or ["The feed has no items."]
    if len(items) > _MOST_ITEMS:
        lines.append(f"[{len(items) - _MOST_ITEMS:,} older items are left out.]")
    return "\n".join(filter(None, [shorten(title, 200), *lines]))


def html_text(markup: str) -> str:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    page = etree.fromstring(f"<html>{markup}".encode(errors="replace"), parser)
    etree.strip_elements(page, "head", "script", "style", "template", "svg", with_tail=False)
    for element in page.iter(*_BLOCKS):
        gap = " " if element.tag in ("td", "th") else "\n"
        element.text, element.tail = gap + (element.text or ""), gap + (element.tail or "")
    lines = (" ".join(line.split()) for line in "".join(page.itertext()).splitlines())
    return "\n".join(filter(None, lines))


def _as_xml(found: re.Match[str]) -> str:
    """Feeds often hold a bare & or one of HTML's entities, either of which XML would lose."""
    name = found[1] or ""
    if found[0].startswith("<") or name.startswith("#"):
        return found[0]
    return html.escape(html5[name]) if name in html5 else f"&amp;{name}"


def _item(item: Any, date: datetime | None) -> str:
    title = shorten(_field(item, "title"), 200)
    summary = shorten(_field(item, "description", "summary", "content", "encoded"), 300)
    when = f"{date:%Y-%m-%d %H:%M} UTC: " if date else ""
    lines = dict.fromkeys(filter(None, (title, summary, _link(item))))
    return f"- {when}" + "\n  ".join(lines)


def _texts(item: Any, *names: str) -> list[str]:
    found = (each for name in names for each in item.iterfind(f"{{*}}{name}"))
    return list(filter(None, (" ".join(" ".join(each.itertext()).split()) for each in found)))


def _field(item: Any, *names: str) -> str:
    text = next(iter(_texts(item, *names)), "")[:20_000]
    return " ".join(html_text(text).split()) if "<" in text or "&" in text else text


def _link(item: Any) -> str:
    links = (each for each in item.iterfind("{*}link") if each.get("rel") in (None, "alternate"))
    addresses = ("".join((each.get("href") or each.text or "").split()) for each in links)
    return next((address for address in addresses if 0 < len(address) <= 500), "")


def _date(item: Any) -> datetime | None:
    for text in _texts(item, "pubDate", "published", "updated", "date"):
        for parse in (datetime.fromisoformat, parsedate_to_datetime):
            with suppress(ValueError, OverflowError):
                date = parse(text)
                return date.replace(tzinfo=date.tzinfo or UTC).astimezone(UTC)
    return None
