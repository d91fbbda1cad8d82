"""Documents: DOCX, ODT and RTF."""

import email
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from iriis.core.encodings import page_encoding
from iriis.core.errors import FileError
from iriis.core.text import clean
from iriis.files import kinds
from iriis.files.pieces import Piece, Source
from iriis.files.readers import open_document
from iriis.files.readers.drawings import Drawings
from iriis.files.readers.equations import equation
from iriis.files.readers.markdown import ABOVE, Row, aside, link, one_line, pieces, prose, table
from iriis.files.readers.package import (
    Element,
    Package,
    attribute,
    find,
    find_all,
    name_of,
    opened,
    value,
    whole_number,
)
from iriis.files.readers.refused import CUT_SHORT
from iriis.files.readers.web_page import html_blocks
from iriis.files.readers.word_lists import Lists

_BLOCKS = ("p", "tbl", "sdt", "customXml", "ins", "moveTo", "altChunk", "AlternateContent")
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "sectPr", "spPr", "rt", "cNvPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTE_MARKS = {"footnote": "", "endnote": "e"}
_TICKS = {"F0FC": "✓", "F0FB": "✗", "F0FE": "☒", "F0FD": "☒", "F0A8": "☐", "F06F": "☐"}
_FIELD_LINK = re.compile(r'HYPERLINK\s+"([^"]+)"')


def read(source: Source) -> Iterator[Piece]:
    if source.media_type == kinds.RTF:
        yield from pieces(_rtf(source.path.read_bytes()), source)
        return
    with opened(source.path) as package:
        is_open = source.media_type == kinds.ODT
        blocks = open_document.document(package) if is_open else _Document(package).blocks()
        yield from pieces(blocks, source)


def _rtf(data: bytes) -> list[str]:
    from striprtf.striprtf import rtf_to_text

    bare = re.sub(rb"\\[\\{}]", b"", data)
    if bare.count(b"{") > bare.count(b"}") and b"\\bin" not in bare:
        raise FileError(CUT_SHORT)
    text = rtf_to_text(data.decode("cp1252", "replace"), errors="replace")  # type: ignore[no-untyped-call]
    return prose(clean(text)).splitlines()


@dataclass(frozen=True)
class _Style:
    heading: int = 0
    list_name: str = ""
    level: int = 0

    def under(self, properties: Element | None) -> "_Style":
        if properties is None:
            return self
        outline = whole_number(value(properties, "outlineLvl"), self.heading - 1)
        return _Style(
            outline + 1 if 0 <= outline < 9 else 0,
            value(properties, "numPr/numId") or self.list_name,
            whole_number(value(properties, "numPr/ilvl"), self.level),
        )


