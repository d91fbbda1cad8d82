import asyncio
import re
import signal
import socket

import httpx2
import pytest

from tests.harness import Processes, environment_for, eventually, is_alive
from tests.standins.openai import OpenAIServer, Reply


@pytest.fixture(scope="module")
async def running(tmp_path_factory):
    with OpenAIServer() as model:
        environment = environment_for(tmp_path_factory.mktemp("cli") / "home", model)
        async with Processes(environment) as processes:
            await processes.up()
            await eventually(lambda: "Chat" in processes.output)
            # The other commands must manage with what `up` left in the home.
            del environment["IRIIS_PORT"], environment["IRIIS_KEYS"]
            processes.model = model
            yield processes


async def test_up_prints_addresses_that_work(running):
    links = dict(re.findall(r"^  (\w[\w ]*?)  +(http\S+)", running.output, re.MULTILINE))
    assert links["Address"] == running.client.url
    async with httpx2.AsyncClient(follow_redirects=True) as browser:
        assert (await browser.get(links["Sign in"])).status_code == 200
        assert "<html" in (await browser.get(links["Temporal UI"])).text


async def test_chat_prints_the_reply_and_then_its_receipts(running):
    running.model.script(
        Reply(calls=[("calculate", {"expression": "6*7"})]), "It is \x1b[2J**42**."
    )
    done = await running.run("chat", "Six", "sevens?")

    assert (done.returncode, done.stdout) == (0, "It is [2J**42**.\n✓ calculate succeeded\n")
    assert done.stderr == "Running calculate\n"


async def test_chat_reads_a_piped_message(running):
    await running.run("chat", "-c", "piped", typed="two\nlines é".encode())
    assert (await running.client.messages("piped"))[0] == ("user", "two\nlines é")


async def test_a_failed_turn_is_explained_by_chat_errors_and_doctor(running):
    running.model.key = "another"
    chat, doctor = await running.run("chat", "hi"), await running.run("doctor")
    running.model.key = None

    assert chat.returncode == doctor.returncode == 1
    assert "OPENAI_API_KEY" in chat.stderr and "OPENAI_API_KEY" in doctor.stdout
    assert "openai:stand-in" in (await running.run("errors")).stdout


async def test_doctor_checks_each_part(running):
    done = await running.run("doctor")
    assert done.returncode == 0, done.stdout
    for part in ("Postgres", "Temporal", "Iriis", "Model openai:stand-in", "Tool server clock"):
        assert f"✓ {part}:" in done.stdout


async def test_keys_are_added_listed_and_revoked(running):
    assert (await running.run("keys", "add", "[b]tablet")).stdout.startswith("iriis_")
    [key_id] = re.findall(r"(\S+) +\[b\]tablet", (await running.run("keys")).stdout)
    await running.run("keys", "revoke", key_id)
    assert "tablet" not in (await running.run("keys")).stdout
    assert "/sign-in?code=" in (await running.run("sign-in")).stdout


async def test_a_second_up_on_one_home_is_refused(running):
    done = await running.run("up")
    assert done.returncode == 1 and "already running" in done.stderr


async def test_up_stops_cleanly_with_a_stream_open_and_chat_carries_on(processes, model):
    iriis = await processes.up()
    stalled = Reply("First part. Second part.", pause_after=19)
    model.script(stalled, stalled.text)
    chatting = asyncio.create_task(processes.run("chat", "go"))
    await eventually(stalled.paused)
    children = iriis.children(recursive=True)
    iriis.send_signal(signal.SIGINT)

    await eventually(lambda: iriis.poll() is not None)
    assert iriis.returncode == 0 and "Traceback" not in processes.output
    assert not any(map(is_alive, children))
    await processes.up()
    assert (await chatting).stdout == "First part. Second part.\n"


async def test_commands_say_what_to_do_when_iriis_is_not_running(processes):
    assert "iriis up" in (await processes.run("chat", "hi")).stderr
    assert "DATABASE_URL" in (await processes.run("worker")).stderr
    doctor = await processes.run("doctor")
    assert "✓ Postgres" in doctor.stdout and "✗ Iriis" in doctor.stdout


async def test_up_names_what_stops_it(processes):
    with socket.create_server(("127.0.0.1", int(processes.environment["IRIIS_PORT"]))):
        assert "IRIIS_PORT" in (await processes.run("up")).stderr
    (processes.home / "mcp_servers.yaml").write_text("servers:\n  web:\n    tier: always\n")
    done = await processes.run("up")
    assert done.returncode == 1 and "mcp_servers.yaml, line 3" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.slow
@pytest.mark.timeout(1800)
async def test_the_local_model_uses_the_calculator(processes):
    del processes.environment["IRIIS_MODELS"], processes.environment["OPENAI_BASE_URL"]
    await processes.up(seconds=1500)
    done = await processes.run("chat", "What is 1234 times 77?")
    assert "95018" in done.stdout.replace(",", "") and "calculate succeeded" in done.stdout
