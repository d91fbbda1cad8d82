"""Markdown, read once into plain blocks that a PDF, a Word document and slides are all made of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.tree import SyntaxTreeNode

from iriis.core.errors import FileError
from iriis.core.text import shorten
from iriis.files.studio.text import printable, runs_leftward, width, words

MOST_COLUMNS = 16
DEEPEST_LIST = 6
# Longer words are broken in a table, rather than widen their column.
LONGEST_CELL_WORD = 18

_LINK = re.compile(r"(?:https?://|mailto:|tel:)\S{1,2000}", re.IGNORECASE)
_BARE_LINK = re.compile(r"(https?://[!#-;=?-~]{0,2000}[\w/#=])", re.ASCII)
_PICTURE = re.compile(r"file:/*([0-9]{1,18})", re.IGNORECASE)
_WRAPPED = re.compile(r"\s*```(?:markdown|md)\n(.*)\n```\s*", re.DOTALL)
_FIGURE = re.compile(r"[-−+(]?[$€£¥₹]? ?\d[\d,. ]*[%€kKM)]?")
_TICKS = {"[ ] ": "☐ ", "[x] ": "☒ ", "[X] ": "☒ "}


@dataclass(frozen=True)
class Span:
    text: str
    bold: bool = False
    italic: bool = False
    struck: bool = False
    code: bool = False
    link: str = ""


Spans = tuple[Span, ...]


@dataclass(frozen=True)
class Paragraph:
    """The first paragraph of a list's item has `list_id`, and `number` unless it is a bullet."""

    spans: Spans
    kind: Literal["body", "title", "heading", "quote", "code"] = "body"
    level: int = 0
    depth: int = 0
    list_id: int = 0
    number: int | None = None
    leftward: bool = False

    @property
    def text(self) -> str:
        return plain(self.spans)


@dataclass(frozen=True)
class Table:
    """The first row is the header. `aligns` are start, center or end."""

    rows: tuple[tuple[Spans, ...], ...]
    aligns: tuple[str, ...]
    leftward: bool

    def needs(self) -> list[tuple[float, float]]:
        """For each column, the ems that its longest word and its longest cell take."""
        columns = [[plain(cell) for cell in each] for each in zip(*self.rows, strict=True)]
        longest = [[w.strip()[:LONGEST_CELL_WORD] for w in words(" ".join(c))] for c in columns]
        return [
            (max(map(width, least), default=0) * 1.12 + 1.3, max(map(width, most)) * 1.12 + 1.3)
            for least, most in zip(longest, columns, strict=True)
        ]

    def fit(self, room: float, size: float) -> tuple[float, list[float]]:
        """A type size of at most `size` at which no word is broken, and the columns' widths."""
        needs = self.needs()
        least = sum(each for each, _ in needs)
        size = min(size, int(room / least * 2) / 2)
        spare = room / size - least
        wishes = [min(most, 45) - each + 0.01 for each, most in needs]
        given = min(1, spare / sum(wishes))
        ems = [each + wish * given for (each, _), wish in zip(needs, wishes, strict=True)]
        return size, [room * each / sum(ems) for each in ems]


@dataclass(frozen=True)
class Picture:
    """With the title "small", it takes at most a quarter of a PDF's page."""

    file: int
    caption: str
    is_small: bool = False


@dataclass(frozen=True)
class Rule:
    pass


Block = Paragraph | Table | Picture | Rule


def plain(spans: Spans) -> str:
    return "".join(span.text for span in spans)


def first_heading(blocks: list[Block]) -> str:
    return next((each.text for each in blocks if isinstance(each, Paragraph) and each.level), "")


def is_wide(blocks: list[Block]) -> bool:
    """Whether a table needs the page on its side."""
    tables = (each for each in blocks if isinstance(each, Table))
    return any(sum(least for least, _ in table.needs()) > 60 for table in tables)


def with_title(blocks: list[Block]) -> list[Block]:
    """An opening heading is the title, if no other is of its level. The rest then move up."""
    first, *rest = blocks
    levels = [each.level for each in rest if isinstance(each, Paragraph) and each.level]
    if not (isinstance(first, Paragraph) and first.level == 1) or 1 in levels:
        return blocks
    return [replace(first, kind="title")] + [
        replace(each, level=each.level - 1) if isinstance(each, Paragraph) and each.level else each
        for each in rest
    ]


