from typer.main import get_command

from iriis.cli import app


def test_help_begins_with_up_and_has_every_command_in_a_panel():
    commands = get_command(app).commands
    assert next(iter(commands)) == "up"
    assert [name for name, each in commands.items() if not each.rich_help_panel] == []
