"""`python -m tests.data.make_fixture` uses all of Iriis once, and keeps a backup of the result.

Only `vapid` is emptied, and tables whose rows last for moments stay empty.
It is named for the latest migration. Those of earlier releases stay, and have to keep opening.
"""

import asyncio
import io
import json
import logging
import re
import sys
import tempfile
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

from websockets.asyncio.client import connect

from iriis.cli.backups import archive, dumps
from iriis.core.settings import load_settings
from iriis.embedded.postgres import postgres
from iriis.embedded.programs import POSTGRES, install
from iriis.embedded.temporal import temporal
from iriis.store.database import migration_files
from tests.camera.filming import filming
from tests.channels.support import subscribe
from tests.channels.telegram import pair
from tests.data.living import FIXTURES, Model, calls, furnish, leave_work_open, live
from tests.files.sending import upload
from tests.harness import KEY, environment_for, eventually, in_process
from tests.receipts.calls import answer, send
from tests.server.test_mcp import call, connected
from tests.standins.mail import mail_server
from tests.standins.openai import OpenAIServer
from tests.standins.push import push_service
from tests.standins.telegram import telegram_server
from tests.workspace.repositories import repository, running


async def learn(iriis, model):
    model.script(reflection=[{"observations": [{"text": "The owner rows on Sundays."}]}])
    await iriis.chat("I row on Sundays.", conversation="boats")
    model.script(iriis=["word " * 3000] * 2)
    for _ in range(2):
        await iriis.chat("Go on.", conversation="long")
    await row_in(iriis, "summary_checkpoints")
    model.script(iriis=[calls(("recall", {"query": "quince"})), "By the gate."])
    await iriis.chat("Where is the quince?", conversation="boats")
    await iriis.chat("Forget this.", conversation="gone")
    await iriis.http.delete("/api/conversations/gone")
    said = {"id": "a", "author": {"role": "user"}, "create_time": 1.7e9}
    said["content"] = {"content_type": "text", "parts": ["How do I prune a pear?"]}
    export = [{"id": "c", "title": "Pears", "mapping": {"a": {"id": "a", "message": said}}}]
    files = {"file": ("conversations.json", json.dumps(export))}
    (await iriis.http.post("/api/import", files=files)).raise_for_status()


async def connect_others(iriis, model, telegram, push):
    await subscribe(iriis, push)
    async with connected(iriis) as client:
        await call(client, "start_task", goal="Count the jars.", id="jars")
    await pair(iriis, telegram)
    telegram.write("Hello from the bus.")
    await eventually(lambda: telegram.sent)
    await iriis.post("/api/sign-in-links")
    hook = await iriis.post("/api/webhooks", name="alerts", goal="Sum it up.", conversation="hooks")
    secret = {"Authorization": f"Bearer {hook['secret']}"}
    (await iriis.http.post(hook["path"], json={"disk": 99}, headers=secret)).raise_for_status()
    await iriis.post("/v1/chat/completions", messages=[{"role": "user", "content": "Hello."}])
    for path, first in {"desktop": {"system": "Linux"}, "voice": {"session": str(uuid4())}}.items():
        address = f"{iriis.url.replace('http', 'ws')}/ws/{path}"
        headers = {"Authorization": f"Bearer {KEY}"}
        async with connect(address, additional_headers=headers, proxy=None) as socket:
            await socket.send(json.dumps({"type": "start"} | first))
            await socket.recv()
    model.script(iriis=[calls(("mail__run_command", {"command": "date"})), "Done."])
    asking = iriis.chat("Run date.", conversation="shell")
    await answer(iriis, await asking.wait_for("confirm"), always=True)
    await asking
    model.script(iriis=[calls(send("broken@example.com")), "It failed."])
    asking = iriis.chat("Mail it.", conversation="shell")
    await answer(iriis, await asking.wait_for("confirm"))
    await asking


