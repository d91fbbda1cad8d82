"""The real agent, as a second process, behind an API that shares only Postgres with the worker."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager

import pytest
from websockets import InvalidStatus
from websockets.asyncio.client import connect

from iriis.api.app import serve_api
from iriis.desktop.home import Home
from iriis.store import keys
from tests.channels.support import outcomes, ring, settled
from tests.desktop.support import Agent
from tests.harness import KEY, eventually
from tests.receipts.calls import answer
from tests.standins.openai import Reply
from tests.tools.support import Plain, declare
from tests.turns.test_chat import texts

HEAVY = "temporalio asyncpg fastapi onnxruntime numpy openai google PIL cv2 tokenizers rattler"
NOTE_ARGUMENTS = '#!/bin/sh\nprintf "%s\\n" "$@" >> "$0.said"\n'


@asynccontextmanager
async def second_api(iriis, port):
    """The socket's holder. Leaving the block cuts its connections."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        async with serve_api(iriis.backend, listener):
            yield


async def serving(iriis, server, tool):
    async def listed():
        found = {each["name"]: each for each in await iriis.items("/api/tool-servers")}
        state = found.get(server, {"status": "", "tools": []})
        return state["status"] == "ready" and tool in [x["own_name"] for x in state["tools"]]

    await eventually(listed)


async def test_a_desktop_from_its_first_connection_to_its_revocation(
    start, model, tmp_path_factory
):
    tmp_path = tmp_path_factory.mktemp("desktop")  # Outside the home, which no tool may touch.
    cloud, local = Plain(tmp_path / "cloud"), Plain(tmp_path / "pc" / "local")
    (cloud.folder / "go").touch()
    iriis = await start({"plain": cloud.config(tier="auto")})
    programs, documents = tmp_path / "pc" / "bin", tmp_path / "pc" / "documents"
    for folder in (programs, documents):
        folder.mkdir()
    for name in ("notify-send", "say"):
        (programs / name).write_text(NOTE_ARGUMENTS)
        (programs / name).chmod(0o700)
    agent = Agent(tmp_path / "pc", programs)
    declare(
        agent.home, {"plain": local.config("bad-schema"), "clock": {"command": "no-such-program"}}
    )
    issued = await iriis.post("/api/keys", name="Study", kind="desktop")
    port = iriis.backend.settings.port
    options = ["--url", f"http://127.0.0.1:{port}", "--folder", str(documents)]

    def begin(tool, replies=1, **arguments):
        model.script(Reply(calls=[(tool, arguments)]), *["Very well."] * replies)
        return iriis.chat("Go on.", conversation=f"c{len(model.requests)}")

    async def status(turn):
        [(_, status)] = (await turn).receipts
        return status

    async def connected():
        await serving(iriis, "plain", "get_broken")  # Only the desktop's copy has it.
        await serving(iriis, "shell", "run_command")
        await serving(iriis, "files", "read_file")

    with agent.running(*options, key=issued["key"]):
        await eventually(lambda: "does not answer" in agent.output)
        async with second_api(iriis, port):
            await connected()
            assert not agent.modules & {*HEAVY.split(), "iriis.store", "iriis.api"}
            assert "iriis.desktop.link" in agent.modules
            assert not (tmp_path / "pc" / ".iriis").exists()
            [shown] = await iriis.items("/api/desktops")
            assert (shown["name"], shown["online"]) == ("Study", True)
            assert "built-in" in {x["name"]: x["detail"] for x in shown["servers"]}["clock"]

            # Its copy wins.
            assert await status(begin("plain__send_note")) == "succeeded"
            assert (local.called, cloud.called) == (["send_note"], [])

            # The shell asks, by its purpose, and does not see the key.
            turn = begin("shell__run_command", command="env > seen", purpose="List variables")
            question = await turn.wait_for("confirm")
            assert "List variables" in question["question"] and not (documents / "seen").exists()
            await answer(iriis, question, always=True)
            assert await status(turn) == "succeeded"
            seen = (documents / "seen").read_text()
            assert "HOME=" in seen and issued["key"] not in seen and "IRIIS_" not in seen

            # It asks again, though the owner has said "always".
            turn = begin("shell__run_command", command="touch again", purpose="Make a file")
            await answer(iriis, await turn.wait_for("confirm"), approve=False)
            assert await status(turn) == "declined" and not (documents / "again").exists()

            await ring(iriis, "Time: $(touch made); 'now'")
            await settled(iriis)
            assert await outcomes(iriis) == [("sent", None)]
            said = programs / "say.said"
            await eventually(lambda: said.exists() and "'now'" in said.read_text())
            shown = (programs / "notify-send.said").read_text().splitlines()
            assert shown[-3:] == ["--", "Iriis is calling", "Time: $(touch made); 'now'"]
            assert "Iriis is calling: Time" in agent.output

            write = begin("plain__send_slowly", replies=0)
            await eventually(lambda: "send_slowly" in local.called)
            read = begin("plain__get_person", replies=2)  # It waits behind the write.
            await eventually(lambda: "Running get_person" in agent.output)

        # The socket is cut. The read goes to the cloud copy, and the write nowhere.
        assert (await status(write), await status(read)) == ("unknown", "succeeded")
        assert await status(begin("plain__send_note")) == "succeeded"
        assert cloud.called == ["get_person", "send_note"]
        assert await status(begin("files__list_folder")) == "failed"
        assert "“Study”, which is offline" in texts(model.requests[-1], "tool")[-1]
        (local.folder / "go").touch()

        async with second_api(iriis, port):
            await connected()
            assert await status(begin("plain__send_note")) == "succeeded"
            assert local.called == ["send_note", "send_slowly", "get_person", "send_note"]

            (local.folder / "go").unlink()
            write = begin("plain__send_slowly")
            await eventually(lambda: local.called.count("send_slowly") == 2)
            agent.process.kill()
            assert await status(write) == "unknown"
            assert "send_slowly" not in cloud.called
            assert not (await iriis.items("/api/desktops"))[0]["online"]

    with agent.running():  # It remembers its options and its key.
        async with second_api(iriis, port):
            await connected()
            # A file that is larger than a socket's message.
            (documents / "big.bin").write_bytes(content := bytes(range(256)) * 10_000)
            [file] = (await begin("files__read_file", path="big.bin")).named("screen")
            assert (await iriis.http.get(file["url"])).content == content

            await iriis.http.delete(f"/api/keys/{issued['id']}")
            assert await agent.exit_status() == 1
            assert "key was revoked" in agent.output

    async def forgotten():
        return "shell" not in [each["name"] for each in await iriis.items("/api/tool-servers")]

    await eventually(forgotten)
    assert await iriis.items("/api/desktops") == []
    assert not await iriis.backend.db.fetchval("SELECT count(*) FROM desktop_requests")


