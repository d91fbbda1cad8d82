"""A workbook with real numbers and dates. The only formulas in it are our own totals."""

import io
import math
import re
from dataclasses import dataclass
from datetime import datetime, time
from functools import cache
from typing import Any

import xlsxwriter  # type: ignore[import-untyped]
from pydantic import JsonValue
from xlsxwriter.utility import xl_range  # type: ignore[import-untyped]

from iriis.core.errors import FileError
from iriis.files.studio.design import ACCENT, INK, OFFICE_FONT, PAPER, RULE, WASH
from iriis.files.studio.requests import Sheet, Workbook
from iriis.files.studio.text import runs_leftward, width, wrap
from iriis.files.studio.values import Amount, read_amount, read_moment

Value = Amount | datetime | bool | str

_MOST_CELLS = 200_000
_MOST_COLUMNS = 200
_LONGEST_CELL = 32_767
_MOST_DIGITS = 15  # Excel rounds away any more.
_WIDEST = 32
_CODE = re.compile(r"0[0-9]+|\+[0-9]{7,}|[0-9]{16,}")
_HEADER = {"bold": True, "font_color": PAPER, "bg_color": ACCENT, "text_wrap": True}
_TOTAL = {"bold": True, "bg_color": WASH, "top": 1, "top_color": INK}


@dataclass(frozen=True)
class _Column:
    heading: str
    values: list[Value]

    @property
    def amounts(self) -> list[Amount]:
        return [each for each in self.values if isinstance(each, Amount)]


def write_workbook(request: Workbook, notes: list[str]) -> bytes:
    if sum(len(each.rows) * max(map(len, each.rows)) for each in request.sheets) > _MOST_CELLS:
        raise FileError(f"A spreadsheet takes {_MOST_CELLS:,} cells. Split it into several.")
    content = io.BytesIO()
    font = {"font_name": OFFICE_FONT, "font_size": 10, "font_color": INK, "valign": "vcenter"}
    book = xlsxwriter.Workbook(content, {"in_memory": True})

    @cache
    def style(**properties: object) -> Any:
        return book.add_format(font | {"bottom": 1, "bottom_color": RULE} | properties)

    for number, sheet in enumerate(request.sheets, 1):
        name = _name(sheet.name or f"Sheet {number}", [each.name for each in book.worksheets()])
        _fill(book.add_worksheet(name), sheet, style)
    cells = (cell for sheet in request.sheets for row in sheet.rows for cell in row)
    if any(isinstance(cell, str) and cell.startswith("=") for cell in cells):
        notes.append("Cells that begin with = are text, not formulas. For sums, use `totals`.")
    book.close()
    return content.getvalue()


def _name(wish: str, taken: list[str]) -> str:
    """Excel allows 31 UTF-16 units, few signs, and no name twice."""
    wish = " ".join(re.sub(r"[][:*?/\\]", " ", wish).split())
    used = {"history", *(each.lower() for each in taken)}
    for number in range(1, len(used) + 2):
        suffix = f" ({number})" if number > 1 else ""
        cut = wish.encode("utf-16-le")[: 2 * (31 - len(suffix))].decode("utf-16-le", "ignore")
        if (name := (cut.strip("' ") or "Sheet") + suffix).lower() not in used:
            break
    return name


def _columns(sheet: Sheet) -> list[_Column]:
    count = max(map(len, sheet.rows))
    if not 0 < count <= _MOST_COLUMNS:
        raise FileError(f"A sheet takes 1 to {_MOST_COLUMNS} columns. Give each row as a list.")
    columns = []
    for index in range(count):
        heading, *cells = (row[index] if index < len(row) else None for row in sheet.rows)
        # Among postcodes like 02134, the postcode 94105 is no number either.
        codes = any(isinstance(each, str) and _CODE.fullmatch(each) for each in cells)
        values = [_value(each, codes=codes) for each in cells]
        columns.append(_Column("" if heading is None else str(heading), values))
    return columns


def _value(cell: JsonValue, *, codes: bool) -> Value:
    if isinstance(cell, bool):
        return cell
    if isinstance(cell, int | float):
        return read_amount(f"{cell:.15g}") or Amount(cell, decimals=_MOST_DIGITS)
    text = "" if cell is None else str(cell)
    if (moment := read_moment(text)) and moment.year > 1900:
        return moment
    if (codes and text.isdecimal()) or sum(map(str.isdigit, text)) > _MOST_DIGITS:
        return text
    return read_amount(text) or text


def _number(amount: Amount) -> float:
    return amount.value / 100 if "%" in amount.after else amount.value


def _pattern(amount: Amount, decimals: int, grouped: bool) -> str:
    if amount.decimals > 9 and not (amount.before or amount.after):
        return "General"
    digits = "#,##0" if grouped or amount.before else "0"
    digits += f".{'0' * decimals}" if decimals else ""
    before = f'"{amount.before}"' if amount.before else ""
    return before + digits + ("%" if "%" in amount.after else amount.after and f'"{amount.after}"')


