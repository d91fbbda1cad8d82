"""`iriis errors`."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from iriis.cli.client import Api
from iriis.cli.terminal import inert, out
from iriis.core.settings import load_settings


def errors(
    limit: Annotated[int, typer.Option(min=1, max=200, help="How many to show.")] = 20,
    traces: Annotated[bool, typer.Option("--traces", help="Show where each arose.")] = False,
) -> None:
    """Show the latest errors and warnings."""
    api = Api(load_settings())
    zone = ZoneInfo(api.call("GET", "/api/setup")["timezone"])
    found = api.call("GET", "/api/errors", limit=limit)["items"]
    for error in reversed(found):
        at = datetime.fromisoformat(error["at"]).astimezone(zone)
        out.print(f"{at:%Y-%m-%d %H:%M:%S}  {error['id']}  {error['source']}", style="dim")
        out.print(inert(error["message"] + (f"\n{error['trace']}" if traces else "")))
    if not found:
        out.print("No errors.")
