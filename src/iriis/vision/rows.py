"""Groups the pieces of text in one column into rows, and rows into tables."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

RIGHT_TO_LEFT = re.compile(
    r"[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"  # Without digits.
)
_LIST_MARK = re.compile(r"[•◦▪▫■●○‣·*☐☑☒✓\ue000-\uf8ff]|\(?(\d{1,2}|[a-z]|[ivx]+)[.)]")
_MOST_COLUMNS = 60


@dataclass(frozen=True)
class Span:
    """A line of a column or a cell, with y growing downwards.

    `order` is its place in the order of drawing, if that is known.
    """

    text: str
    left: float
    top: float
    right: float
    bottom: float
    order: int = 0

    @property
    def height(self) -> float:
        return max(self.bottom - self.top, 0.01)

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


Row = list[Span]
_Extent = tuple[float, float]


def rows_of(spans: Iterable[Span], *, tolerance: float = 0.55) -> list[Row]:
    """`tolerance` is how far from level a row may be, in heights of its text."""
    rows: list[Row] = []
    for span in sorted(spans, key=lambda span: span.middle):
        first = rows[-1][0] if rows else None
        if first and span.middle - first.middle < tolerance * min(span.height, first.height):
            rows[-1].append(span)
        else:
            rows.append([span])
    return [sorted(row, key=lambda span: span.left) for row in rows]


def clearance(above: Row, below: Row) -> float:
    """The space between two rows, in heights of their text."""
    space = min(span.top for span in below) - max(span.bottom for span in above)
    return space / min(above[0].height, below[0].height)


def lines_of(rows: list[Row]) -> Iterator[str]:
    rows = [_cells(row) for row in rows]
    tables = _tables(rows)
    for at, (row, table) in enumerate(zip(rows, tables, strict=True)):
        if at and not (table and table is tables[at - 1]) and clearance(rows[at - 1], row) > 0.7:
            yield ""
        yield table.line(row) if table else " | ".join(span.text for span in row)


def _cells(row: Row) -> Row:
    cells = row[:1]
    for span in row[1:]:
        last = cells[-1]
        is_mark = _LIST_MARK.fullmatch(last.text) and len(row) == 2
        if span.left - last.right < (3 if is_mark else 0.4) * min(span.height, last.height):
            text = f"{last.text} {span.text}"
            cells[-1] = replace(span, text=text, left=last.left, right=max(last.right, span.right))
        else:
            cells.append(span)
    return cells


@dataclass
class _Table:
    columns: list[_Extent] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    def take(self, row: Row, *, may_grow: bool) -> bool:
        """Adds the row if each cell stands in a column of its own."""
        columns: list[_Extent] = []
        for left, right in sorted(self.columns + [(span.left, span.right) for span in row]):
            if columns and left <= columns[-1][1]:
                columns[-1] = (columns[-1][0], max(columns[-1][1], right))
            else:
                columns.append((left, right))
        fits = (
            len(columns) <= (_MOST_COLUMNS if may_grow else len(self.columns))
            and len({_place(left, columns) for left, _ in self.columns}) == len(self.columns)
            and len({_place(span.left, columns) for span in row}) == len(row)
        )
        if fits:
            self.columns = columns
            self.rows.append(row)
        return fits

    def join_headings(self) -> None:
        """A heading set to the left of figures set to the right makes one column with them."""
        head = {_place(span.left, self.columns) for span in self.rows[0]}
        body = {_place(span.left, self.columns) for row in self.rows[1:] for span in row}
        for one, other in reversed(list(pairwise(range(len(self.columns))))):
            if one in head - body and other in body - head:
                self.columns[one : other + 1] = [(self.columns[one][0], self.columns[other][1])]

    def line(self, row: Row) -> str:
        cells = {_place(span.left, self.columns): span.text for span in row}
        line = " | ".join(cells.get(at, "") for at in range(len(self.columns)))
        return f"| {line} |" if len(self.rows) > 1 else line


def _place(x: float, columns: list[_Extent]) -> int:
    return sum(left <= x for left, _ in columns) - 1


def _tables(rows: list[Row]) -> list[_Table | None]:
    """The table that each row belongs to."""
    owners: list[_Table | None] = []
    tables = [_Table()]
    for at, row in enumerate(rows):
        table = tables[-1]
        is_open = any(owner is table for owner in owners[-4:])
        follows = is_open and owners[-1] is table and clearance(rows[at - 1], row) < 2.5
        if len(row) == 1:
            # Alone in the first column, it may as well be a heading or the text that follows.
            is_cell = follows and row[0].left > table.columns[0][1]
            owners.append(table if is_cell and table.take(row, may_grow=False) else None)
        elif is_open and table.take(row, may_grow=follows):
            owners.append(table)
        else:
            tables.append(table := _Table())
            owners.append(table if table.take(row, may_grow=True) else None)
    for table in tables:
        if table.rows:
            table.join_headings()
    return owners
