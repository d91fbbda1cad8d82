"""The iriis command. Each module imports its heavy parts only once a command of its runs."""

import os
import sys

import typer

from iriis.cli import (
    backup,
    chat,
    desktop,
    doctor,
    errors,
    experts,
    export,
    flows,
    health,
    imports,
    journal,
    keys,
    serve,
    service,
    telegram,
    tools,
    webhooks,
)
from iriis.cli.terminal import complain
from iriis.core.errors import IriisError, root_cause

app = typer.Typer(
    help="Iriis, your personal agent.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve.up)
app.command()(chat.chat)
app.command()(journal.journal)
app.command("import")(imports.import_files)
app.command()(export.export)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(doctor.doctor)
app.command()(errors.errors)
app.add_typer(tools.app, name="tools")
app.add_typer(experts.app, name="experts")
app.add_typer(flows.app, name="flows")
app.add_typer(keys.app, name="keys")
app.add_typer(webhooks.app, name="webhooks")
app.add_typer(telegram.app, name="telegram")
app.command()(keys.sign_in)
app.command()(desktop.desktop)
app.command()(serve.api)
app.command()(serve.worker)
app.command()(health.health)
app.add_typer(service.app, name="service")


def main() -> None:
    for switch in ("HF_HUB_DISABLE_TELEMETRY", "ORT_DISABLE_TELEMETRY"):
        os.environ.setdefault(switch, "1")
    try:
        app()
    except Exception as error:
        if not isinstance(root_cause(error), IriisError):
            raise
        complain(str(root_cause(error)))
        sys.exit(1)
