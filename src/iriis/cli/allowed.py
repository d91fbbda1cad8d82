"""`iriis tools allowed` and `iriis tools revoke`."""

from typing import Annotated
from urllib.parse import quote

import typer

from iriis.cli.client import Api
from iriis.cli.terminal import err, out, print_table
from iriis.core.settings import load_settings


def allowed() -> None:
    """List the tools that you told Iriis to always allow."""
    tools = Api(load_settings()).call("GET", "/api/allowed-tools")["items"]
    if tools:
        print_table(("Tool", "Since"), ((each["tool"], each["created"][:10]) for each in tools))
    else:
        out.print("No tool is always allowed.")


def revoke(tool: Annotated[str, typer.Argument(help="As `iriis tools allowed` shows it.")]) -> None:
    """Have Iriis ask before using a tool again."""
    Api(load_settings()).call("DELETE", f"/api/allowed-tools/{quote(tool, safe='')}")
    err.print("Iriis will ask again.")
