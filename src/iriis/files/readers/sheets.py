"""Workbooks: XLSX, XLS and ODS."""

import io
import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any

from iriis.core.errors import FileError
from iriis.core.text import clean
from iriis.files import kinds
from iriis.files.pieces import Piece, Source
from iriis.files.readers.cell_values import BUILT_IN, moment, shown
from iriis.files.readers.drawings import Drawings
from iriis.files.readers.markdown import ABOVE, Row, aside, link, one_line, pieces, table_lines
from iriis.files.readers.open_document import Content
from iriis.files.readers.package import (
    Element,
    Package,
    attribute,
    find,
    find_all,
    opened,
    whole_number,
)
from iriis.files.readers.refused import CUT_SHORT, EMPTY, ENCRYPTED

_ADDRESS = re.compile(r"([A-Z]{1,3})\$?(\d{1,7})")
_AFTER_CELLS = re.compile(rb"(mergeCell|hyperlink) ([^<>]*)>")
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_REFERENCE = re.compile(r'"[^"]*"|(?<![\w.])(\$?)([A-Z]{1,3})(\$?)(\d{1,7})(?![\w(!])')

# Its name, whether it is hidden, its rows, and whatever else is on it.
_Sheet = tuple[str, bool, Iterable[Row], Iterable[str]]


def read(source: Source) -> Iterator[Piece]:
    if source.media_type == kinds.XLS:
        yield from pieces(_blocks(_old_sheets(source)), source)
        return
    with opened(source.path) as package:
        book = Content(package) if source.media_type == kinds.ODS else _Workbook(package)
        yield from pieces(_blocks(book.sheets()), source)


def _blocks(sheets: Iterable[_Sheet]) -> Iterator[str]:
    any_text = False
    for name, hidden, rows, others in sheets:
        yield from ("", f"## {one_line(name)}{' (hidden)' if hidden else ''}", "")
        for line in table_lines(rows):
            any_text = True
            yield line
        for block in filter(None, others):
            any_text = True
            yield from ("", block)
    if not any_text:
        raise FileError(EMPTY)


@dataclass
class _Extras:
    """What a sheet keeps apart from its cells, by row and then column. Both count from 0."""

    merged_until: dict[int, dict[int, int]] = field(default_factory=dict)
    comments: dict[int, Row] = field(default_factory=dict)
    links: dict[int, Row] = field(default_factory=dict)

    def comment(self, row: int, column: int, text: str, author: str) -> None:
        cells = self.comments.setdefault(row, {})
        said = aside("Comment", text.removeprefix(f"{author}:"), author)
        cells[column] = f"{cells.get(column, '')} {said}"

    def added_to(self, rows: Iterable[tuple[int, Row]]) -> Iterator[Row]:
        merged: dict[int, int] = {}
        for number, row in rows:
            for column, address in self.links.get(number, {}).items():
                row[column] = link(row.get(column, ""), address)
            for column, said in self.comments.pop(number, {}).items():
                row[column] = row.get(column, "") + said
            if merged := {column: end for column, end in merged.items() if end >= number}:
                row = dict(sorted((dict.fromkeys(merged, ABOVE) | row).items()))
            merged |= self.merged_until.get(number, {})
            yield row

    def stray_comments(self) -> Iterator[str]:
        for number, cells in self.comments.items():
            yield from (f"{_letters(column)}{number + 1}:{said}" for column, said in cells.items())