async def work_in_the_shed(iriis, model):
    gauge = await iriis.post("/api/instruments", name="Boiler", unit="bar", minimum=0, maximum=6)
    steps = [{"instruction": "Shut the valve."}, {"instruction": "Drain it."}]
    procedure = await iriis.post("/api/procedures", title="Drain", steps=steps)
    manual = await upload(iriis, "Pump.txt", "Bleed the pump before you start it.")
    await iriis.post("/api/manuals", file=manual["id"])
    await row_in(iriis, "manual_passages")
    seen = {"say": "Two bar.", "status": "ok", "step_complete": False}
    model.usual["look"] = seen | {"reading": {"value": 2, "unit": "bar"}}
    async with filming(iriis) as camera:
        await camera.send("set", instrument=gauge["id"])
        await camera.send("begin", procedure=procedure["id"])
        await camera.ask("What does it read?")
        await camera.send("move", to="done", step=0)
        await row_in(iriis, "run_steps")
        await camera.send("review")
        await row_in(iriis, "camera_jobs WHERE status <> 'running'")
    model.script(iriis=[*running("echo two >> a.txt"), "It is ready for your review."])
    await iriis.chat("Tidy up my repo", conversation="code")


async def think_alone(iriis):
    await iriis.post("/api/projects", title="Learn the tides")
    bounds = {"on": True, "rest_from": "00:00", "rest_until": "00:00"}
    (await iriis.http.patch("/api/autonomy", json=bounds)).raise_for_status()
    await row_in(iriis, "wakes")
    await iriis.http.patch("/api/autonomy", json={"on": False})


async def row_in(iriis, table):
    await eventually(lambda: iriis.backend.db.fetchval(f"SELECT EXISTS (SELECT FROM {table})"), 90)


def keep(script, home, folder):
    for path, stand_in in ((folder, "/srv"), (sys.prefix, "/venv"), (Path.cwd(), "/iriis")):
        script = script.replace(str(path).encode(), stand_in.encode())
    manifest = archive.Manifest(
        format=archive.FORMAT,
        iriis=version("iriis"),
        created=datetime.now(UTC),
        migrations=set(migration_files()),
    )
    with archive.write(FIXTURES / f"{max(migration_files()):03}.zip", manifest) as writer:
        with writer.open(archive.DATABASE) as member:
            member.write(script)
        wanted = ("experts", "mcp_servers.yaml")
        writer.add_folder(
            archive.HOME,
            home,
            lambda path: path.parts[0] in wanted and path.name != "__pycache__",
            lambda _: False,
        )
    print("Empty:", *re.findall(r"COPY public\.(\w+) .*\n\\\.", script.decode()))


async def main():
    logging.getLogger("iriis").setLevel(logging.WARNING)
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server, mail, telegram = (
            stack.enter_context(each()) for each in (OpenAIServer, mail_server, telegram_server)
        )
        push = stack.enter_context(push_service())
        model, home = Model(server), furnish(folder / "home")
        environment = environment_for(home, server) | telegram.variables
        environment |= {
            "MAIL_URL": mail.url,
            "IRIIS_WEB_ALLOW": push.host,
            "IRIIS_LEARNING": "on",
            "IRIIS_QUIET_SECONDS": "0.01",
            "IRIIS_TIMEZONE": "UTC",
            "IRIIS_REPOSITORIES": str(repository(folder / "app", {"a.txt": b"one\n"})),
            "IRIIS_WORKSPACES": str(folder / "copies"),
        }
        settings, enter = load_settings(environment), stack.enter_async_context
        url, workflows = await enter(postgres(settings)), await enter(temporal(settings))
        iriis = await enter(in_process(environment, url, workflows.address))
        await live(iriis, model)
        await learn(iriis, model)
        await connect_others(iriis, model, telegram, push)
        await work_in_the_shed(iriis, model)
        await think_alone(iriis)
        await leave_work_open(iriis, model)
        await row_in(iriis, "item_vectors")
        await iriis.backend.db.execute("DELETE FROM vapid")  # No private key belongs in git.
        dumps.dump((await install(POSTGRES, settings)).parent, url, script := io.BytesIO())
        keep(script.getvalue(), home, folder)


if __name__ == "__main__":
    asyncio.run(main())
