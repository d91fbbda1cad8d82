"""Puts the text of a page in reading order: column after column, and a table row on one line."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import fmean, median

from iriis.vision.rows import RIGHT_TO_LEFT, Row, Span, clearance, lines_of, rows_of

_WORD = re.compile(r"[\u2e80-\ud7ff]{1,2}|[^\W\d_]+")
_BROKEN_WORD = re.compile(r"(?<![\w-])([\w-]*[^\W\d])([-\u2010\xad])\n([^\W\d]\w*)(\S*)[ \n]?")
_KEEP_THEIR_HYPHEN = {"self", "well", "non", "half", "cross", "third", "twenty", "thirty"}
_PREFIXES = {"under", "over", "with", "inter", "there", "where", "some", "every", "through"}
_MOST_GUTTERS = 12


def arrange(spans: Iterable[Span]) -> str:
    """Cells are set apart by ` | `, and an empty cell keeps its place."""
    spans = list(spans)
    text = "".join(span.text for span in spans)
    if 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text)):
        spans = [replace(span, left=-span.right, right=-span.left) for span in spans]
    text = "\n\n".join("\n".join(lines_of(rows)) for rows in _blocks(rows_of(spans)))
    # Only a reader's own headings may begin with `## `.
    return re.sub(r"(?m)^(?=## )", " ", _mend_words(text))


@dataclass(frozen=True)
class _Columns:
    """Rows `start` to `end` are two columns, which part at `gutter`."""

    start: int
    end: int
    gutter: float


def _blocks(rows: list[Row]) -> Iterator[list[Row]]:
    found = max(_columns(rows), key=lambda each: (each.end - each.start) // 4, default=None)
    if found:
        left, right = _sides(rows[found.start : found.end], found.gutter)
        for part in (rows[: found.start], rows_of(left), rows_of(right), rows[found.end :]):
            yield from _blocks(part)
    elif rows:
        yield rows


def _columns(rows: list[Row]) -> Iterator[_Columns]:
    if len(rows) < 2:
        return
    step = median(row[0].height for row in rows) / 4
    edges = Counter(round(span.left / step) for row in rows for span in row)
    for edge in sorted(edge for edge, _ in edges.most_common(_MOST_GUTTERS)):
        gutter = (edge - 1.5) * step
        start = 0
        crossed = [any(span.left < gutter < span.right for span in row) for row in rows]
        for is_crossed, run in groupby(crossed):
            end = start + len(list(run))
            if not is_crossed:
                found = _without_tables(rows, _Columns(start, end, gutter))
                if _are_columns(*_sides(rows[found.start : found.end], gutter)):
                    yield found
            start = end


def _without_tables(rows: list[Row], run: _Columns) -> _Columns:
    """A table, header or footer above or below the columns may leave their gutter free too."""

    def is_apart(part: list[Row], gap: float) -> bool:
        left, right = _sides(part, run.gutter)
        if len(part) == 1:
            return gap > 1.8 or any(span.left > run.gutter + 3 * span.height for span in right)
        return bool(left and right) and not (_is_wordy(left) and _is_wordy(right))

    gaps = {at: clearance(rows[at - 1], rows[at]) for at in range(run.start + 1, run.end)}
    cuts = [at for at, gap in gaps.items() if gap > 1]
    start, end = run.start, run.end
    while cuts and is_apart(rows[start : cuts[0]], gaps[cuts[0]]):
        start = cuts.pop(0)
    while cuts and is_apart(rows[cuts[-1] : end], gaps[cuts[-1]]):
        end = cuts.pop()
    return _Columns(start, end, run.gutter)


def _sides(rows: list[Row], gutter: float) -> tuple[list[Span], list[Span]]:
    spans = [span for row in rows for span in row]
    return [s for s in spans if s.left < gutter], [s for s in spans if s.left >= gutter]


def _are_columns(left: list[Span], right: list[Span]) -> bool:
    """Rather than the two halves of a table."""
    if min(len(left), len(right)) < 2:
        return False
    are_wordy = _is_wordy(left) and _is_wordy(right)
    drawn = sorted([(span.order, 0) for span in left] + [(span.order, 1) for span in right])
    crossings = sum(a[1] != b[1] for a, b in pairwise(drawn))
    if drawn[-1][0] and crossings <= max(1, min(len(left), len(right)) / 3):
        # They were drawn one after the other, as some tables are; but those have level rows.
        staggered = _side_by_side(left, right, 0.9) - (level := _side_by_side(left, right, 0.2))
        return are_wordy or staggered > max(level, 2)
    return are_wordy and _flows(left) and _flows([row[0] for row in rows_of(right)])


def _side_by_side(left: list[Span], right: list[Span], tolerance: float) -> int:
    one, other, both = (len(rows_of(s, tolerance=tolerance)) for s in (left, right, left + right))
    return one + other - both


def _is_wordy(spans: list[Span]) -> bool:
    wordy = [span for span in spans if len(_WORD.findall(span.text)) >= 3]
    return sum(len(s.text) for s in wordy) > 0.7 * sum(len(s.text) for s in spans)


def _flows(spans: list[Span]) -> bool:
    """Whether lines fill one column, and sentences run on from each to the next."""
    if len(spans) < 3:
        return False
    edge = median(span.left for span in spans)
    width = sorted(span.right for span in spans)[len(spans) * 3 // 4] - edge
    lengths = [len(span.text) for span in spans]
    full = fmean([span.right - span.left > 0.75 * width for span in spans], lengths)
    run_on = fmean([s.text[0].isalpha() and not s.text[0].isupper() for s in spans], lengths)
    return full > 0.7 and run_on > 0.3


def _mend_words(text: str) -> str:
    """Joins the words that a line's end broke. The rest of the page tells which are compounds."""
    known = set(re.findall(r"[\w-]+", _BROKEN_WORD.sub(" ", text).lower()))

    def mend(match: re.Match[str]) -> str:
        head, hyphen, tail, rest = match.groups()
        first, second = head.lower(), tail.lower()
        is_word = len(first) > 3 and first in known and first not in _PREFIXES
        is_compound = (
            "-" in head + rest
            or tail[0].isupper() != head.isupper()
            or first in _KEEP_THEIR_HYPHEN
            or f"{first}-{second}" in known
            or (is_word and (second in known or len(second) > 6))
        )
        keep = is_compound and hyphen != "\xad" and first + second not in known
        return f"{head}{'-' * keep}{tail}{rest}\n"

    return _BROKEN_WORD.sub(mend, text).replace("\xad", "").strip("\n")