class _Workbook:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._main = package.main_part()
        self._book = package.xml(self._main)
        self._from_1904 = attribute(find(self._book, "workbookPr"), "date1904") in ("1", "true")
        self._strings = [
            _string(each)
            for part in package.related(self._main, "sharedStrings")
            for each in package.stream(part, "si")
        ]
        styles = next(self._parts(self._main, "styles"), None)
        codes = BUILT_IN | {
            whole_number(each.get("numFmtId")): each.get("formatCode", "")
            for each in find_all(styles, "numFmts/numFmt")
        }
        self._formats = {
            str(index): codes.get(whole_number(each.get("numFmtId")), "")
            for index, each in enumerate(find_all(styles, "cellXfs/xf"))
        }
        self._shared_formulas: dict[str, tuple[str, int, int]] = {}

    def sheets(self) -> Iterator[_Sheet]:
        for sheet in find_all(self._book, "sheets/sheet"):
            part = self._package.target(self._main, attribute(sheet, "id"))
            if part:  # A module of macros is listed as a sheet, and has no part.
                extras = self._extras(part)
                hidden = sheet.get("state", "visible") != "visible"
                rows = extras.added_to(self._rows(part))
                yield sheet.get("name", ""), hidden, rows, self._others(part, extras)

    def _parts(self, part: str, kind: str) -> Iterator[Element]:
        return map(self._package.xml, self._package.related(part, kind))

    def _others(self, part: str, extras: _Extras) -> Iterator[str]:
        yield from extras.stray_comments()
        for drawing in self._package.related(part, "drawing"):
            yield from Drawings(self._package, drawing).blocks(self._package.xml(drawing))

    def _extras(self, part: str) -> _Extras:
        extras = _Extras()
        people = {
            each.get("id"): each.get("displayName", "")
            for listing in self._parts(self._main, "person")
            for each in listing
        }
        for thread in self._parts(part, "threadedComment"):
            for each in find_all(thread, "threadedComment"):
                text, author = each.findtext("{*}text", ""), people.get(each.get("personId"), "")
                extras.comment(*_place(each.get("ref", "")), text, author)
        for notes in self._parts(part, "comments"):
            authors = dict(enumerate(each.text or "" for each in find_all(notes, "authors/author")))
            for each in find_all(notes, "commentList/comment"):
                author = authors.get(whole_number(each.get("authorId")), "")
                if not author.startswith("tc="):  # A thread's copy, for older programs.
                    extras.comment(*_place(each.get("ref", "")), _string(each), author)
        # These follow the cells. Searching for them costs far less than parsing the sheet twice.
        with self._package.open(part) as stream:
            rest = b""
            while chunk := stream.read(1 << 20):
                text, _, rest = (rest[-4096:] + chunk).rpartition(b">")
                if b"mergeCell " in text or b"hyperlink " in text:
                    for kind, facts in _AFTER_CELLS.findall(text + b">"):
                        self._note(extras, part, kind, facts.decode(errors="replace"))
        return extras

    def _note(self, extras: _Extras, part: str, kind: bytes, written: str) -> None:
        facts = dict(re.findall(r"""\b(ref|id)=["']([^"']*)""", written))
        first, _, last = facts.get("ref", "").partition(":")
        row, column = _place(first)
        if kind == b"hyperlink":
            address = self._package.target(part, facts.get("id", ""))
            extras.links.setdefault(row, {})[column] = address
        elif (end := _place(last)[0]) > row:
            extras.merged_until.setdefault(row, {})[column] = end

    def _rows(self, part: str) -> Iterator[tuple[int, Row]]:
        number = -1
        for element in self._package.stream(part, "row", under="sheetData"):
            number = whole_number(element.get("r"), number + 2) - 1
            row, column = {}, -1
            for cell in element:
                letters = cell.get("r", "").rstrip("0123456789")
                column = _column(letters) if letters else column + 1
                if len(cell) and (text := self._cell(cell, number, column)):
                    row[column] = text
            yield number, row

    def _cell(self, cell: Element, row: int, column: int) -> str:
        kind, text, formula = cell.get("t", "n"), "", ""
        for child in cell:
            if (tag := child.tag).endswith("}v"):
                text = child.text or ""
            elif tag.endswith("}is"):
                return _string(child)
            elif tag.endswith("}f"):
                formula = child.text or ""
                if (shared := child.get("si")) and formula:
                    self._shared_formulas[shared] = formula, row, column
                elif shared in self._shared_formulas and not cell.findtext("{*}v"):
                    formula, top, left = self._shared_formulas[shared]
                    formula = _moved(formula, row - top, column - left)
        if not text:
            return f"={formula}" if formula and kind != "str" else ""
        with suppress(ValueError, IndexError):
            match kind:
                case "s":
                    return self._strings[int(text)]
                case "n":
                    code = self._formats.get(cell.get("s", "0"), "")
                    return shown(float(text), code, from_1904=self._from_1904)
                case "b":
                    return "TRUE" if text in ("1", "true") else "FALSE"
                case "d":
                    return moment(datetime.fromisoformat(text).replace(tzinfo=None))
        return text


def _string(element: Element) -> str:
    runs = (each for each in element.iter("{*}t") if not each.getparent().tag.endswith("}rPh"))
    text = "".join(each.text or "" for each in runs)
    return clean(_ESCAPED.sub(lambda code: chr(int(code[1], 16)), text)) if "_x" in text else text


@lru_cache(maxsize=1 << 14)
def _column(letters: str) -> int:
    places = enumerate(reversed(letters[:3].upper()))
    return int(sum((ord(letter) - 64) * 26**place for place, letter in places)) - 1


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def _place(address: str) -> tuple[int, int]:
    found = _ADDRESS.search(address)
    return (int(found[2]) - 1, _column(found[1])) if found else (0, 0)


def _moved(formula: str, down: int, right: int) -> str:
    """A formula that was filled across cells is stored only in the first."""

    def move(found: re.Match[str]) -> str:
        if not found[2]:
            return found[0]
        letters = found[2] if found[1] else _letters(_column(found[2]) + right)
        return f"{found[1]}{letters}{found[3]}{int(found[4]) + (0 if found[3] else down)}"

    return _REFERENCE.sub(move, formula)


def _old_sheets(source: Source) -> Iterator[_Sheet]:
    import xlrd  # type: ignore[import-untyped]

    def text(cell: Any) -> str:
        if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            key = book.xf_list[cell.xf_index].format_key
            code = getattr(book.format_map.get(key), "format_str", "") or BUILT_IN.get(key, "")
            return shown(cell.value, code, from_1904=book.datemode == 1)
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if cell.value else "FALSE"
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code.get(cell.value, "#ERROR"))
        return clean(cell.value)

    faults = xlrd.XLRDError, xlrd.compdoc.CompDocError
    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True}
    try:
        with xlrd.open_workbook(source.path, io.StringIO(), **options) as book:
            for sheet in book:
                extras = _Extras()
                for top, below, left, _ in sheet.merged_cells:
                    extras.merged_until.setdefault(top, {})[left] = below - 1
                for place, note in sheet.cell_note_map.items():
                    extras.comment(place[0], place[1], note.text, note.author)
                for (top, left), each in sheet.hyperlink_map.items():
                    if each.type == "url":
                        extras.links.setdefault(top, {})[left] = each.url_or_path
                rows = (
                    {column: text(cell) for column, cell in enumerate(row) if cell.value != ""}
                    for row in sheet.get_rows()
                )
                whole = extras.added_to(enumerate(rows))
                yield sheet.name, sheet.visibility > 0, whole, extras.stray_comments()
                book.unload_sheet(sheet.number)
    except (*faults, struct.error, LookupError, AssertionError, UnicodeError) as error:
        raise FileError(ENCRYPTED if "encrypted" in str(error) else CUT_SHORT) from None
