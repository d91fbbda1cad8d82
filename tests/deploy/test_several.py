"""Several processes on one Temporal, one Postgres and one home."""

import asyncio
import json
import socket
from collections import Counter
from dataclasses import replace
from uuid import uuid4

import pytest

from iriis.api.keys import ensure_home_key
from iriis.cli.health import check_worker
from iriis.core.errors import IriisError, UnavailableError
from iriis.core.running import home_key, key_file
from iriis.core.settings import Settings
from iriis.embedded.home import hold_server
from iriis.embedded.ollama import DEFAULT_MODEL, Ollama
from iriis.store import keys, tool_servers, workers
from tests.away.support import heard, reaches, within
from tests.conftest import copy_database, create_database
from tests.harness import Client, environment_for, eventually, free_port, in_process, kill_tree
from tests.receipts.calls import save
from tests.receipts.conftest import mail  # noqa: F401
from tests.standins.ollama import OllamaServer
from tests.standins.openai import Reply
from tests.tools.support import toolbox_of
from tests.turns.test_chat import texts
from tests.turns.test_crashes import STORY, talking_to


class Errands:
    """A model that reads, writes a file named for the errand, and then tells a story."""

    def __init__(self, names):
        self.names = names
        self.stalled = {}

    def __call__(self, request):
        asked = " ".join(texts(request, "user"))
        name = next((each for each in self.names if each in asked), None)
        calls = [("mail__read_inbox", {}), save(name)][len(texts(request, "tool")) :]
        if name and calls:
            return Reply(calls=calls[:1])
        reply = Reply(STORY + "\nSTATUS: done" * (name == "task-0"))
        if name and name.startswith(("telling", "task")) and name not in self.stalled:
            reply.pause_after, self.stalled[name] = STORY.index("clam"), reply
        return reply


@pytest.mark.slow
@pytest.mark.timeout(400)
async def test_an_api_and_a_worker_are_killed_under_load(
    processes,
    model,
    mail,  # noqa: F811
    ntfy,
    postgres_url,
    temporal_address,
):
    processes.home.mkdir()
    servers = {"mail": {"url": mail.url, "tools": {"save_file": "auto"}}}
    (processes.home / "mcp_servers.yaml").write_text(json.dumps({"servers": servers}))
    processes.environment |= {
        "DATABASE_URL": await copy_database(postgres_url, "template0"),  # All four migrate it.
        "TEMPORAL_ADDRESS": temporal_address,
        "NTFY_URL": ntfy.url,
        "IRIIS_FIRST_TOKEN_SECONDS": "120",
    }
    both_workers = [processes.spawn("worker"), processes.spawn("worker")]
    processes.spawn("api")
    processes.environment["IRIIS_PORT"] = str(free_port())
    doomed_api = processes.spawn("api")
    lasting, doomed = processes.client, Client(processes.environment["IRIIS_PORT"])
    await eventually(lambda: processes.output.count(" is running.") == 4, 240)
    await eventually(lasting.is_ready)
    assert [each["name"] for each in await lasting.items("/api/keys")] == ["command line"]

    # When the blow falls, these are in mid-reply, in mid-write, and just acknowledged.
    telling, writing, fresh = (
        [f"{stage}-{n}" for n in range(4)] for stage in ("telling", "writing", "fresh")
    )
    model.respond = errands = Errands([*telling, *writing, *fresh, "task-0"])
    streams = {}

    async def begin(names, until):
        for name, api in zip(names, (doomed, lasting) * 2, strict=True):
            streams[name] = api.chat(f"Save {name}.", conversation=name)
        for name in names:
            await streams[name].wait_for(until)

    task = await doomed.post("/api/tasks", title="Errand", goal="Save task-0.")
    await eventually(lambda: "task-0" in errands.stalled, 60)  # It would give way to the chats.
    await begin(telling, "sentence")
    mail.answering.clear()
    await begin(writing, "session")
    await eventually(lambda: len(mail.effects) == 9)
    doomed_worker = talking_to(model, both_workers)
    await begin(fresh, "session")
    call = await doomed.post("/api/calls", when=within(1), reason="Wake up")
    kill_tree(doomed_api)
    kill_tree(doomed_worker)
    mail.answering.set()
    for reply in list(errands.stalled.values()):
        reply.resume.set()

    outcomes = {}
    for name, stream in streams.items():
        seen = (await stream).events
        if stream.broke:
            seen = seen + (await lasting.follow(stream.turn, after=seen[-1].id)).events
        whole = await lasting.follow(stream.turn)
        assert seen == whole.events and whole.text.count(STORY) == 1
        said = [("user", f"Save {name}."), ("assistant", whole.done["text"])]
        assert await lasting.messages(name) == said
        read, (_, outcomes[name]) = whole.receipts
        assert read == ("mail__read_inbox", "succeeded")
    assert [stream.broke for stream in streams.values()] == [True, False] * 6
    await reaches(lasting, f"/api/tasks/{task['id']}", "done", runs=1, result=STORY)
    await heard(ntfy, sequence_id=call["id"])
    assert (await lasting.post(f"/api/calls/{call['id']}/answer"))["status"] == "answered"

    written = Counter(path for _, path in mail.effects)
    assert set(written.values()) == {1} and {*telling, *writing, "task-0"} <= written.keys()
    assert {outcomes[name] for name in telling} == {"succeeded"}
    for name, outcome in outcomes.items():
        assert outcome == "unknown" or (outcome == "succeeded" and name in written)

    assert (await processes.run("health", "--worker")).stdout == "Ready.\n"
    dead = await processes.run("health")
    assert dead.returncode == 1 and f"does not answer at {doomed.url}" in dead.stderr
    await doomed.http.aclose()