async def reply(socket, *messages):
    for message in messages:
        await socket.send(message)
    while (found := json.loads(await asyncio.wait_for(socket.recv(), 30)))["type"] == "beat":
        pass
    return found


async def test_a_desktops_key_opens_its_socket_alone_and_one_agent_at_a_time(iriis):
    key = (await iriis.post("/api/keys", name="Study", kind="desktop"))["key"]

    def opened(path, key):
        return connect(f"ws{iriis.url[4:]}{path}?key={key}", proxy=None)

    for path in ("/api/keys", "/api/desktops", "/ws/desktop"):
        refused = await iriis.http.get(path, headers={"Authorization": f"Bearer {key}"})
        assert refused.status_code == 401
    await keys.add(iriis.backend.db, "Phone", "device", browser := keys.new_key())
    for path, wrong in [("/ws/voice", key), ("/ws/desktop", "guess"), ("/ws/desktop", browser)]:
        with pytest.raises(InvalidStatus, match="403"):
            await opened(path, wrong)

    hello = json.dumps({"type": "start", "system": "Linux"})
    async with opened("/ws/desktop", key) as first, opened("/ws/desktop", key) as second:
        assert (await reply(first, hello))["name"] == "Study"
        assert "`offer.servers`" in (await reply(first, '{"type": "offer"}'))["detail"]
        assert "in pieces" in (await reply(first, b"{", b""))["detail"]
        await reply(second, hello)
        ousted = await reply(first)
        assert ousted["fatal"] and "Another agent" in ousted["detail"]
        await first.wait_closed()
        assert (await iriis.items("/api/desktops"))[0]["online"]


async def test_an_ordinary_key_serves_a_desktop_until_it_is_revoked(iriis, tmp_path):
    stored = (await iriis.post("/api/keys", name="Script"))["key"]
    hello = json.dumps({"type": "start", "system": "Linux"})
    offer = {"type": "offer", "servers": [{"name": "notes", "status": "ready"}]}
    offer["servers"][0]["tools"] = [{"name": "get_note", "parameters": {"type": "object"}}]

    for key, name in [(stored, "Script"), (KEY, "IRIIS_KEYS")]:
        url = f"ws{iriis.url[4:]}/ws/desktop?key={Home(tmp_path / 'pc').save_key(key)}"
        assert await iriis.items("/api/desktops") == []
        async with connect(url, proxy=None) as socket:
            await reply(socket, hello)
        async with connect(url, proxy=None) as socket:  # It is the same desktop again.
            assert (await reply(socket, hello))["name"] == name
            await socket.send(json.dumps(offer))
            await serving(iriis, "notes", "get_note")
            [shown] = await iriis.items("/api/desktops")
            assert shown["online"]
            assert not await keys.is_valid(iriis.backend.db, KEY)  # Only the setting lets it in.
            await iriis.http.delete(f"/api/keys/{shown['id']}")
            await asyncio.wait_for(socket.wait_closed(), 30)
        with pytest.raises(InvalidStatus, match="403"):
            await connect(url, proxy=None)
    assert await iriis.items("/api/desktops") == []
