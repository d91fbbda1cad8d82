"""Presentations: PPTX and ODP."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from iriis.core.errors import FileError
from iriis.files import kinds
from iriis.files.pieces import Piece, Source
from iriis.files.readers.drawings import Drawings
from iriis.files.readers.markdown import aside, one_line, pieces
from iriis.files.readers.open_document import Content
from iriis.files.readers.package import (
    Element,
    Package,
    attribute,
    find,
    find_all,
    name_of,
    opened,
    whole_number,
)
from iriis.files.readers.refused import EMPTY

# Lengths are in PowerPoint's unit. Shapes whose tops are this close stand side by side.
_SAME_ROW = 180_000
_UNITS = {"cm": 360_000, "mm": 36_000, "in": 914_400, "pt": 12_700}

# Whether it is hidden, and its blocks of text.
_Slide = tuple[bool, list[str]]


@dataclass(frozen=True)
class _Shape:
    top: float
    left: float
    is_title: bool
    blocks: list[str]


def read(source: Source) -> Iterator[Piece]:
    with opened(source.path) as package:
        is_open = source.media_type == kinds.ODP
        slides = _open_slides(package) if is_open else _Presentation(package).slides()
        yield from pieces(_blocks(slides), source)


def _blocks(slides: Iterable[_Slide]) -> Iterator[str]:
    any_text = False
    for number, (hidden, blocks) in enumerate(slides, 1):
        yield from (f"## Slide {number}{' (hidden)' if hidden else ''}", "")
        for block in filter(None, blocks):
            any_text = True
            yield from (block, "")
    if not any_text:
        raise FileError(f"{EMPTY} If its slides are pictures, save it as PDF.")


def _in_reading_order(shapes: list[_Shape]) -> list[str]:
    """The title, then row by row from the left."""
    rows: list[list[_Shape]] = []
    for shape in sorted(filter(lambda each: any(each.blocks), shapes), key=lambda each: each.top):
        if not rows or shape.top - rows[-1][0].top > _SAME_ROW:
            rows.append([])
        rows[-1].append(shape)
    ordered = [shape for row in rows for shape in sorted(row, key=lambda each: each.left)]
    ordered.sort(key=lambda each: not each.is_title)
    return [block for shape in ordered for block in shape.blocks]


def _title(blocks: list[str]) -> list[str]:
    text = one_line(" ".join(blocks))
    return [text and f"### {text}"]


def _notes(text: str) -> str:
    return f"Notes: {text.strip()}" if text.strip() else ""


class _Presentation:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._main = package.main_part()
        self._layouts: dict[str, dict[str, Element]] = {}
        self._authors = {
            each.get("id"): each.get("name", "")
            for part in package.related(self._main, "commentAuthors", "authors")
            for each in package.xml(part)
        }

    def slides(self) -> Iterator[_Slide]:
        package = self._package
        for entry in find_all(package.xml(self._main), "sldIdLst/sldId"):
            part = package.target(self._main, attribute(entry, "id"))
            slide = package.xml(part)
            blocks = self._group(part, find_all(slide, "cSld/spTree/*"))
            for notes in package.related(part, "notesSlide"):
                shapes = find_all(package.xml(notes), ".//sp")
                bodies = (find(e, "txBody") for e in shapes if _role(e) in ("body", "obj", ""))
                blocks.append(_notes("\n".join(map(Drawings(package, notes).text, bodies))))
            for comments in package.related(part, "comments"):
                for each in package.xml(comments).iter("{*}cm", "{*}reply"):
                    text = each.findtext("{*}text")
                    text = text or Drawings(package, comments).text(find(each, "txBody"))
                    blocks.append(
                        aside("Comment", text, self._authors.get(each.get("authorId"), ""))
                    )
            yield slide.get("show") in ("0", "false"), blocks

    def _group(self, part: str, elements: list[Element]) -> list[str]:
        shapes = []
        for element in elements:
            role = _role(element)
            if name_of(element) == "grpSp":
                blocks = self._group(part, list(element))
            elif role != "sldNum":
                drawings = Drawings(self._package, part)
                blocks = list(drawings.blocks(element, bullets=role == "obj"))
            else:
                continue
            corner = find(element, ".//off")
            if corner is None and role:
                corner = self._layout(part).get(attribute(find(element, "*/nvPr/ph"), "idx"))
            top, left = (whole_number(attribute(corner, axis)) for axis in "yx")
            is_title = role in ("title", "ctrTitle")
            shapes.append(_Shape(top, left, is_title, _title(blocks) if is_title else blocks))
        return _in_reading_order(shapes)

    def _layout(self, part: str) -> dict[str, Element]:
        """Where the placeholders that were never moved are, by their number."""
        layout = next(iter(self._package.related(part, "slideLayout")), "")
        if layout and layout not in self._layouts:
            masters = {
                _role(shape): find(shape, ".//off")
                for master in self._package.related(layout, "slideMaster")
                for shape in find_all(self._package.xml(master), ".//sp")
            }
            places = self._layouts[layout] = {}
            for shape in find_all(self._package.xml(layout), ".//sp"):
                corner = find(shape, ".//off")
                inherited = masters.get(_role(shape), masters.get("body"))
                index = attribute(find(shape, "*/nvPr/ph"), "idx")
                places[index] = inherited if corner is None else corner
        return self._layouts.get(layout, {})


def _role(shape: Element) -> str:
    """The kind of placeholder that it is, if any."""
    placeholder = find(shape, "*/nvPr/ph")
    return "" if placeholder is None else str(placeholder.get("type", "obj"))


def _open_slides(package: Package) -> Iterator[_Slide]:
    content = Content(package)
    root = package.xml("content.xml")
    hidden = {
        attribute(style, "name")
        for style in find_all(root, "automatic-styles/style")
        if attribute(find(style, "drawing-page-properties"), "visibility") == "hidden"
    }
    for page in find_all(root, "body/presentation/page"):
        shapes = []
        for element in page:
            blocks, is_title = (
                [content.text(element).strip()],
                attribute(element, "class") == "title",
            )
            placed = next((each for each in element.iter() if attribute(each, "y")), None)
            top, left = (_length(attribute(placed, axis)) for axis in "yx")
            shapes.append(_Shape(top, left, is_title, _title(blocks) if is_title else blocks))
        notes = _notes("".join(map(content.inside, find_all(page, "notes"))))
        yield attribute(page, "style-name") in hidden, [*_in_reading_order(shapes), notes]


def _length(text: str) -> float:
    found = re.fullmatch(r"(-?\d+(?:\.\d+)?)(\w+)", text)
    return float(found[1]) * _UNITS.get(found[2], 0) if found else 0