async def test_one_key_is_made_and_a_worker_is_judged_by_its_own_row(
    tmp_path, model, postgres_url, temporal_address, monkeypatch
):
    url = await create_database(postgres_url)
    async with in_process(environment_for(tmp_path, model), url, temporal_address) as iriis:
        db, settings = iriis.backend.db, iriis.backend.settings
        key_file(settings).unlink()
        await asyncio.gather(*(ensure_home_key(iriis.backend) for _ in range(4)))
        assert len(await iriis.items("/api/keys")) == 2
        assert await keys.is_valid(db, home_key(settings))

        servers = {"database_url": url, "temporal_address": temporal_address}
        settings = settings.model_copy(update=servers)
        await check_worker(settings)
        with pytest.raises(UnavailableError, match="Temporal is not ready"):
            await check_worker(settings.model_copy(update={"temporal_namespace": "absent"}))
        monkeypatch.setattr(socket, "gethostname", lambda: "second")
        with pytest.raises(UnavailableError, match="No worker is at work on second"):
            await check_worker(settings)
        [state] = await workers.alive(db)
        await workers.beat(db, uuid4(), replace(state, host="second", obstacle="Downloading"))
        with pytest.raises(UnavailableError, match="Downloading"):
            await check_worker(settings)

        # As after an update, under a worker that has yet to be restarted.
        await db.execute("DELETE FROM migrations WHERE number = 31")
        with pytest.raises(IriisError, match=r"an earlier Iriis's\. Make a backup, then start"):
            await check_worker(settings)


async def test_what_a_dead_worker_said_of_a_tool_server_does_not_last(db, tmp_path):
    async with toolbox_of(db, tmp_path, {}) as toolbox:
        true = await tool_servers.states(db)
        version = await tool_servers.version(db)
        await toolbox.restate()
        assert not toolbox._outdated and await tool_servers.version(db) == version

        await tool_servers.save(db, replace(true[0], status="starting"))
        await toolbox.restate()

        async def mended():
            return await tool_servers.states(db) == true

        await eventually(mended)


async def test_a_worker_uses_the_local_model_of_the_one_that_runs_it(tmp_path):
    settings = Settings(home=tmp_path)
    with OllamaServer(pulled=True) as server, hold_server(settings, "Ollama"):
        async with Ollama(settings) as second:
            await eventually(lambda: "another worker" in second.progress.label)
            (tmp_path / "ollama").mkdir()
            (tmp_path / "ollama/port").write_text(server.url.split(":")[2].removesuffix("/v1"))
            served = await second.model()
    assert (served.base_url, served.name) == (server.url, DEFAULT_MODEL)


@pytest.mark.slow
@pytest.mark.timeout(3600)
async def test_a_worker_takes_over_the_real_local_model(tmp_path):
    settings = Settings(home=tmp_path, models="local:iriis-smollm2")
    seen = []
    async with Ollama(settings) as first:
        served = await first.model()
        async with Ollama(settings, seen.append) as second:
            assert await second.model() == served
            seen.clear()
            await first.__aexit__()
            await eventually(lambda: seen)
            assert (await second.model()).name == served.name
    assert (tmp_path / "logs/ollama.log").read_text().count("Listening on") == 2
