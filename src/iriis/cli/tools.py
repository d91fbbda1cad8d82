"""`iriis tools`: the MCP servers, and what each may do."""

import asyncio
import logging
import shlex
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from iriis.cli import allowed
from iriis.cli.client import Api
from iriis.cli.terminal import err, inert, out, print_table
from iriis.core.errors import IriisError, NotFoundError, UnavailableError
from iriis.core.settings import Settings, load_settings

if TYPE_CHECKING:
    from iriis.tools.config import ServerConfig

app = typer.Typer(help="List, add and remove tool servers, and sign in to them.")

Name = Annotated[str, typer.Argument(help="As `iriis tools` shows it.")]
# An item of GET /api/tool-servers.
Listed = dict[str, Any]

_STYLES = {"ready": "bold green", "down": "bold red"}


@app.callback(invoke_without_command=True)
def before(context: typer.Context) -> None:
    logging.disable()  # A server's failure is printed as its state, with secrets masked.
    if context.invoked_subcommand is None:
        list_servers()


@app.command("list")
def list_servers() -> None:
    """List each server with its tools, their tiers and their effects. The default."""
    from iriis.tools.config import load_servers

    settings = load_settings()
    declared = load_servers(settings.home)  # A worker passes over a file with a mistake in it.
    try:
        servers = Api(settings).call("GET", "/api/tool-servers", limit=1000)["items"]
    except UnavailableError:
        err.print("Iriis is not running, so each server is started once to ask it.", style="dim")
        servers = _probe(declared, settings)
    _show(servers)


@app.command(context_settings={"ignore_unknown_options": True})
def add(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME] SOURCE",
            help="NAME URL, or NAME -- COMMAND…, or mcpServers JSON: the text, a file, or - for "
            "standard input.",
        ),
    ] = None,
    env: Annotated[list[str] | None, typer.Option(help="NAME=VALUE, for a command.")] = None,
    header: Annotated[list[str] | None, typer.Option(help="'Name: value', for a URL.")] = None,
    check: Annotated[bool, typer.Option(help="Start it once, and list its tools.")] = True,
) -> None:
    """Add a server. A running Iriis picks it up by itself."""
    from iriis.cli.tools_source import entries_from, named_freely
    from iriis.tools.config import FILE_NAME, load_servers, parse_entries
    from iriis.tools.editing import add_servers

    settings = load_settings()
    declared = load_servers(settings.home)
    entries = named_freely(entries_from(words or [], env or [], header or []), declared)
    configs = parse_entries(entries)
    # Before a worker starts its own copy: two first runs of `npx` would install over each other.
    servers = _probe(configs, settings) if check else []
    add_servers(settings.home, entries)
    err.print(inert(f"Added {', '.join(entries)} to {settings.home / FILE_NAME}."))
    _show(servers)


@app.command()
def remove(name: Name) -> None:
    """Remove a server, and sign out of it."""
    from iriis.tools.config import FILE_NAME
    from iriis.tools.editing import remove_server
    from iriis.tools.sign_in import sign_out

    settings = load_settings()
    config = _declared(name, settings)
    if config.builtin:
        raise IriisError(
            f"“{name}” is built in. To switch it off, give it `enabled: false` in "
            f"{settings.home / FILE_NAME}."
        )
    remove_server(settings.home, name)
    with suppress(IriisError):  # Without a valid address, it has no tokens.
        asyncio.run(sign_out(name, config.expanded(settings.variables), settings.home))
    err.print(inert(f"Removed {name}."))


@app.command()
def login(
    name: Name,
    browser: Annotated[bool, typer.Option(help="Open the link, if there is a screen.")] = True,
) -> None:
    """Sign in to a remote server with OAuth."""
    from iriis.cli.tools_browser import send_owner
    from iriis.tools.sign_in import sign_in

    settings = load_settings()
    config = _remote(name, settings)
    asyncio.run(sign_in(name, config, settings.home, lambda url: send_owner(url, browser=browser)))
    err.print(inert(f"Signed in to {name}."))


@app.command()
def logout(name: Name) -> None:
    """Delete a remote server's tokens, and have the service revoke them."""
    from iriis.tools.sign_in import sign_out

    settings = load_settings()
    revoked = asyncio.run(sign_out(name, _remote(name, settings), settings.home))
    said = {
        None: "You were not signed in.",
        True: "Signed out.",
        False: "Signed out here, but the service revoked nothing. Remove Iriis in its settings.",
    }
    err.print(said[revoked])


app.command()(allowed.allowed)
app.command()(allowed.revoke)


def _declared(name: str, settings: Settings) -> "ServerConfig":
    from iriis.tools.config import load_servers

    servers = load_servers(settings.home)
    if name not in servers:
        names = ", ".join(map(shlex.quote, servers))
        raise NotFoundError(f"There is no tool server “{name}”. Use one of: {names}.")
    return servers[name]


def _remote(name: str, settings: Settings) -> "ServerConfig":
    from iriis.tools.server import hold_secrets_of

    config = _declared(name, settings)
    if not config.url:
        raise IriisError(
            f"“{name}” has no `url`, and so no sign-in. A program's key goes in `env`."
        )
    if missing := config.missing(settings.variables):
        raise IriisError(f"“{name}” needs {', '.join(missing)}. Set that in the home's .env file.")
    config = config.expanded(settings.variables)
    hold_secrets_of(config)
    return config


def _probe(configs: Mapping[str, "ServerConfig"], settings: Settings) -> list[Listed]:
    from dataclasses import asdict

    from iriis.tools.probe import probe

    async def probe_all() -> list[Listed]:
        states = await asyncio.gather(*(probe(*each, settings) for each in configs.items()))
        return [asdict(state) for state in states]

    with err.status("Asking for tools"):
        return asyncio.run(probe_all())


def _show(servers: list[Listed]) -> None:
    for server in servers:
        out.print()
        title = f"{server['name']}: {server['status']}"
        out.print(inert(title), style=_STYLES.get(server["status"], "bold"))
        if server["detail"]:
            out.print(inert(server["detail"]))
        if server["tools"]:
            rows = ((tool["own_name"], tool["tier"], tool["effect"]) for tool in server["tools"])
            print_table(("Tool", "Tier", "Effect"), rows)
