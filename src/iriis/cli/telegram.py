"""`iriis telegram`."""

from datetime import datetime

import typer

from iriis.cli.client import Api
from iriis.cli.terminal import complain, err, inert, out
from iriis.core.settings import load_settings

app = typer.Typer(help="Show, pair and unpair the Telegram chat.")


@app.callback(invoke_without_command=True)
def show(context: typer.Context) -> None:
    if context.invoked_subcommand is not None:
        return
    state = Api(load_settings()).call("GET", "/api/telegram")
    if not state["configured"]:
        out.print("Telegram is not set up. Put a token from @BotFather in TELEGRAM_BOT_TOKEN.")
    elif state["paired"]:
        out.print(inert(f"@{state['bot']} is paired to {state['owner']}."))
    else:
        out.print("Not paired. Run `iriis telegram pair`.")
    if state["problem"]:
        complain(state["problem"])


@app.command()
def pair() -> None:
    """Print a code that makes whoever sends it to the bot its owner."""
    made = Api(load_settings()).call("POST", "/api/telegram/pairing")
    until = datetime.fromisoformat(made["expires"]).astimezone()
    link = f", or open {inert(made['url'])}" if made["url"] else ""
    err.print(f"Send this code to your bot by {until:%H:%M}{link}")
    out.print(made["code"])


@app.command()
def unpair() -> None:
    """Stop listening to the paired account, and sending to it."""
    Api(load_settings()).call("DELETE", "/api/telegram/pairing")
    err.print("Unpaired.")
