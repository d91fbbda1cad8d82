"""Writes what the readers find as Markdown."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from iriis.core.errors import FileError
from iriis.files.pieces import Source, Text
from iriis.files.readers.refused import EMPTY, EXPANDS

# The cells that hold something, by column. A far corner of a sheet so costs no more than A1.
Row = dict[int, str]
# Stands in a cell that is merged with the one over it.
ABOVE = "\0above"

_PIECE = 1 << 16
_FREE_CHARACTERS = 20_000_000
_CHARACTERS_PER_BYTE = 100
_ROWS_AT_ONCE = 500
_MOST_TITLES = 12
_LONGEST_REPEATED = 200
_PIPE = re.compile(r"(?<!\\)(\\*+)\|")
_BREAK = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_HEADING = re.compile(r"^(?=#+ )", re.M)


def pieces(blocks: Iterable[str], source: Source) -> Iterator[Text]:
    """Gathers lines, or groups of them, into pieces. Runs of empty ones become one."""
    allowance = _FREE_CHARACTERS + _CHARACTERS_PER_BYTE * source.path.stat().st_size
    held: list[str] = []
    size, last, any_text = 0, "", False
    for count, block in enumerate(blocks, 1):
        if block or last:
            held.append(last := block)
            size += len(block)
            any_text = any_text or bool(block.strip())
        if size > allowance:
            raise FileError(EXPANDS)
        if size > _PIECE or count % 20_000 == 0:
            yield Text("\n".join(held))
            held, allowance, size = [], allowance - size, 0
    if not any_text:
        raise FileError(EMPTY)
    if rest := "\n".join(held).rstrip("\n"):
        yield Text(rest)


def one_line(text: str) -> str:
    return " ".join(text.split())


def prose(text: str) -> str:
    """Keeps a line of the file from passing for the heading of a page, sheet or slide."""
    return _HEADING.sub(r"\\", text)


def link(text: str, address: str) -> str:
    label = text.strip()
    if not label or not address or label.rstrip("/") == address.removeprefix("mailto:").rstrip("/"):
        return text
    address = address.replace(" ", "%20").replace("(", "%28").replace(")", "%29")
    return text.replace(label, f"[{label}]({address})", 1)


def aside(kind: str, text: str, author: str = "") -> str:
    """Such as `[Picture: A red barn]` or `[Comment by Ada: Too high?]`."""
    by = f" by {one_line(author)}" if author.strip() else ""
    return f"[{kind}{by}: {one_line(text)}]" if text.strip() else ""


def table(rows: Iterable[Row], *, nested: bool = False) -> str:
    """Markdown has no table inside a table, so a `nested` one is a line for each row."""
    if nested:
        return "\n".join("; ".join(map(one_line, row.values())) for row in _filled(rows))
    return "\n".join(table_lines(rows, titles=False))


def table_lines(rows: Iterable[Row], *, titles: bool = True) -> Iterator[str]:
    """Leaves out empty rows and columns. With `titles`, rows over the header become text."""
    filled = _filled(rows)
    batch = list(islice(filled, _ROWS_AT_ONCE))
    if not batch:
        return
    for row in (title_rows := batch[: _count_titles(batch)] if titles else []):
        yield prose(" ".join(map(one_line, row.values())))
    if title_rows:
        yield ""
    header, *batch = batch[len(title_rows) :]
    columns: list[int] = []
    while batch or not columns:
        # A row may not be wider than its header, so further columns start the table again.
        if len(used := set(columns).union(header, *batch)) > len(columns):
            if columns:
                yield ""
            columns = sorted(used)
            yield _line(header, columns)
            yield "|" + " --- |" * len(columns)
        for row in batch:
            yield _line(row, columns)
        batch = list(islice(filled, _ROWS_AT_ONCE))


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    """A label merged down several rows is repeated. A number is not, as it would count twice."""
    above: Row = {}
    for row in rows:
        cells = {column: text for column, cell in row.items() if (text := cell.strip())}
        if ABOVE in cells.values():
            merged = [column for column, text in cells.items() if text == ABOVE]
            if len(merged) == len(cells):
                continue
            for column in merged:
                label = above.get(column, "")
                if len(label) <= _LONGEST_REPEATED and any(map(str.isalpha, label)):
                    cells[column] = label
                else:
                    del cells[column]
        if cells:
            yield (above := cells)


def _count_titles(rows: list[Row]) -> int:
    width = max(map(len, rows))
    first, *others = sorted(set().union(*rows))
    for count, row in enumerate(rows[:_MOST_TITLES]):
        alone = len(row) == 1 and (width > 2 or (width == 2 and first in row))
        labelled = width > 4 and list(row) == [first, others[0]]
        if not (alone or labelled):
            return count
    return 0


def _line(row: Row, columns: list[int]) -> str:
    cells = [row.get(column, "") for column in columns]
    line = " | ".join(cells)
    if line.count("|") >= len(cells):
        line = " | ".join(_PIPE.sub(r"\1\1\\|", cell) for cell in cells)
    if _BREAK.search(line):
        line = "<br>".join(filter(None, map(str.strip, line.splitlines())))
        line = line if cells[0] else " " + line
        line = line if cells[-1] else line + " "
    return f"| {line} |"
