"""`iriis keys` and `iriis sign-in`."""

from typing import Annotated
from uuid import UUID

import typer

from iriis.cli.client import Api
from iriis.cli.terminal import err, out, print_table
from iriis.core.settings import load_settings

app = typer.Typer(help="List, add and revoke keys.")


@app.callback(invoke_without_command=True)
def list_keys(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        keys = Api(load_settings()).call("GET", "/api/keys")["items"]
        rows = ((key["id"], key["name"], (key["last_used"] or "never")[:10]) for key in keys)
        print_table(("Id", "Name", "Last used"), rows)


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="What the key is for.")],
    desktop: Annotated[
        bool, typer.Option("--desktop", help="For `iriis desktop`, and nothing else.")
    ] = False,
) -> None:
    """Make a key, and print it this once."""
    request = {"name": name, "kind": "desktop" if desktop else "key"}
    out.print(Api(load_settings()).call("POST", "/api/keys", request)["key"])


@app.command()
def revoke(id: Annotated[UUID, typer.Argument(help="As `iriis keys` shows it.")]) -> None:
    """End a key, from the next request on."""
    Api(load_settings()).call("DELETE", f"/api/keys/{id}")
    err.print("Revoked.")


def sign_in() -> None:
    """Print a link that signs in one browser, within the hour."""
    api = Api(load_settings())
    link = api.call("POST", "/api/sign-in-links")
    out.print(link["url"] or api.address + link["path"])