def read_markdown(source: str, notes: list[str]) -> list[Block]:
    if wrapped := _WRAPPED.fullmatch(source):
        source = wrapped[1]
    if "\n" not in source and r"\n\n" in source:  # Escaped twice on its way here.
        source = source.replace(r"\n", "\n")
    # Without these rules, "---" always parts slides, and a line like "[1]: source" is kept.
    parser = _Parser("js-default").disable(["lheading", "reference", "code"])
    tokens = parser.parse(source)
    if any(token.level >= parser.options["maxNesting"] - 1 for token in tokens):
        raise FileError("Its lists or quotations are nested too deeply. Flatten them.")
    blocks = list(_Reader(source, notes).blocks(SyntaxTreeNode(tokens), Paragraph(())))
    if all(isinstance(each, Rule) for each in blocks):
        raise FileError("There is nothing in it. Put the whole text in `markdown`.")
    return blocks


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Addresses are judged later, so that a refused one can be shown as text."""
        return True


class _Reader:
    def __init__(self, source: str, notes: list[str]) -> None:
        self._lines = source.split("\n")
        self._notes = notes
        self._leftward = runs_leftward(source)
        self._lists = count(1)

    def blocks(self, parent: SyntaxTreeNode, like: Paragraph) -> Iterator[Block]:
        for node in parent.children:
            match node.type:
                case "paragraph":
                    yield from self._paragraphs(node, like)
                case "heading":
                    heading = replace(like, kind="heading", level=int(node.tag[1]))
                    yield from self._paragraphs(node, heading)
                case "blockquote":
                    yield from self.blocks(node, replace(like, kind="quote"))
                case "fence":
                    code = Span(node.content.rstrip("\n").expandtabs(4), code=True)
                    yield replace(like, spans=(code,), kind="code")
                case "bullet_list" | "ordered_list":
                    yield from self._list(node, like)
                case "table":
                    yield from self._table(node)
                case "hr":
                    yield Rule()

    def _list(self, node: SyntaxTreeNode, like: Paragraph) -> Iterator[Block]:
        like, list_id = replace(like, depth=min(like.depth + 1, DEEPEST_LIST)), next(self._lists)
        # One item in another script does not move its bullet to the other side.
        source = "".join(each.content for each in node.walk() if each.type == "text")
        leftward = runs_leftward(source, self._leftward)
        for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            blocks = list(self.blocks(item, like))
            opens = blocks and isinstance(blocks[0], Paragraph) and not blocks[0].list_id
            first = blocks.pop(0) if opens else like
            assert isinstance(first, Paragraph)
            shown = number if node.type == "ordered_list" else None
            yield replace(first, list_id=list_id, number=shown, leftward=leftward)
            yield from blocks

    def _paragraphs(self, node: SyntaxTreeNode, like: Paragraph) -> Iterator[Block]:
        """One, unless pictures part it."""
        spans: list[Span] = []
        for part in [*self._inline(node, Span("")), None]:
            if isinstance(part, Span):
                spans += [part] if spans or part.text.strip() else []
                continue
            while spans and not spans[-1].text.strip():
                spans.pop()
            if spans:
                if like.depth and (tick := _TICKS.get(spans[0].text[:4])):
                    spans[0] = replace(spans[0], text=tick + spans[0].text[4:])
                leftward = runs_leftward(plain(tuple(spans)), self._leftward)
                yield replace(like, spans=tuple(spans), leftward=leftward)
            if part:
                yield part
            spans = []

    def _inline(self, parent: SyntaxTreeNode, like: Span) -> Iterator[Span | Picture]:
        for node in parent.children:
            match node.type:
                case "text":
                    for index, part in enumerate(_BARE_LINK.split(printable(node.content))):
                        if part:
                            link = like.link or (part if index % 2 else "")
                            yield replace(like, text=part, link=link)
                case "code_inline":
                    yield replace(like, text=node.content, code=True)
                case "softbreak" | "hardbreak":
                    yield replace(like, text="\n")
                case "link" if _LINK.fullmatch(address := str(node.attrs["href"])):
                    yield from self._inline(node, replace(like, link=address))
                case "link":
                    yield from self._inline(node, like)
                    if (address := str(node.attrs["href"])) and node.markup != "autolink":
                        yield replace(like, text=f" ({address})")
                case "image":
                    yield self._picture(node, like)
                case kind:
                    style = replace(like, bold=like.bold or kind == "strong")
                    style = replace(style, italic=like.italic or kind == "em")
                    yield from self._inline(node, replace(style, struck=like.struck or kind == "s"))

    def _picture(self, node: SyntaxTreeNode, like: Span) -> Span | Picture:
        caption = "".join(each.text for each in self._inline(node, like) if isinstance(each, Span))
        if stored := _PICTURE.fullmatch(address := str(node.attrs["src"])):
            return Picture(int(stored[1]), caption, node.attrs.get("title") == "small")
        address = shorten(address, 80)
        self._notes.append(f"The picture {address} was left out: only file:N can be placed.")
        return replace(like, text=f"[{caption or address}]")

    def _table(self, node: SyntaxTreeNode) -> Iterator[Block]:
        """The table, and after it any pictures that were in its cells."""
        lines = [row for part in node.children for row in part.children]
        header = lines[0].children
        if len(header) > MOST_COLUMNS:
            raise FileError(
                f"A table takes {MOST_COLUMNS} columns. Split it, or make a spreadsheet."
            )
        for line in lines[1:]:
            source = self._lines[line.map[0]] if line.map else ""
            if len(escapedSplit(source.lstrip("> ").strip().strip("| "))) > len(header):
                raise FileError(
                    f"The row “{shorten(source, 60)}” has more cells than its table's header. "
                    r"Add a heading, or write \| for a bar within a cell."
                )
        cells = [[[*self._inline(cell, Span(""))] for cell in line.children] for line in lines]
        rows = tuple(tuple(_cell(parts) for parts in row) for row in cells)
        aligns = tuple(
            _align(str(cell.attrs.get("style", "")), [plain(row[index]) for row in rows[1:]])
            for index, cell in enumerate(header)
        )
        yield Table(rows, aligns, runs_leftward("".join(map(plain, rows[0])), self._leftward))
        yield from (p for row in cells for parts in row for p in parts if isinstance(p, Picture))


def _cell(parts: list[Span | Picture]) -> Spans:
    """In a cell, <br> is the only way to write a new line."""
    spans = (each if isinstance(each, Span) else Span(each.caption) for each in parts)
    return tuple(
        span if span.code else replace(span, text=re.sub(r"<br ?/?>", "\n", span.text))
        for span in spans
    )


def _align(style: str, cells: list[str]) -> str:
    if style:
        return {"center": "center", "right": "end"}.get(style.partition(":")[2], "start")
    filled = [each for each in cells if each.strip("-–— ")]
    return "end" if filled and all(map(_FIGURE.fullmatch, filled)) else "start"