class _Document:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._main = self._part = package.main_part()
        self._lists = Lists(next(self._parts("numbering"), None))
        self._styles = _styles(next(self._parts("styles"), None))
        self._tables_open = 0
        self._floating: list[str] = []  # Text boxes and charts wait for their paragraph to end.
        self._fields: list[str] = []
        self._comments: dict[str, str] = {}
        for part in self._parts("comments"):
            for each in part:
                said = aside("Comment", self._inside(each), attribute(each, "author"))
                self._comments[attribute(each, "id")] = said

    def blocks(self) -> Iterator[str]:
        yield from self._margins("Header")
        self._part = self._main
        for element in self._package.stream(self._main, *_BLOCKS, under="body"):
            yield from self._text(element).removesuffix("\n").split("\n")
        yield ""
        for kind, mark in _NOTE_MARKS.items():
            for part in self._parts(kind + "s"):
                for note in part:
                    if text := one_line(self._inside(note)):
                        yield f"[^{mark}{attribute(note, 'id')}]: {text}"
        yield from self._comments.values()  # Those attached to nothing.
        yield from self._margins("Footer")

    def _parts(self, kind: str) -> Iterator[Element]:
        for part in self._package.related(self._main, kind):
            self._part = part
            yield self._package.xml(part)

    def _margins(self, kind: str) -> Iterator[str]:
        self._tables_open += 1
        yield from dict.fromkeys(aside(kind, self._inside(e)) for e in self._parts(kind.lower()))
        self._tables_open -= 1
        yield ""

    def _inside(self, element: Element) -> str:
        return "".join(map(self._text, element))

    def _text(self, element: Element) -> str:
        match name := name_of(element):
            case "t":
                return str(element.text or "")
            case "r":
                text, shift = self._inside(element), value(element, "rPr/vertAlign")
                return "^" + text if shift == "superscript" and text.isdigit() else text
            case _ if name in _UNSEEN:
                return ""
            case "p":
                return self._paragraph(element)
            case "tbl":
                self._tables_open += 1
                rows = [self._row(row) for row in _children(element, "tr")]
                self._tables_open -= 1
                return f"\n{table(rows, nested=self._tables_open > 0)}\n\n"
            case "hyperlink":
                address = self._package.target(self._part, attribute(element, "id"))
                return link(self._inside(element), address)
            case "fldSimple":
                return link(self._inside(element), _linked(attribute(element, "instr")))
            case "fldChar" | "instrText":
                return self._field(element)
            case "footnoteReference" | "endnoteReference":
                return f"[^{_NOTE_MARKS[name.removesuffix('Reference')]}{attribute(element, 'id')}]"
            case "commentReference":
                return f" {self._comments.pop(attribute(element, 'id'), '')}"
            case "oMath":
                return equation(element)
            case "sym":
                return _TICKS.get(attribute(element, "char").upper(), "")
            case "AlternateContent":  # The same thing, for newer and for older programs.
                waiting = len(self._floating)
                for choice in element:
                    if (text := self._inside(choice)) or len(self._floating) > waiting:
                        return text
            case "txbxContent":
                self._floating.append(self._inside(element).strip())
            case "docPr" | "chart" | "relIds":
                self._floating += filter(None, Drawings(self._package, self._part).blocks(element))
            case "shape" if element.get("alt") or find(element, "textpath") is not None:
                self._floating.append(aside("Picture", element.get("alt", "")))
                self._floating.append(attribute(find(element, "textpath"), "string"))
                return self._inside(element)
            case "altChunk":
                return self._pasted(self._package.target(self._part, attribute(element, "id")))
            case _:
                return _CHARACTERS.get(name) or self._inside(element)
        return ""

    def _paragraph(self, paragraph: Element) -> str:
        outer, self._floating = self._floating, []
        text = self._inside(paragraph).strip()
        floating, self._floating = self._floating, outer
        properties = find(paragraph, "pPr")
        style = self._styles.get(value(properties, "pStyle"), _Style()).under(properties)
        gone = not text and find(properties, "rPr/del") is not None
        label = "" if gone else self._lists.next_label(style.list_name, style.level)
        if text and style.heading and not self._tables_open:
            text = f"\n{'#' * min(style.heading, 6)} {one_line(f'{label} {text}')}\n"
        elif text and label:
            text = f"{'  ' * min(style.level, 8)}{label} {prose(text)}"
        elif text:
            text = f"\n{prose(text)}\n"
        return (text and text + "\n") + "".join(f"\n{each}\n\n" for each in floating if each)

    def _row(self, row: Element) -> Row:
        cells: Row = {}
        column = whole_number(value(row, "trPr/gridBefore"))
        for cell in _children(row, "tc"):
            merge = find(cell, "tcPr/vMerge")
            continues = merge is not None and attribute(merge, "val") != "restart"
            cells[column] = self._inside(cell).strip() or (ABOVE if continues else "")
            column += max(1, whole_number(value(cell, "tcPr/gridSpan")))
        return cells if find(row, "trPr/del") is None else {}

    def _field(self, element: Element) -> str:
        """A field is a start, an instruction, its result as ordinary runs, and an end."""
        step = attribute(element, "fldCharType")
        if step == "begin":
            self._fields.append("")
            if (box := find(element, "ffData/checkBox")) is not None:
                states = find_all(box, "checked") + find_all(box, "default")
                return "☒" if states and attribute(states[0], "val") not in ("0", "false") else "☐"
            entries = find_all(element, "ffData/ddList/listEntry")
            chosen = whole_number(value(element, "ffData/ddList/result"))
            return "".join(attribute(each, "val") for each in entries[chosen : chosen + 1])
        if self._fields and step == "end":
            return f" ({address})" if (address := _linked(self._fields.pop())) else ""
        if self._fields and not step:
            self._fields[-1] += element.text or ""
        return ""

    def _pasted(self, part: str) -> str:
        """Programs that export to Word often just wrap a web page, for Word to convert."""
        with self._package.open(part, whole=True) as stream:
            data = stream.read()
        if data.startswith((b"PK", b"{\\rtf")):
            return "\n[An inserted document was not read. Saving the file in Word merges it.]\n\n"
        charset = None
        if part.endswith((".mht", ".mhtml")):
            for each in email.message_from_bytes(data).walk():
                page = each.get_payload(decode=True)
                if each.get_content_type() == "text/html" and isinstance(page, bytes):
                    data, charset = page, each.get_content_charset()
                    break
        return "\n".join(html_blocks([data.decode(page_encoding(data, charset), "replace")])) + "\n"


def _linked(instruction: str) -> str:
    return found[1] if (found := _FIELD_LINK.search(instruction)) else ""


def _children(element: Element, name: str) -> Iterator[Element]:
    """Rows and cells may be wrapped in content controls."""
    for child in element:
        if name_of(child) == name:
            yield child
        elif name_of(child) in ("sdt", "sdtContent", "customXml", "ins"):
            yield from _children(child, name)


def _styles(part: Element | None) -> dict[str, _Style]:
    elements = {attribute(each, "styleId"): each for each in find_all(part, "style")}

    def resolved(name: str, depth: int = 0) -> _Style:
        if name not in elements or depth > 10:
            return _Style()
        element = elements[name]
        style = resolved(value(element, "basedOn"), depth + 1).under(find(element, "pPr"))
        # A style's name is in English in every language of Word. Its id is not.
        named = re.fullmatch(r"title|heading (\d)", value(element, "name").lower())
        return replace(style, heading=int(named[1] or 1)) if named else style

    return {name: resolved(name) for name in elements}
