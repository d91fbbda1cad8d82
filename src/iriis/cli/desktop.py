"""`iriis desktop`."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from iriis.cli.terminal import inert, log_to_terminal, out
from iriis.core.errors import SettingsError
from iriis.desktop.home import Home

_FOLDER = typer.Option(
    help="A folder that Iriis may use. Repeat it for more; they replace the earlier ones.",
    exists=True,
    file_okay=False,
    resolve_path=True,
)
_CERTIFICATE = typer.Option(
    help="A PEM certificate to trust.", exists=True, dir_okay=False, resolve_path=True
)
_HOME = typer.Option(envvar="IRIIS_DESKTOP_HOME", help="Where the key and the options are kept.")


def desktop(
    url: Annotated[str | None, typer.Option(help="The address at which you open Iriis.")] = None,
    folder: Annotated[list[Path] | None, _FOLDER] = None,
    certificate: Annotated[Path | None, _CERTIFICATE] = None,
    speak: Annotated[bool | None, typer.Option(help="Announce calls aloud.")] = None,
    new_key: Annotated[bool, typer.Option("--new-key", help="Ask for the key again.")] = False,
    home: Annotated[Path, _HOME] = Path("~/.iriis-desktop"),
) -> None:
    """Lend this computer's files, shell and MCP servers to Iriis. Options are remembered."""
    import asyncio

    from iriis.desktop.agent import run_agent

    own = Home(home.expanduser().absolute())
    if own.path.exists() and not own.path.is_dir():
        raise SettingsError(f"{own.path} is a file. Give `--home` a folder.")
    before = own.options()
    given = {"url": url, "folders": folder or None, "certificate": certificate, "speak": speak}
    options = before.model_copy(update={k: v for k, v in given.items() if v is not None})
    options.trust()  # A wrong address or certificate is not saved.
    # A key goes only to the address that it was entered for.
    moved = bool(before.url) and options.socket_url != before.socket_url
    key = None if new_key or moved else own.key()
    key = key or own.save_key(_ask_for_key())
    own.save(options)
    log_to_terminal()
    asyncio.run(run_agent(own, options, key, _show))


def _ask_for_key() -> str:
    """Never an option or a variable, which other programs could see."""
    if sys.stdin.isatty():
        return str(typer.prompt("This desktop's key", hide_input=True))
    return sys.stdin.readline()


def _show(text: str) -> None:
    out.print(f"{time.strftime('%H:%M:%S')} {inert(text)}")
