"""Numbers and dates, read from text as people write them."""

import re
from dataclasses import dataclass
from datetime import datetime

_AMOUNT = re.compile(
    r"(?P<minus>[-−])?(?P<before>[$€£¥₹] ?)?"
    r"(?P<whole>0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.(?P<decimals>\d+))?(?P<after> ?[%€])?",
    re.ASCII,
)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?", re.ASCII)


@dataclass(frozen=True)
class Amount:
    value: float
    decimals: int = 0
    grouped: bool = False
    before: str = ""
    after: str = ""


def read_amount(text: str) -> Amount | None:
    """Not "007", "+1" or "1,5", which are codes, telephone numbers or in doubt."""
    if not (found := _AMOUNT.fullmatch(text.strip())):
        return None
    parts = found.groupdict("")
    value = float(f"{parts['whole'].replace(',', '')}.{parts['decimals']}")
    return Amount(
        -value if parts["minus"] else value,
        len(parts["decimals"]),
        "," in parts["whole"],
        parts["before"],
        parts["after"],
    )


def read_moment(text: str) -> datetime | None:
    """Only ISO dates, since 03/04 is two different days."""
    try:
        return datetime.fromisoformat(text.strip()) if _MOMENT.fullmatch(text.strip()) else None
    except ValueError:
        return None
