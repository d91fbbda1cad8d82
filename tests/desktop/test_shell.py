import os
from uuid import uuid4

import psutil
import pytest

from iriis.core.desktop import DesktopCall
from iriis.desktop import shell
from iriis.desktop.servers import Servers
from tests.desktop.support import use
from tests.harness import eventually, is_alive
from tests.tools.support import declare


@pytest.fixture
def server(tmp_path):
    return shell.build({"PATH": os.defpath}, tmp_path)


@pytest.mark.parametrize(
    ("arguments", "failed", "expected"),
    [
        ({"command": "echo one; echo two >&2; cat"}, False, "one\ntwo"),
        ({"command": "echo sorry; exit 3"}, True, "status 3.\nsorry"),
        ({"command": "sleep 600 & printf '\\377'"}, False, "\ufffd"),
        ({"command": "echo hi", "purpose": " "}, True, "not run"),
        ({"command": "echo hi", "folder": "absent"}, True, "not a folder"),
    ],
)
async def test_a_command_and_how_it_ended(server, arguments, failed, expected):
    outcome = await use(server, "run_command", **{"purpose": "A trial"} | arguments)
    assert outcome[0] == failed and expected in outcome[1]


async def test_a_flood_is_cut_to_its_two_ends(server):
    _, text = await use(server, "run_command", command="seq 200000", purpose="Count")
    assert text.startswith("1\n2\n") and text.endswith("\n200000") and len(text) < 4000
    assert "1,288,895 bytes" in text


async def test_a_command_that_overruns_is_ended_and_counts_as_cut_off(server, tmp_path):
    declare(tmp_path, {"shell": {"timeout": 1}})
    arguments = {"command": "sleep 600 & echo $! > pid; wait", "purpose": "Wait"}
    call = DesktopCall(
        id=uuid4(),
        server="shell",
        tool="run_command",
        arguments=arguments,
        action="a",
        effect="destructive",
    )
    servers = Servers(tmp_path, {"shell": server}, {})
    async with servers.running():
        await eventually(lambda: servers.offer()[0].tools)
        failure = (await servers.answer(call)).failure
        assert (failure.fate, failure.timed_out) == ("cut", True)
        pid = int((tmp_path / "pid").read_text())
        await eventually(lambda: not (psutil.pid_exists(pid) and is_alive(psutil.Process(pid))))


@pytest.mark.parametrize(
    ("command", "folder", "runs"),
    [
        ("echo {} > settings/desktop.json", "", False),
        ("touch mcp_servers.yaml", "settings", False),
        ("rm -r settings", "", False),
        ("touch desktop.json", "", True),
    ],
)
async def test_a_command_may_not_change_what_grants_rights(tmp_path, command, folder, runs):
    (home := tmp_path / "settings").mkdir()
    server = shell.build({"PATH": os.defpath}, tmp_path, [home])
    failed, text = await use(server, "run_command", command=command, purpose="Try", folder=folder)
    assert (not failed, "grants permissions" not in text) == (runs, runs)
    assert list(home.iterdir()) == []
