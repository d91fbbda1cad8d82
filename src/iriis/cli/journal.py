"""`iriis journal`."""

from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from iriis.cli.client import Api
from iriis.cli.terminal import counted, err, inert
from iriis.core.errors import IriisError
from iriis.core.files import write_private
from iriis.core.settings import load_settings


def journal(
    day: Annotated[str | None, typer.Argument(help="YYYY-MM-DD, today or yesterday.")] = None,
    days: Annotated[
        int | None, typer.Option(min=1, max=36_500, help="This many days, up to that one.")
    ] = None,
    conversation: Annotated[str, typer.Option("--conversation", "-c", help="Only this one.")] = "",
    export: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write YYYY-MM-DD.md files; by default, of every day."),
    ] = None,
) -> None:
    """Print today's journal, or other days', or export it."""
    api = Api(load_settings())
    setup = api.call("GET", "/api/setup")
    if not setup["journal"]["on"]:
        where = "with IRIIS_JOURNAL" if setup["journal"]["locked"] else "in the app, under Memory"
        err.print(f"The journal is off, so nothing new is written. Switch it on {where}.")
    last = _day(day or "today", datetime.now(ZoneInfo(setup["timezone"])).date())
    first = None if export and not (day or days) else last - timedelta(days=(days or 1) - 1)
    found = _days_between(api, first, last, conversation)
    if not found:
        span = f"for {last}" if first == last else f"from {first} to {last}" if first else "yet"
        err.print(f"There is nothing in the journal {span}.")
        return
    for each in found:
        markdown = api.call("GET", f"/api/journal/{each}", conversation=conversation)["markdown"]
        if export:
            _write(export / f"{each}.md", markdown)
        else:
            typer.echo(inert(markdown), nl=each != found[-1])
    if export:
        err.print(f"Wrote {counted(len(found), 'day')} to {export}.")


def _day(text: str, today: date) -> date:
    named = {"today": today, "yesterday": today - timedelta(days=1)}
    try:
        day = named.get(text.lower()) or date.fromisoformat(text)
    except ValueError:
        day = None
    if day is None or day.year < 1900:
        raise IriisError(f"“{text}” is not a day. Write it like {today}, or today or yesterday.")
    return day


def _days_between(api: Api, first: date | None, last: date, conversation: str) -> list[date]:
    """Those that have a sitting, the earliest first."""
    found: list[date] = []
    cursor = ""
    while cursor is not None and not (first and found and found[-1] <= first):
        page = api.call("GET", "/api/journal", conversation=conversation, cursor=cursor)
        found += [date.fromisoformat(each["day"]) for each in page["items"]]
        cursor = page["next"]
    return [each for each in reversed(found) if (first or each) <= each <= last]


def _write(path: Path, markdown: str) -> None:
    try:
        write_private(path, markdown)
    except OSError as error:
        raise IriisError(f"{path}: {error.strerror}. Choose a folder you can write to.") from None
