"""How `iriis --help` arranges the commands."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

_PANELS = {
    "Every day": ("up", "chat", "sign-in"),
    "What it can do": ("tools", "experts", "flows"),
    "What can reach it": ("keys", "telegram", "webhooks", "desktop"),
    "Your data": ("journal", "import", "export", "backup", "restore"),
    "Keeping it running": ("doctor", "health", "errors", "service", "api", "worker"),
}


class Contents(TyperGroup):
    """A command that is in no panel is listed first, under “Commands”."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        arranged = {}
        for panel, names in _PANELS.items():
            for name in names:
                if isinstance(command := self.commands.get(name), TyperCommand | TyperGroup):
                    command.rich_help_panel = panel
                    arranged[name] = command
        self.commands = {**arranged, **self.commands}
