"""Saved web pages and SVG drawings. Unlike a fetched page, one is kept whole, menus and all."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from lxml import etree  # type: ignore[import-untyped]

from iriis.core.encodings import encoding_of, page_encoding
from iriis.files import kinds
from iriis.files.pieces import Piece, Source
from iriis.files.readers.markdown import ABOVE, Row, aside, link, one_line, pieces, prose, table
from iriis.files.readers.package import SAFE_XML, name_of, naming_xml_faults, whole_number

_CHUNK = 1 << 20
_UNSEEN = {"script", "style", "template", "datalist", "rp", "rt", "metadata", "xml", "iframe"}
_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_PARAGRAPHS = {"p", "pre", "blockquote", "title", "table", "figure", "hr", "dl", *_HEADINGS}
_LINES = _PARAGRAPHS | {
    *("div", "br", "li", "ul", "ol", "dt", "dd", "tr", "td", "th", "caption", "figcaption"),
    *("section", "article", "header", "footer", "nav", "main", "aside", "address", "center"),
    *("form", "fieldset", "legend", "details", "summary", "option", "textarea", "text", "body"),
}
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_NO_ADDRESS = re.compile(r"#|javascript:|data:", re.I)


def read(source: Source) -> Iterator[Piece]:
    yield from pieces(_svg(source) if source.media_type == kinds.SVG else _html(source), source)


def _svg(source: Source) -> Iterator[str]:
    with naming_xml_faults(), source.path.open("rb") as file:
        drawing = etree.parse(file, etree.XMLParser(huge_tree=True, **SAFE_XML))
    # A label is often given twice: as HTML, and as plain text for programs that lack that.
    for choices in drawing.iterfind(".//{*}switch[{*}foreignObject]"):
        if "".join(choices[0].itertext()).strip():
            del choices[1:]
    for element in drawing.iter(
        "{*}title", "{*}desc", "{*}text", "{*}foreignObject", "{*}flowPara"
    ):
        etree.strip_elements(element, "{*}style", "{*}script", with_tail=False)
        for inner in element.iterdescendants():
            if name_of(inner) in _LINES or {"x", "y", "dy"} & set(inner.keys()):
                inner.text = f" {inner.text or ''}"
        if text := one_line("".join(element.itertext())):
            yield prose(text)


def _html(source: Source) -> Iterator[str]:
    with source.path.open("rb") as file:
        encoding = page_encoding(file.read(_CHUNK))
        file.seek(0)
        # A page that was saved again often still declares its former encoding.
        found = encoding_of(iter(partial(file.read, _CHUNK), b""))
    if found.startswith("utf") or encoding.lower().startswith("utf"):
        encoding = found
    with source.path.open(encoding=encoding, errors="replace") as text:
        yield from html_blocks(iter(partial(text.read, _CHUNK // 16), ""))


def html_blocks(chunks: Iterable[str]) -> Iterator[str]:
    page = _Page()
    parser = etree.HTMLParser(target=page, encoding="utf-8", no_network=True, huge_tree=True)
    parser.feed(b" ")
    for chunk in chunks:
        parser.feed(chunk.replace("\0", "").encode(errors="replace"))
        yield from page.take()
    parser.close()
    yield from page.take()


@dataclass
class _Table:
    """`outside` holds the lines that came before it, and its caption."""

    outside: list[str]
    rows: list[Row] = field(default_factory=list)
    merged_until: dict[int, int] = field(default_factory=dict)
    column: int = 0
    has_header: bool = False
    has_tables: bool = False

    def start_row(self) -> None:
        self.merged_until = {c: end for c, end in self.merged_until.items() if end > len(self.rows)}
        self.rows.append({})
        self.column = 0

    def add(self, text: str, facts: Mapping[str, str]) -> None:
        if not self.rows:
            self.start_row()
        while self.column in self.merged_until:
            self.rows[-1][self.column] = ABOVE
            self.column += 1
        self.rows[-1][self.column] = text
        columns = range(
            self.column, self.column + min(100, whole_number(facts.get("colspan")) or 1)
        )
        if (span := whole_number(facts.get("rowspan"))) > 1:
            self.merged_until |= dict.fromkeys(columns, len(self.rows) + span - 1)
        self.column = columns.stop

    def text(self, *, nested: bool) -> str:
        # Mail and older pages use tables for their layout.
        if not self.has_header and (self.has_tables or all(len(row) < 2 for row in self.rows)):
            cells = (cell for row in self.rows for cell in row.values())
            return "\n\n".join(cell for cell in cells if cell and cell != ABOVE)
        return table(self.rows, nested=nested)


class _Page:
    """Takes the parser's events, so no tree is built and no depth is too great."""

    def __init__(self) -> None:
        self._lines = self._finished = list[str]()
        self._words: list[str] = []
        self._prefix = ""
        self._open: list[tuple[str, Mapping[str, str]]] = []
        self._unseen = self._verbatim = 0
        self._lists: list[int | None] = []
        self._tables: list[_Table] = []
        self._link: tuple[int, str] | None = None

    def take(self) -> list[str]:
        taken = self._finished.copy()
        self._finished.clear()
        return taken

    def start(self, tag: str, facts: Mapping[str, str]) -> None:
        facts = dict(facts)
        hidden = "hidden" in facts or _HIDING.search(facts.get("style", ""))
        # A page may hide itself until its scripts have run.
        if self._unseen or tag in _UNSEEN or (hidden and tag not in ("html", "body")):
            self._unseen += 1
            return
        self._open.append((tag, facts))
        self._break(tag)
        match tag:
            case "a" if not _NO_ADDRESS.match(address := facts.get("href", "").strip()):
                self._link = len(self._words), address
            case "img" if picture := aside("Picture", facts.get("alt", "")):
                self._words.append(f" {picture} ")
            case "input" if facts.get("type") in ("checkbox", "radio"):
                self._words.append("☒ " if "checked" in facts else "☐ ")
            case "input" if facts.get("type") not in ("hidden", "password"):
                self._words.append(f" {facts.get('value', '')} ")
            case "sup":
                self._words.append("^")
            case "pre":
                self._verbatim += 1
            case "ul" | "ol":
                self._lists.append(whole_number(facts.get("start"), 1) if tag == "ol" else None)
            case "li":
                number = self._lists[-1] if self._lists else None
                self._prefix = "  " * min(8, len(self._lists) - 1)
                self._prefix += "- " if number is None else f"{number}. "
                if number is not None:
                    self._lists[-1] = number + 1
            case "table":
                if self._tables:
                    self._tables[-1].has_tables = True
                self._tables.append(_Table(self._lines))
            case "tr" if self._tables:
                self._tables[-1].start_row()
            case "td" | "th" if self._tables:
                self._tables[-1].has_header |= tag == "th"
                self._lines = []
            case _ if tag in _HEADINGS:
                self._prefix = _HEADINGS[tag]

    def end(self, _: str) -> None:
        if self._unseen:
            self._unseen -= 1
            return
        tag, facts = self._open.pop() if self._open else ("", {})
        self._break(tag)
        match tag:
            case "a":
                self._write_link()
                self._link = None
            case "button" | "label":
                self._words.append(" ")
            case "pre":
                self._verbatim -= 1
            case "ul" | "ol":
                self._lists.pop()
            case "td" | "th" if self._tables and self._lines is not self._tables[-1].outside:
                self._tables[-1].add("\n".join(self._lines).strip(), facts)
                self._lines = self._tables[-1].outside
            case "table":
                ended = self._tables.pop()
                self._lines = ended.outside
                self._lines += [ended.text(nested=any(t.has_header for t in self._tables[-3:])), ""]
            case _ if tag == "li" or tag in _HEADINGS:
                self._prefix = ""

    def data(self, text: str) -> None:
        if not self._unseen:
            self._words.append(text)

    def close(self) -> None:
        self._unseen = 0
        while self._open:
            self.end("")
        self._break("p")

    def _write_link(self) -> None:
        if self._link:
            start, address = self._link
            text = "".join(self._words[start:])
            self._words[start:] = [link(text, address)]
            self._link = None if text.strip() else (0, address)

    def _break(self, tag: str) -> None:
        if tag not in _LINES:
            return
        self._write_link()
        text = "".join(self._words)
        self._words = []
        if text := text.strip("\n").rstrip() if self._verbatim else one_line(text):
            self._lines.append(self._prefix + prose(text))
            self._prefix = ""
        if tag in _PARAGRAPHS and not self._lists and self._lines[-1:] != [""]:
            self._lines.append("")
