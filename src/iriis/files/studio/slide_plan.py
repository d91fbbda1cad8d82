"""Decides what goes on which slide, and how large, so that nothing overflows. Sizes are points."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from iriis.core.errors import FileError
from iriis.core.text import shorten
from iriis.files.studio.markdown import Block, Paragraph, Picture, Rule, Span, Spans, Table, plain
from iriis.files.studio.text import wrap

Box = tuple[float, float, float, float]

WIDTH, HEIGHT = 960, 540
TITLE: Box = (60, 28, 840, 76)
BODY: Box = (60, 124, 840, 366)
HALVES: tuple[Box, Box] = ((60, 124, 350, 366), (434, 124, 466, 366))
COVER_TITLE: Box = (90, 110, 780, 180)
COVER_TEXT: Box = (90, 310, 780, 150)
LINE = 1.25
GAP = 0.5
INDENT = 1.5
CODE = 0.75
CELL_PADDING = 0.4
CAPTION = 13

_MOST_SLIDES = 150
_SIZES = (24, 22, 20, 18)
_LEAST_PICTURE = 230
_BETWEEN = 12
_NOTES = re.compile(r"^[ \t]*(?:speaker(?:'s)? notes?|notes)\s*:\s*", re.IGNORECASE | re.MULTILINE)


@dataclass
class Piece:
    content: list[Paragraph] | Table | Picture
    box: Box
    size: float


@dataclass
class Slide:
    title: Paragraph
    layout: Literal["cover", "section", "content", "halves"] = "content"
    pieces: list[Piece] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class _Section:
    title: Paragraph
    blocks: list[Paragraph | Table | Picture] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def plan_slides(blocks: list[Block]) -> list[Slide]:
    slides: list[Slide] = []
    for section in _sections(blocks):
        made = _slides(section, opening=not slides)
        made[0].notes = section.notes
        if len(made) > 1 and section.title.spans:
            for number, slide in enumerate(made, 1):
                count = Span(f" ({number}/{len(made)})")
                slide.title = replace(section.title, spans=(*section.title.spans, count))
        slides += made
        if len(slides) > _MOST_SLIDES:
            raise FileError(
                f"It comes to more than {_MOST_SLIDES} slides. Split it, or shorten it."
            )
    return slides


def fitting_size(text: str, box: Box, largest: int) -> int:
    for size in range(largest, 11, -1):
        if len(wrap(text, box[2] / size / 1.1)) * size * LINE <= box[3]:
            return size
    raise FileError(f"“{shorten(text, 40)}” is too long for a title. Shorten it.")


def caption_height(caption: str, across: float) -> float:
    return len(wrap(caption, across / CAPTION)) * CAPTION * LINE + 6 if caption else 0


def row_heights(table: Table, across: float, size: float) -> list[float]:
    size, widths = table.fit(across, size)
    return [
        max(
            len(wrap(plain(cell), (width / size - 1.2) / 1.1))
            for cell, width in zip(row, widths, strict=True)
        )
        * size
        * LINE
        + 2 * CELL_PADDING * size
        for row in table.rows
    ]


def _sections(blocks: list[Block]) -> Iterator[_Section]:
    levels = [each.level for each in blocks if isinstance(each, Paragraph) and each.level]
    deepest = max(2, min(levels[1:], default=2)) if len(levels) > 2 else 2
    section, in_notes = _Section(Paragraph(())), False
    for block in [*blocks, Rule()]:
        untitled = not (section.title.spans or section.blocks or section.notes)
        titles = isinstance(block, Paragraph) and 0 < block.level <= (6 if untitled else deepest)
        if titles or isinstance(block, Rule):
            if not untitled:
                yield section
            section = _Section(block if isinstance(block, Paragraph) else Paragraph(()))
            in_notes = False
        elif not isinstance(block, Paragraph):
            section.blocks.append(block)
        elif in_notes:
            section.notes.append(block.text)
        elif block.kind != "code" and (mark := _NOTES.search(block.text)):
            if before := block.text[: mark.start()].rstrip():
                section.blocks.append(replace(block, spans=_slice(block.spans, 0, len(before))))
            section.notes.append(block.text[mark.end() :])
            in_notes = True
        else:
            section.blocks.append(block)


def _slides(section: _Section, *, opening: bool) -> list[Slide]:
    title, blocks = section.title, section.blocks
    texts = [each for each in blocks if isinstance(each, Paragraph)]
    pictures = [each for each in blocks if isinstance(each, Picture)]
    brief = texts == blocks and not any(each.depth or each.kind == "code" for each in texts)
    if not blocks or (opening and title.level == 1 and brief and _fits(texts, COVER_TEXT, 20)):
        pieces = [Piece(texts, COVER_TEXT, 20)] if texts else []
        return [Slide(title, "cover" if opening else "section", pieces)]
    if texts and len(pictures) == 1 and len(blocks) == len(texts) + 1:
        near, far = HALVES
        if title.leftward:
            near, far = ((WIDTH - x - across, y, across, down) for x, y, across, down in HALVES)
        for size in (20, 18, 16):
            if _fits(texts, near, size):
                pieces = [Piece(texts, near, size), Piece(pictures[0], far, size)]
                return [Slide(title, "halves", pieces)]
    for size in _SIZES:
        if len(pages := _flow(blocks, size)) == 1:
            break
    else:
        # As few slides as before, and filled evenly, so that the last is not a lone line.
        for share in (0.6, 0.7, 0.8, 0.9) if texts == blocks else ():
            if len(even := _flow(blocks, size, BODY[3] * share)) == len(pages):
                pages = even
                break
    return [Slide(title, pieces=pieces) for pieces in pages]


def _lines(block: Paragraph, across: float, size: float) -> list[str]:
    ems = across / size - INDENT * (block.depth + (block.kind == "quote"))
    if block.kind == "code":
        each = int(ems / CODE / 0.61)
        # Any character takes as much room as another, so wrap a text of like letters.
        likeness = re.sub(r"[!-~]| (?= )", "x", block.text)
        cuts = [len(line) for line in wrap(likeness, each * 0.5)]
        return [block.text[sum(cuts[:n]) :][:cut] for n, cut in enumerate(cuts)]
    wider = block.level or any(span.bold or span.code for span in block.spans)
    return wrap(block.text, ems / (1.12 if wider else 1.02))


def _line_height(block: Paragraph, size: float) -> float:
    return size * LINE * (CODE if block.kind == "code" else 1)


def _fits(texts: list[Paragraph], box: Box, size: float) -> bool:
    heights = (len(_lines(each, box[2], size)) * _line_height(each, size) for each in texts)
    return sum(heights) + GAP * size * len(texts) <= box[3]


def _slice(spans: Spans, start: int, end: int) -> Spans:
    kept, at = [], 0
    for span in spans:
        if text := span.text[max(start - at, 0) : max(end - at, 0)]:
            kept.append(replace(span, text=text))
        at += len(span.text)
    return tuple(kept)


def _flow(
    blocks: list[Paragraph | Table | Picture], size: float, down: float = BODY[3]
) -> list[list[Piece]]:
    """Top to bottom, and on to another slide when one is full."""
    left, top, across, _ = BODY
    pages: list[list[Piece]] = [[]]
    waiting, used = blocks[::-1], 0.0
    while waiting:
        block, page = waiting.pop(), pages[-1]
        last = page[-1].content if page else None
        joins = isinstance(block, Paragraph) and isinstance(last, list)
        used += _BETWEEN if page and not joins else 0
        taken, height, rest = _take(block, size, down - used, alone=not page)
        if isinstance(taken, Paragraph) and isinstance(last, list):
            last.append(taken)
            page[-1].box = (*page[-1].box[:3], page[-1].box[3] + height)
        elif isinstance(taken, Table):
            page.append(Piece(taken, (left, top + used, across, height), _table_size(size)))
        elif taken:
            content = [taken] if isinstance(taken, Paragraph) else taken
            page.append(Piece(content, (left, top + used, across, height), size))
        used += height
        if rest:
            waiting.append(rest)
            pages.append([])
            used = 0
    return pages


def _table_size(size: float) -> float:
    return size - 6 if size > 18 else 13


def _take(
    block: Paragraph | Table | Picture, size: float, room: float, *, alone: bool
) -> tuple[Paragraph | Table | Picture | None, float, Paragraph | Table | Picture | None]:
    """The part that fits in the room, its height, and the part that does not."""
    if isinstance(block, Picture):
        return (block, room, None) if alone or room >= _LEAST_PICTURE else (None, 0, block)
    if isinstance(block, Table):
        heights = row_heights(block, BODY[2], _table_size(size))
        count = sum(sum(heights[: n + 1]) <= room for n in range(min(len(heights), 60)))
        if count == len(heights):
            return block, sum(heights), None
        if alone and count < 2 and size == _SIZES[-1]:
            raise FileError("A table's row is too long for a slide. Shorten it, or use a list.")
        if count < 3 and not alone:
            return None, 0, block
        count = max(count, 2)
        rest = replace(block, rows=block.rows[:1] + block.rows[count:])
        return replace(block, rows=block.rows[:count]), sum(heights[:count]), rest
    lines, line = _lines(block, BODY[2], size), _line_height(block, size)
    # A heading keeps two lines of what it heads beside it.
    count = int((room - GAP * size) / line) - (3 if block.level and not alone else 0)
    if count >= len(lines):
        return block, len(lines) * line + GAP * size, None
    if not alone and (count < 3 or len(lines) < 8):
        return None, 0, block
    head = "".join(lines[:count])
    taken = replace(block, spans=_slice(block.spans, 0, len(head.rstrip())))
    tail = _slice(block.spans, len(head), len(block.text))
    return taken, count * line + GAP * size, replace(block, spans=tail, list_id=0, number=None)
