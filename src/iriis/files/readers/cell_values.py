"""A cell's number as a person reads it. Dates are always written year first."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache

# Formats that a workbook gives only by their number. Those from 27 up are East Asian or Thai.
BUILT_IN = {
    **dict.fromkeys((1, 3, 37, 38, 41), "0"),
    **dict.fromkeys((2, 4, 39, 40, 43), "0.00"),
    9: "0%",
    10: "0.00%",
    **dict.fromkeys((*range(14, 18), 22, *range(27, 32), 36, *range(50, 59), 71, 72, 81), "ymd"),
    **dict.fromkeys((*range(18, 22), *range(32, 36), 45, 47), "h:mm"),
    46: "[h]:mm",
}

_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general', re.I)
_CURRENCY = re.compile(r"\[\$([^-\]]+)|(?<!\[)([$£¥\u20a0-\u20bf])")
_DAY = 86_400
# A value with more decimals than this was worked out, not typed, and is rounded as it is shown.
_TYPED_DECIMALS = 6


@dataclass(frozen=True)
class _Format:
    symbols: str
    currency: str
    decimals: int | None


def shown(number: float, code: str = "", *, from_1904: bool = False) -> str:
    """`code` is the cell's number format, such as `0.0%`."""
    if not code or not math.isfinite(number):
        return _digits(number)
    form = _format(code)
    if re.search("[ymdhs]", form.symbols):
        with suppress(OverflowError):
            return _moment(number, form.symbols, from_1904)
    if "%" in form.symbols:
        return _digits(number * 100, form.decimals) + "%"
    digits = _digits(number, form.decimals)
    if re.fullmatch("0[0 -]+", form.symbols) and digits.isdigit():
        return digits.zfill(form.symbols.count("0"))  # Such as a postcode.
    return form.currency + " " * form.currency[-1:].isalpha() + digits


@lru_cache(maxsize=1024)
def _format(code: str) -> _Format:
    symbols = _LITERAL.sub("", code).partition(";")[0].lower().strip()
    currency = _CURRENCY.search(code)
    places = re.search(r"0(?:\.([0#]+))?(?![0#.,])", symbols)
    decimals = len(places[1] or "") if places and "e" not in symbols else None
    return _Format(symbols, currency[1] or currency[2] if currency else "", decimals)


def _digits(number: float, decimals: int | None = None) -> str:
    text = f"{number + 0.0:.15g}"  # A spreadsheet keeps 15 digits. The rest is noise.
    if "e" in text and 1e-10 < abs(number) < 1e21:
        text = f"{Decimal(text):f}"
    if decimals is not None and len(text.partition(".")[2]) > _TYPED_DECIMALS:
        return _digits(round(number, decimals) or number)
    return text


def _moment(days: float, symbols: str, from_1904: bool) -> str:
    seconds = round(days * _DAY)
    dated = re.search("[yd]", symbols) or not re.search("[hs]", symbols)
    if "[" in symbols or (not dated and days < 366) or (days < 1 and "h" in symbols):
        minutes, second = divmod(abs(seconds), 60)
        clock = f"{'-' * (seconds < 0)}{minutes // 60:02}:{minutes % 60:02}"
        if "s.0" in symbols:
            return f"{clock}:{abs(days) * _DAY % 60:06.3f}"
        return f"{clock}:{second:02}" if second else clock
    # Excel counts a 29 February 1900.
    start = "1904-01-01" if from_1904 else "1899-12-31" if 0 < days < 60 else "1899-12-30"
    return moment(datetime.fromisoformat(start) + timedelta(seconds=seconds))


def moment(when: datetime) -> str:
    return when.isoformat(" ", "seconds").removesuffix(":00").removesuffix(" 00:00")