def _fill(page: Any, sheet: Sheet, style: Any) -> None:
    columns, last = _columns(sheet), len(sheet.rows) - 1
    summed = _summed(sheet, columns)
    lines = [1] * len(sheet.rows)
    across = 0.0
    for index, column in enumerate(columns):
        ems = _fill_column(page, index, column, style, summed=index in summed)
        page.set_column_pixels(index, index, round(ems * 14 + 22))
        across += ems + 1.5
        for row, value in enumerate([column.heading, *column.values]):
            if isinstance(value, str) and ("\n" in value or len(value) * 1.3 > ems):
                lines[row] = max(lines[row], len(wrap(value, ems)))
        if summed and index not in summed:
            first = index == min(set(range(len(columns))) - summed)
            page.write_string(
                last + 1, index, "Total" * first, style(**_TOTAL, indent=1, align="left")
            )
    for row, count in enumerate(lines + [1] * bool(summed)):
        page.set_row(row, min(409, 13 * count + (7 if row else 11)))
    if runs_leftward("".join(column.heading for column in columns)):
        page.right_to_left()
    page.freeze_panes(1, 0)
    page.autofilter(0, 0, last, len(columns) - 1)
    page.ignore_errors({"number_stored_as_text": xl_range(0, 0, last, len(columns) - 1)})
    page.hide_gridlines(2)
    page.repeat_rows(0)
    page.set_paper(9)
    page.fit_to_pages(math.ceil(across / 130), 0)
    if across > 52:
        page.set_landscape()


def _summed(sheet: Sheet, columns: list[_Column]) -> set[int]:
    usable = {
        index: column.heading.strip().casefold()
        for index, column in enumerate(columns)
        if len({(each.before.strip(), each.after.strip()) for each in column.amounts} - {("", "")})
        < 2
        and column.amounts
    }
    wanted = {heading.strip().casefold() for heading in sheet.totals}
    if unknown := wanted - set(usable.values()):
        choices = ", ".join(columns[index].heading for index in usable) or "there are none"
        raise FileError(
            f"“{min(unknown)}” cannot be totalled. `totals` takes headings of columns that hold "
            f"numbers in one unit: {choices}."
        )
    if wanted and re.match(r"(?i)(grand )?totals?:?$", str(columns[0].values[-1]).strip()):
        raise FileError("The last row is a total already. Leave out that row, or `totals`.")
    return {index for index, heading in usable.items() if heading in wanted}


def _fill_column(page: Any, index: int, column: _Column, style: Any, *, summed: bool) -> float:
    """The ems that it needs are returned."""
    amounts = column.amounts
    decimals = max((each.decimals for each in amounts if each.decimals <= 9), default=0)
    grouped = bool(decimals) or summed or any(each.grouped for each in amounts)
    numeric = len(amounts) * 2 > sum(each != "" for each in column.values)
    # One side for the whole column. Both are mirrored in a sheet that runs leftward.
    side = {"align": "right" if numeric else "left", "indent": 1}
    heading = style(**_HEADER, **side | {"indent": 2 if numeric else 1})  # Clear of the filter.
    _write_text(page, 0, index, column.heading, heading)
    ems = [min(width(column.heading) * 1.1, 16) + 1.6]
    for row, value in enumerate(column.values, 1):
        match value:
            case bool():
                page.write_boolean(row, index, value, style(**side))
                ems.append(4)
            case Amount():
                pattern = _pattern(value, decimals, grouped)
                page.write_number(row, index, _number(value), style(num_format=pattern, **side))
                ems.append(
                    min(_WIDEST, width(f"{value.value:,.{max(decimals, value.decimals)}f}") + 1.5)
                )
            case datetime():
                clock = "" if value.time() == time() else " hh:mm" + ":ss" * bool(value.second)
                page.write_datetime(
                    row, index, value, style(num_format=f"yyyy-mm-dd{clock}", **side)
                )
                ems.append(6 + 0.55 * len(clock))
            case str():
                # The prefix keeps it text even after someone edits the cell.
                quoted = value.startswith(("=", "+", "-", "@", "0"))
                _write_text(
                    page, row, index, value, style(text_wrap=True, quote_prefix=quoted, **side)
                )
                ems.append(min(_WIDEST, max(map(width, value.split("\n"))) + 0.5))
    if summed:
        total, last = math.fsum(map(_number, amounts)), len(column.values)
        look = style(**_TOTAL, num_format=_pattern(amounts[0], decimals, grouped), **side)
        # Unlike SUM, this follows the filter.
        formula = f"=SUBTOTAL(109,{xl_range(1, index, last, index)})"
        page.write_formula(last + 1, index, formula, look, total)
        ems.append(width(f"{total:,.{decimals}f}") * 1.1 + 1.5)
    return max(ems)


def _write_text(page: Any, row: int, column: int, text: str, look: Any) -> None:
    if len(text) > _LONGEST_CELL:
        raise FileError(f"A cell in row {row + 1} is over {_LONGEST_CELL:,} characters. Split it.")
    if not text:
        page.write_blank(row, column, None, look)
    elif text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as XML.
        page.write_rich_string(row, column, text[:1], text[1:2], text[2:], look)
    else:
        page.write_string(row, column, text, look)
