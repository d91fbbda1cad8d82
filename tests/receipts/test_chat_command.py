import pytest

from tests.harness import Processes, environment_for
from tests.receipts.calls import send
from tests.standins.openai import Reply


@pytest.fixture
async def command(iriis, model, tmp_path):
    environment = environment_for(tmp_path, model) | {"IRIIS_PORT": iriis.url.rpartition(":")[2]}
    async with Processes(environment, forked=True) as processes:
        yield processes.run


async def test_a_question_can_be_answered_by_a_later_command(command, model, mail):
    model.script(Reply(calls=[send()]), "I've sent it.")
    first = await command("chat", "Email Dana.")
    assert "to: dana@example.com" in first.stdout and "iriis chat yes" in first.stdout
    assert mail.effects == []

    assert (await command("chat", "yes")).stdout == "I've sent it.\n✓ mail__send_email succeeded\n"


async def test_a_command_is_shown_on_request_and_allowed_until_revoked(command, model, mail):
    call = ("mail__run_command", {"command": "ls -l", "purpose": "List the files"})
    model.script(Reply(calls=[call]), "Very well.")
    output = (await command("chat", "List them.", typed=b"show\nalways allow\n")).stdout

    assert output.index("List the files") < output.index("ls -l") < output.index("succeeded")
    assert "mail__run_command" in (await command("tools", "allowed")).stdout
    assert (await command("tools", "revoke", "mail__run_command")).returncode == 0
    assert "No tool" in (await command("tools", "allowed")).stdout
