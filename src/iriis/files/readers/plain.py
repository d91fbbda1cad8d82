"""Text, and tables saved as text, in any encoding and with any line ends."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

from iriis.core.encodings import encoding_of
from iriis.core.errors import FileError
from iriis.files import kinds
from iriis.files.pieces import Piece, Source, Text
from iriis.files.readers.markdown import pieces, table_lines
from iriis.files.readers.refused import EMPTY

_CHUNK = 1 << 20
_SAMPLE_LINES = 200
_LARGEST_CELL = 10_000_000
# In order of preference: a comma is the likeliest to be part of a value.
_SEPARATORS = "\t;|,"
_NAMED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.I)
_COMMA_NUMBER = re.compile(r"[-+−]?(?:\d+|[1-9]\d{0,2}(?:[. \xa0\u202f]\d{3})+)(?:,\d+)?(?: ?%)?")
_SURELY_DECIMAL = re.compile(r",(?!\d{3}(?!\d))|^\D?0,|\d{4},|[. \xa0\u202f].*,")
_TO_POINT = str.maketrans(",", ".", ". \xa0\u202f")


def read(source: Source) -> Iterator[Piece]:
    with source.path.open("rb") as file:
        encoding = encoding_of(iter(partial(file.read, _CHUNK), b""))
    with source.path.open(encoding=encoding, errors="replace") as text:
        if source.media_type in (kinds.CSV, kinds.TSV):
            rows = _with_decimal_points(*_records(map(_tidy, text)))
            yield from pieces(table_lines(dict(enumerate(row)) for row in rows), source)
        else:
            yield from _as_it_is(text)


def _tidy(text: str) -> str:
    """Without padding, DOS's end of file, and the marks left where files were joined."""
    return text.replace("\0", "").replace("\x1a", "").replace("\ufeff", "")


def _as_it_is(file: IO[str]) -> Iterator[Text]:
    any_text = False
    while text := file.read(_CHUNK // 16):
        text = _tidy(text + file.readline(_CHUNK * 8))
        if any_text := any_text or bool(text.strip()):
            yield Text(text.removesuffix("\n"))
    if not any_text:
        raise FileError(EMPTY)


def _records(lines: Iterator[str]) -> tuple[Iterator[list[str]], str]:
    csv.field_size_limit(_LARGEST_CELL)
    first = next(filter(str.strip, lines), "")
    if first.startswith("```"):  # Copied from a chat.
        lines = (line for line in lines if line.strip() != "```")
        first = next(lines, "")
    if (named := _NAMED_SEPARATOR.fullmatch(first)) and named[1] != '"':
        return _split(lines, named[1]), named[1]
    sample = [first, *islice(lines, _SAMPLE_LINES)]
    separator = max(_SEPARATORS, key=partial(_fit, sample))
    values = filter(None, map(str.strip, sample[1:]))
    if "," not in first and "," in "".join(sample) and all(map(_COMMA_NUMBER.fullmatch, values)):
        separator = ";"  # One column of numbers with decimal commas.
    return _split(chain(sample, lines), separator), separator


def _fit(sample: list[str], separator: str) -> float:
    """How many rows it splits, counting twice those of the usual width."""
    rows = [row for row in _split(sample, separator) if "".join(row).strip()]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or (len(rows[0]) == 1 and widths.total() * 3 < len(rows)):
        return 0.001 if separator == "," else 0
    torn = sum(any(cell.count('"') % 2 or '","' in cell for cell in row) for row in rows)
    return (widths.total() + max(widths.values()) - 1.5 * min(torn, widths.total())) / len(rows)


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True, strict=True)
    mark = re.escape(separator)
    cell = re.compile(rf'(?:^|{mark})(?: *"((?:[^"]|"")*+)" *(?={mark}|$)|([^{mark}]*))')
    while True:
        taken.clear()
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error:  # A stray quote is text, and must not swallow the rows after it.
            for line in taken:
                found = cell.findall(" " + line.rstrip("\n"))
                yield [quoted.replace('""', '"') or bare for quoted, bare in found]


def _with_decimal_points(rows: Iterator[list[str]], separator: str) -> Iterator[list[str]]:
    """Rewrites columns of numbers such as 1.234,5, if some value shows that commas are decimal."""
    sample = list(islice(rows, _SAMPLE_LINES))
    numbers: dict[int, list[str]] = {}
    others = set()
    for row in sample if separator != "," else ():
        for column, cell in enumerate(map(str.strip, row)):
            if _COMMA_NUMBER.fullmatch(cell):
                numbers.setdefault(column, []).append(cell)
            elif re.fullmatch(r"[-+]?\d[\d.,]*", cell):
                others.add(column)
    columns = [c for c, cells in numbers.items() if c not in others and "," in "".join(cells)]
    if not any(_SURELY_DECIMAL.search(cell) for column in columns for cell in numbers[column]):
        columns = []
    for row in chain(sample, rows):
        for column in columns:
            if column < len(row) and _COMMA_NUMBER.fullmatch(row[column].strip()):
                row[column] = row[column].translate(_TO_POINT)
        yield row
