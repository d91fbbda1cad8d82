"""`iriis up` with its home and its output on a small tmpfs, which only this test can see."""

import asyncio
import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.away.support import reaches, within
from tests.channels.telegram import pair, say
from tests.harness import Processes, environment_for, eventually
from tests.receipts.calls import save
from tests.standins.mail import mail_server
from tests.standins.openai import Reply
from tests.turns.test_chat import texts

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(900),
    pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has mount namespaces."),
]

_MEGABYTES = 200
_MOUNT = f'mount -t tmpfs -o size={_MEGABYTES}m small "$0" && echo mounted && read _'


class Disk:
    """Mounted on `path` for whatever runs behind `enter`. This process has it at `seen`."""

    def __init__(self, path, holder):
        self.path, self.seen = path, Path(f"/proc/{holder}/root{path}")
        self.enter = [
            "nsenter",
            f"--target={holder}",
            "--user",
            "--mount",
            "--preserve-credentials",
        ]

    def fill(self):
        size = os.statvfs(self.seen)
        assert size.f_blocks * size.f_frsize == _MEGABYTES << 20, "this is not the tmpfs"
        with (
            (self.seen / "ballast").open("ab", buffering=0) as ballast,
            pytest.raises(OSError, match=os.strerror(errno.ENOSPC)),
        ):
            ballast.writelines(bytes(1 << 20) for _ in range(_MEGABYTES + 2))

    def free(self):
        (self.seen / "ballast").unlink()


@pytest.fixture
def disk(tmp_path):
    (path := tmp_path / "disk").mkdir()
    line = ["unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNT, path]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"mounted\n"
        yield Disk(path, holder.pid)


@pytest.fixture
def mail():
    with mail_server() as mail:
        yield mail


@pytest.fixture
async def stack(disk, model, mail):
    (disk.seen / "home").mkdir()
    servers = {"mail": {"url": mail.url, "tools": {"save_file": "auto"}}}
    (disk.seen / "home/mcp_servers.yaml").write_text(json.dumps({"servers": servers}))
    environment = environment_for(disk.path / "home", model)
    async with Processes(environment, [*disk.enter, sys.executable, "-m", "iriis"]) as processes:
        processes._log = disk.seen / "home.log"  # As a service's output would be.
        yield processes
        print(processes.output)


def respond(request):
    if "Save" not in texts(request, "user")[-1]:
        return "Noted."
    return "I've saved the file." if texts(request, "tool") else Reply(calls=[save()])


def names_the_disk(response):
    assert response.status_code == 503 and "disk" in response.json()["detail"], response.text
    return True


async def chat(client, name):
    """How it went: "refused" before it was taken, or else the name of its last event."""
    body = {"text": f"{name} {os.urandom(4000).hex()}", "conversation": name, "id": name}
    async with asyncio.timeout(90):
        response = await client.http.post("/api/chat", json=body)
    if response.status_code != 200 and names_the_disk(response):
        return "refused"
    last = response.text.rpartition("event: ")[2]
    assert last.startswith("done") or (last.startswith("error") and "disk" in last), last
    return last.split()[0]


async def test_a_full_disk_is_named_and_loses_nothing(stack, disk, model, mail):
    model.respond, client = respond, stack.client
    await stack.up()
    assert await chat(client, "before") == "done"
    mail.answering.clear()
    writing = client.chat("Save the report", id="writing")
    await eventually(lambda: mail.effects)
    reminder = await client.post("/api/reminders", reason="Stretch", when=within(3))

    disk.fill()
    mail.answering.set()
    upload = {"file": ("notes.bin", os.urandom(100_000))}
    assert names_the_disk(await client.http.post("/api/files", files=upload))
    assert names_the_disk(await client.http.get("/healthz"))
    outcomes = {}
    # Postgres and Temporal go on for a while in the room that their files already have.
    for wave in range(5):
        disk.fill()
        names = [f"full-{wave}-{number}" for number in range(6)]
        ends = await asyncio.gather(*(chat(client, name) for name in names))
        outcomes |= zip(names, ends, strict=True)
    assert set(outcomes.values()) - {"done"}
    async with asyncio.timeout(60):
        last = (await writing).events[-1]
    assert last.name == "done" or "disk" in last.data["detail"]

    disk.free()
    await eventually(client.is_ready, 150)
    assert await chat(client, "after") == "done"
    for name in (name for name, outcome in outcomes.items() if outcome != "refused"):
        assert (await client.follow(name)).done["text"] == "Noted."
    written = await client.follow("writing")
    assert written.receipts == [("mail__save_file", "succeeded")] and len(mail.effects) == 1
    await reaches(client, f"/api/reminders/{reminder['id']}", "delivered")
    assert (await client.http.post("/api/files", files=upload)).status_code == 200


async def test_servers_that_die_on_a_full_disk_come_back_with_the_room(stack, disk, model):
    model.respond, client = respond, stack.client
    iriis = await stack.up()
    model.script(held := Reply("One. Two more.", pause_after=8))
    turn = client.chat("Count", id="count")
    await turn.wait_for("sentence")

    disk.fill()
    for server in ("postgres", "temporal"):
        noted = int((disk.seen / f"home/{server}.pid").read_text().split()[0])
        [process] = [child for child in iriis.children() if child.pid == noted]
        process.kill()
    held.resume.set()

    async def is_refused():
        disk.fill()
        return await chat(client, os.urandom(4).hex()) != "done"

    await eventually(is_refused, 120)
    await turn

    disk.free()
    await eventually(client.is_ready, 200)
    assert (await client.follow("count")).done["text"].startswith("One.")
    assert await chat(client, "after") == "done"


async def test_a_start_on_a_full_disk_says_so_and_harms_nothing(stack, disk, model):
    model.respond = respond
    for name in ("new", "used"):
        disk.fill()
        refused = await stack.run("up")
        assert refused.returncode == 1 and "Traceback" not in refused.stderr
        assert "disk" in refused.stderr and "is full" in refused.stderr

        disk.free()
        await stack.up()
        assert await chat(stack.client, name) == "done"
        assert len(await stack.client.messages("new")) == 2
        stack.kill_all()


async def test_telegram_names_the_disk_with_no_postgres(stack, disk, model, telegram):
    model.respond = respond
    stack.environment |= telegram.variables
    iriis = await stack.up()
    await pair(stack.client, telegram)

    disk.fill()
    noted = int((disk.seen / "home/postgres.pid").read_text().split()[0])
    [postgres] = [child for child in iriis.children() if child.pid == noted]
    postgres.kill()

    async def is_refused():
        disk.fill()
        return await chat(stack.client, os.urandom(4).hex()) == "refused"

    await eventually(is_refused, 120)
    assert "is full" in (await say(telegram, "Hello")).text

    disk.free()
    await eventually(lambda: "Noted." in [each.text for each in telegram.sent], 200)
