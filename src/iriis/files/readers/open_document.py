"""LibreOffice's formats: ODT, ODP and ODS."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import groupby

from iriis.core.errors import FileError
from iriis.files.readers.cell_values import moment, shown
from iriis.files.readers.markdown import ABOVE, Row, aside, link, one_line, prose, table
from iriis.files.readers.package import (
    Element,
    Package,
    attribute,
    find,
    find_all,
    name_of,
    whole_number,
)
from iriis.files.readers.refused import ENCRYPTED, EXPANDS

_MOST_REPEATED_CELLS = 1_000_000
_UNSEEN = {"tracked-changes", "binary-data", "forms", "notes", "page-number", "number"}
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}


def document(package: Package) -> Iterator[str]:
    content = Content(package)
    pages = (
        find_all(package.xml("styles.xml"), ".//master-page/*") if "styles.xml" in package else []
    )

    def margins(kind: str) -> dict[str, None]:
        found = (each for each in pages if name_of(each).startswith(kind.lower()))
        return dict.fromkeys(aside(kind, content.text(each)) for each in found)

    yield from margins("Header")
    for element in find_all(package.xml("content.xml"), "body/*/*"):
        yield from ("", content.text(element).strip())
    yield from ("", *margins("Footer"))


class Content:
    def __init__(self, package: Package) -> None:
        manifest = "META-INF/manifest.xml"
        if manifest in package and find_all(package.xml(manifest), ".//encryption-data"):
            raise FileError(ENCRYPTED)
        self._package = package
        self._repeated = 0
        self._tables_open = 0

    def text(self, element: Element) -> str:
        match name := name_of(element):
            case _ if name in _UNSEEN:
                return ""
            case "p":
                return prose(self._inline(element).strip()) + "\n"
            case "h":
                level = min(6, whole_number(attribute(element, "outline-level"), 1))
                return f"{'#' * level} {one_line(self._inline(element))}\n"
            case "span":
                return self._inline(element)
            case "a":
                address = attribute(element, "href")
                return link(self._inline(element), "" if address.startswith("#") else address)
            case "list-item":
                text = self.inside(element).strip().replace("\n", "\n  ")
                return text and f"{'  ' if name_of(element[0]) == 'list' else '- '}{text}\n"
            case "table":
                self._tables_open += 1
                rows = list(self.rows(_rows_of(element)))
                self._tables_open -= 1
                return f"\n{table(rows, nested=self._tables_open > 0)}\n\n"
            case "note":
                return " " + aside("Note", "".join(map(self.text, find_all(element, "note-body"))))
            case "annotation":
                said = "".join(self.text(e) for e in element if name_of(e) in ("p", "list"))
                author = "".join(each.text or "" for each in find_all(element, "creator"))
                return f" {aside('Comment', said, author)} "
            case "title" | "desc" if "svg" in element.tag:
                return aside("Picture", element.text or "") + "\n"
            case "object":
                return self._embedded(attribute(element, "href").removeprefix("./"))
            case "frame" | "custom-shape":
                return "\n" + self.inside(element)
        return _CHARACTERS.get(name) or self._inline(element)

    def inside(self, element: Element) -> str:
        return "".join(map(self.text, element))

    def _inline(self, element: Element) -> str:
        return (element.text or "") + "".join(self.text(e) + (e.tail or "") for e in element)

    def _embedded(self, folder: str) -> str:
        """A chart's titles and data, or a formula as it was typed."""
        part = f"{folder.rstrip('/')}/content.xml"
        if part not in self._package:
            return ""
        root = self._package.xml(part)
        if name_of(root) == "math":
            return one_line("".join((find_all(root, ".//annotation") or [root])[0].itertext()))
        for each in find_all(root, ".//table-cell/g"):
            each.clear()  # It names the cells that the data came from.
        titles = "; ".join(one_line(self.inside(each)) for each in find_all(root, ".//title"))
        tables = "".join(map(self.text, find_all(root, ".//table")))
        return f"{aside('Chart', titles) or '[Chart]'}\n{tables}"

    def sheets(self) -> Iterator[tuple[str, bool, Iterator[Row], list[str]]]:
        """Name, whether hidden, rows, and the text of shapes, which is whole after the rows."""
        hidden = set()
        elements = self._package.stream("content.xml", "style", "shapes", "table-row")
        for sheet, group in groupby(elements, lambda e: next(e.iterancestors("{*}table"), None)):
            if sheet is None:
                for style in group:
                    if attribute(find(style, "table-properties"), "display") == "false":
                        hidden.add(attribute(style, "name"))
                continue
            shapes: list[str] = []
            rows = self.rows(self._without_shapes(group, shapes))
            yield attribute(sheet, "name"), attribute(sheet, "style-name") in hidden, rows, shapes

    def _without_shapes(self, elements: Iterator[Element], shapes: list[str]) -> Iterator[Element]:
        for element in elements:
            is_row = name_of(element) == "table-row"
            for shape in element.iterfind("*/*") if is_row else element:
                if "drawing" in shape.tag:
                    shapes.append(self.text(shape).strip())
                    shape.clear()
            if is_row:
                yield element

    def rows(self, elements: Iterator[Element]) -> Iterator[Row]:
        merged_until: dict[int, int] = {}
        number = 0
        for element in elements:
            merged_until = {column: end for column, end in merged_until.items() if end > number}
            row, column = dict.fromkeys(merged_until, ABOVE), 0
            for cell in element:
                times = max(1, whole_number(attribute(cell, "number-columns-repeated")))
                if text := self._cell(cell):
                    self._count_repeats(times - 1)
                    row |= dict.fromkeys(range(column, column + times), text)
                    if (span := whole_number(attribute(cell, "number-rows-spanned"))) > 1:
                        merged_until[column] = number + span
                column += times
            times = max(1, whole_number(attribute(element, "number-rows-repeated")))
            number += times
            if set(row.values()) - {ABOVE}:
                self._count_repeats((times - 1) * len(row))
                yield from [dict(sorted(row.items()))] * times

    def _count_repeats(self, cells: int) -> None:
        self._repeated += cells
        if self._repeated > _MOST_REPEATED_CELLS:
            raise FileError(EXPANDS)

    def _cell(self, cell: Element) -> str:
        facts = {key.rpartition("}")[2]: text for key, text in reversed(cell.items())}
        comments = "".join(map(self.text, find_all(cell, "annotation"))).rstrip()
        text = "".join(self.text(each) for each in cell if name_of(each) != "annotation").strip()
        with suppress(KeyError, ValueError):
            match facts["value-type"]:
                case "float" if not (text.isdigit() and text.startswith("0")):
                    text = shown(float(facts["value"]))
                case "percentage":
                    text = shown(float(facts["value"]), "0.00%")
                case "currency":
                    text = shown(float(facts["value"]), f"[${facts['currency']}]0.00")
                case "date":
                    text = moment(datetime.fromisoformat(facts["date-value"]))
        if not len(cell) and "value-type" not in facts:
            text = facts.get("formula", "").removeprefix("of:")
        return text + comments


def _rows_of(element: Element) -> Iterator[Element]:
    for child in element:
        yield from [child] if name_of(child) == "table-row" else _rows_of(child)
