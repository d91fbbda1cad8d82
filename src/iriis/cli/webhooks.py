"""`iriis webhooks`."""

from typing import Annotated
from uuid import UUID

import typer

from iriis.cli.client import Api
from iriis.cli.terminal import err, out, print_table
from iriis.core.settings import load_settings
from iriis.core.text import shorten

app = typer.Typer(help="List, add and revoke webhooks.")


@app.callback(invoke_without_command=True)
def list_webhooks(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        rows = (
            (
                hook["id"],
                hook["name"],
                shorten(hook["goal"] or f"Signal {hook['signal']} to {hook['flow']}", 60),
                (hook["last_used"] or "never")[:10],
            )
            for hook in Api(load_settings()).call("GET", "/api/webhooks")["items"]
        )
        print_table(("Id", "Name", "Does", "Last used"), rows)


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="What it is for. Its tasks have this title.")],
    goal: Annotated[str | None, typer.Option(help="Start a task with this goal.")] = None,
    conversation: Annotated[str | None, typer.Option(help="Where its tasks report.")] = None,
    flow: Annotated[str | None, typer.Option(help="Signal this flow instead.")] = None,
    signal: Annotated[str | None, typer.Option(help="The name of that signal.")] = None,
) -> None:
    """Make a webhook, and print its address with its secret this once."""
    api = Api(load_settings())
    body = {"name": name, "goal": goal, "conversation": conversation}
    hook = api.call("POST", "/api/webhooks", body | {"flow": flow, "signal": signal})
    out.print(f"{hook['url'] or api.address + hook['path']}?key={hook['secret']}")


@app.command()
def revoke(id: Annotated[UUID, typer.Argument(help="As `iriis webhooks` shows it.")]) -> None:
    """End a webhook, from the next delivery on."""
    Api(load_settings()).call("DELETE", f"/api/webhooks/{id}")
    err.print("Revoked.")
