"""`iriis service`."""

import os
from typing import Annotated

import typer

from iriis.cli.service_files import CARRIED, Job
from iriis.cli.service_managers import manager_for
from iriis.cli.terminal import err, inert, out
from iriis.core.errors import IriisError
from iriis.core.settings import Settings, load_settings

app = typer.Typer(help="Keep Iriis running, under systemd or launchd.", no_args_is_help=True)

Name = Annotated[str, typer.Option(help="The service's name. A second home needs another.")]


@app.command()
def install(name: Name = "iriis") -> None:
    """Start `iriis up` now, whenever the machine starts, and again if it fails."""
    from iriis.embedded.home import hold_home

    settings = load_settings()
    job = Job.of(settings)
    manager = manager_for(name)
    content = manager.render(job)
    manager.check()
    if not manager.installed():
        with hold_home(settings):
            pass  # Beside a running Iriis, the service would only fail again and again.
    manager.install(job, content)
    out.print(inert(f"Installed {manager.path}, for the home {settings.home}."))
    out.print("Iriis is starting. `iriis health` says when it is ready; then `iriis sign-in`.")
    out.print(inert(f"Its log: {manager.log_command(job)}"))
    for note in filter(None, [manager.advice(), _left_behind(settings)]):
        err.print(inert(note), style="yellow")


@app.command()
def uninstall(name: Name = "iriis") -> None:
    """Stop the service and remove its file. Your data stays."""
    manager = manager_for(name)
    if not manager.installed():
        raise IriisError(f"There is no {manager.path}. Check --name, and who installed it.")
    manager.check()
    manager.uninstall()
    out.print(inert(f"Stopped the service and removed {manager.path}. Your data stays."))


@app.command()
def show(name: Name = "iriis") -> None:
    """Print the file that `install` would write."""
    typer.echo(manager_for(name).render(Job.of(load_settings())), nl=False)


def _left_behind(settings: Settings) -> str | None:
    variables = {field.alias for field in Settings.model_fields.values()} - {*CARRIED, "IRIIS_HOME"}
    if names := sorted(name for name in variables if name and os.environ.get(name)):
        return (
            f"The service does not see this shell's {', '.join(names)}. "
            f"Put what it needs in {settings.env_file}, and install again."
        )
    return None
