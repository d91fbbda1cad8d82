"""Shapes, tables, charts and SmartArt, which Word, Excel and PowerPoint all store alike."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from iriis.files.readers.cell_values import shown
from iriis.files.readers.equations import equation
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


@dataclass(frozen=True)
class Drawings:
    """Those of one part, whose relations lead to their links and their data."""

    package: Package
    part: str

    def blocks(self, element: Element, *, bullets: bool = False) -> Iterator[str]:
        """The text of a shape, or of all those inside `element`."""
        match name_of(element):
            case "txBody":
                yield self.text(element, bullets=bullets)
            case "tbl":
                yield table(map(self._row, find_all(element, "tr")))
            case "cNvPr" | "docPr":
                yield aside("Picture", element.get("descr") or element.get("title", ""))
            case "chart" if (part := self._part(element, "id")) in self.package:
                yield _chart(self.package.xml(part))
            case "relIds" if (part := self._part(element, "dm")) in self.package:
                yield _smart_art(self.package.xml(part))
            case "AlternateContent":
                choices = (list(filter(None, self.blocks(each))) for each in element)
                yield from next(filter(None, choices), ())
            case "spPr" | "extLst":
                pass
            case _:
                for child in element:
                    yield from self.blocks(child, bullets=bullets)

    def text(self, body: Element | None, *, bullets: bool = False) -> str:
        """With `bullets`, a paragraph is an item of a list unless it says otherwise."""
        lines = []
        numbers: Counter[int] = Counter()
        for paragraph in find_all(body, "p"):
            if not (text := prose("".join(map(self._run, paragraph)).strip())):
                continue
            level = min(8, whole_number(attribute(find(paragraph, "pPr"), "lvl")))
            marks = {name_of(each): each for each in find_all(paragraph, "pPr/*")}
            numbers = Counter({each: n for each, n in numbers.items() if each <= level})
            if "buAutoNum" in marks:
                number = whole_number(marks["buAutoNum"].get("startAt"), 1) + numbers[level]
                numbers[level] += 1
                text = f"{'  ' * level}{number}. {text}"
            elif "buChar" in marks or ((bullets or level) and "buNone" not in marks):
                text = f"{'  ' * level}- {text}"
            lines.append(text)
        return "\n".join(lines)

    def _run(self, run: Element) -> str:
        if name_of(run) == "br":
            return "\n"
        if name_of(run) == "AlternateContent":
            return equation(find(run, "Choice"))
        address = self._part(find(run, "rPr/hlinkClick"), "id")
        return link(equation(run), "" if address in self.package else address)

    def _row(self, row: Element) -> Row:
        return {
            column: ABOVE
            if cell.get("vMerge") in ("1", "true")
            else self.text(find(cell, "txBody"))
            for column, cell in enumerate(find_all(row, "tc"))
        }

    def _part(self, element: Element | None, name: str) -> str:
        return self.package.target(self.part, attribute(element, name))


def _words(element: Element | None) -> str:
    lines = find_all(element, ".//p")
    cached = (each.text or "" for each in find_all(element, ".//v"))
    return one_line(" ".join([*map(equation, lines), *cached]))


def _chart(chart: Element) -> str:
    titles = "; ".join(filter(None, map(_words, find_all(chart, ".//title"))))
    # Series with the same categories share a table.
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, Row]]] = defaultdict(list)
    for number, series in enumerate(find_all(chart, ".//ser"), 1):
        labels = tuple((_points(find(series, "cat")) or _points(find(series, "xVal"))).items())
        name = _words(find(series, "tx")) or f"Series {number}"
        for path, heading in (("val", name), ("yVal", name), ("bubbleSize", f"{name} (size)")):
            if points := _points(find(series, path)):
                tables[labels].append((heading, points))
    # The newer kinds, such as waterfalls, keep their data apart from their series.
    for number, data in enumerate(find_all(chart, "chartData/data"), 1):
        labels = tuple(_points(find(data, "strDim")).items())
        tables[labels].append((f"Series {number}", _points(find(data, "numDim"))))
    blocks = [aside("Chart", titles) or "[Chart]"]
    for labels, named in tables.items():
        columns = [("", dict(labels)), *named]
        rows: dict[int, Row] = defaultdict(dict)
        for column, (heading, points) in enumerate(columns):
            for index, text in {-1: heading, **points}.items():
                rows[index][column] = text
        blocks.append(table(rows[index] for index in sorted(rows)))
    return "\n\n".join(blocks)


def _points(data: Element | None) -> Row:
    code = "".join(each.text or "" for each in find_all(data, ".//formatCode"))
    points: Row = {}
    for point in find_all(data, ".//pt"):
        text, index = "".join(point.itertext()).strip(), whole_number(point.get("idx"))
        if name_of(point.getparent()).startswith("num"):
            with suppress(ValueError):
                text = shown(float(text), code)
        # Categories may have levels, of which the innermost comes first.
        points[index] = f"{text} {points.get(index, '')}".strip()
    return points


def _smart_art(data: Element) -> str:
    texts = {each.get("modelId"): _words(find(each, "t")) for each in find_all(data, "ptLst/pt")}
    children = defaultdict(list)
    joins = [e for e in find_all(data, "cxnLst/cxn") if e.get("type", "parOf") == "parOf"]
    for each in sorted(joins, key=lambda each: whole_number(each.get("srcOrd"))):
        children[each.get("srcId")].append(each.get("destId"))
    inner = {each.get("destId") for each in joins}
    waiting = [(node, 0) for node in sorted(texts, key=inner.__contains__)][::-1]
    lines = []
    while waiting:
        node, depth = waiting.pop()
        if (text := texts.pop(node, None)) is not None:
            lines += [f"{'  ' * min(depth, 8)}- {text}"] if text else []
            waiting += [(child, depth + bool(text)) for child in reversed(children[node])]
    return "\n".join(lines)
