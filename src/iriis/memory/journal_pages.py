"""The journal by day, in the owner's zone. A sitting belongs to the day on which it began."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from iriis.core.flatten import title_of
from iriis.store import journal
from iriis.store.database import Db
from iriis.store.journal import Line
from iriis.store.pages import Page

_SPEAKERS = {"user": "You", "assistant": "Iriis"}
# An underscore inside a word, and an ampersand that begins no entity, mean nothing as they are.
_INLINE_MARKUP = re.compile(r"[\\`*\[<#|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARKUP = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=>:]))")


@dataclass(frozen=True)
class JournalDay:
    day: date
    sittings: int


@dataclass(frozen=True)
class JournalSitting:
    number: int
    conversation: str
    title: str
    started: datetime
    ended: datetime | None
    digest: str | None
    lines: list[Line]


async def days(
    db: Db, zone: ZoneInfo, conversation: str | None, before: date | None, limit: int
) -> Page[JournalDay]:
    """Those that have a sitting, newest first."""
    found: list[JournalDay] = []
    bound = _midnight(before, zone) if before else None
    while started := await journal.last_start(db, conversation, bound):
        if len(found) == limit:
            return Page(found, found[-1].day.isoformat())
        day = started.astimezone(zone).date()
        bound, end = _span(day, zone)
        found.append(JournalDay(day, await journal.count(db, conversation, bound, end)))
    return Page(found)


async def sittings_of(
    db: Db, day: date, zone: ZoneInfo, conversation: str | None
) -> list[JournalSitting]:
    """Each keeps its number in the whole day, whichever conversation is asked for."""
    return [
        JournalSitting(
            number,
            each.conversation,
            title_of(each.title, each.opening),
            each.started.astimezone(zone),
            each.ended and each.ended.astimezone(zone),
            each.digest,
            each.lines,
        )
        for number, each in enumerate(await journal.begun(db, *_span(day, zone)), 1)
        if conversation in (None, each.conversation)
    ]


def as_markdown(day: date, sittings: list[JournalSitting]) -> str:
    blocks = [f"# {day:%A}, {day.day} {day:%B %Y}"]
    for each in sittings:
        blocks.append(f"## Sitting {each.number} · {_stamp(each)} · {_on_one_line(each.title)}")
        if each.digest:
            blocks.append(f"> {_on_one_line(each.digest)}")
        blocks.append("\n".join(map(_spoken, each.lines)))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _stamp(sitting: JournalSitting) -> str:
    started, ended = sitting.started, sitting.ended
    if ended is None:
        return f"{started:%H:%M}, still open"
    weekday = "" if ended.date() == started.date() else f"{ended:%A} "
    return f"{started:%H:%M}–{weekday}{ended:%H:%M}"


def _spoken(line: Line) -> str:
    parts = [_literal(each.strip()) for each in line.text.splitlines() if each.strip()]
    return f"- **{_SPEAKERS[line.role]}:** " + "  \n  ".join(parts)


def _on_one_line(text: str) -> str:
    return _literal(" ".join(text.split()))


def _literal(line: str) -> str:
    """Markdown that reads as exactly this line."""
    return _BLOCK_MARKUP.sub(r"\1\\", _INLINE_MARKUP.sub(r"\\\g<0>", line))


def _span(day: date, zone: ZoneInfo) -> tuple[datetime, datetime]:
    return _midnight(day, zone), _midnight(day + timedelta(days=1), zone)


def _midnight(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone)
