"""The real command, ended with kill -9 in mid-turn."""

import asyncio
import json
import signal
from contextlib import suppress

import pytest
from temporalio.client import Client
from temporalio.service import RPCError

from iriis.core.workflows import Workflows
from iriis.store.database import open_database
from iriis.store.workers import installation
from tests.conftest import create_database
from tests.harness import eventually, is_alive, kill_tree
from tests.standins.openai import Reply

# A promise about timeouts, not about speed: recovery must not have to wait for the next sweep.
RECOVERY_SECONDS = 10

STORY = "The walrus woke. It ate a clam. Then it slept."
NOTE = ("remember", {"text": "The walrus likes clams."})


async def begin_story(client, model, retry=STORY):
    """A turn with a finished call, stalled after its first sentence, and another behind it."""
    stalled = Reply(STORY, pause_after=STORY.index("clam"))
    model.script(Reply(calls=[NOTE]), stalled, retry, "A second walrus.")
    first = client.chat("Tell of the walrus.", conversation="walrus tales", id="walrus one")
    await first.wait_for("sentence")
    second = client.chat("Another walrus, please.", conversation="walrus tales")
    await second.wait_for("session")
    return first, second, stalled


async def check_story(client, model, first, second):
    seen = list(first.events)
    async with asyncio.timeout(RECOVERY_SECONDS):
        rest = await client.follow(first.turn, after=seen[-1].id)
    whole = await client.follow(first.turn)
    await client.follow(second.turn)

    assert seen + rest.events == whole.events
    assert whole.text == whole.done["text"] == STORY
    assert whole.receipts == [("remember", "succeeded")]
    assert [each["status"] for each in whole.named("tool")] == ["started", "succeeded"]
    assert await client.messages("walrus tales") == [
        ("user", "Tell of the walrus."),
        ("assistant", STORY),
        ("user", "Another walrus, please."),
        ("assistant", "A second walrus."),
    ]
    assert len(model.requests) == 4


async def run_of(workflows, turn):
    """An open turn's. Once it has ended, a late wake may run its id again, with nothing to do."""
    id = workflows.id_of("turn", turn)

    async def described():
        with suppress(RPCError):  # The sweep may not have started it yet.
            return await workflows.client.get_workflow_handle(id).describe()

    return workflows.client.get_workflow_handle(id, run_id=(await eventually(described)).run_id)


@pytest.mark.parametrize("temporal_file", ["kept", "deleted"])
async def test_a_turn_survives_the_whole_stack_being_killed(processes, model, temporal_file):
    await processes.up()
    retry = Reply(STORY, pause_after=0)
    first, second, _ = await begin_story(processes.client, model, retry)
    processes.kill_all()
    if temporal_file == "deleted":
        (processes.home / "temporal" / "temporal.db").unlink()
    await processes.up()
    await eventually(retry.paused, RECOVERY_SECONDS)

    running = json.loads((processes.home / "running.json").read_text())
    temporal = await Client.connect(running["temporal_address"])
    async with open_database(running["database_url"]) as db:
        workflows = Workflows(temporal, await installation(db))
    handles = [await run_of(workflows, turn.turn) for turn in (first, second)]
    retry.resume.set()
    await check_story(processes.client, model, first, second)

    for handle in handles:
        await handle.result()
        recorded = b"".join(e.SerializeToString() for e in (await handle.fetch_history()).events)
        assert b"ask_model" in recorded
        assert not any(word in recorded for word in (b"walrus", b"clam"))


async def test_a_turn_survives_each_part_being_killed_alone(processes, model):
    iriis = await processes.up()
    for name in ("temporal", "postgres"):
        model.requests.clear()
        stalled = Reply(STORY, pause_after=STORY.index("clam"))
        model.script(stalled)
        model.respond = lambda request: STORY
        turn = processes.client.chat("Tell it.", conversation=name)
        await turn.wait_for("sentence")
        next(each for each in iriis.children(recursive=True) if each.name() == name).kill()
        stalled.resume.set()
        assert (await turn).text == turn.done["text"] == STORY

    children = iriis.children(recursive=True)
    iriis.kill()
    await eventually(lambda: not any(map(is_alive, children)))
    await processes.up()
    assert len(await processes.client.messages("postgres")) == 2


@pytest.fixture
async def apart(processes, postgres_url, temporal_address):
    """An API and two workers."""
    processes.environment["DATABASE_URL"] = await create_database(postgres_url)
    processes.environment["TEMPORAL_ADDRESS"] = temporal_address
    workers = [processes.spawn("worker"), processes.spawn("worker")]
    await processes.up("api")
    await eventually(lambda: processes.output.count("The worker is running") == 2)
    return workers


def talking_to(model, workers):
    port = model.ports[-1]
    return next(w for w in workers if any(c.laddr.port == port for c in w.net_connections()))


async def test_the_other_worker_takes_over_from_a_killed_one(processes, apart, model):
    first, second, _ = await begin_story(processes.client, model)
    kill_tree(talking_to(model, apart))
    await first
    first.events = first.events[:2]
    await check_story(processes.client, model, first, second)


async def test_a_stalled_worker_that_wakes_late_adds_nothing(processes, apart, model):
    retry = Reply(STORY, pause_after=STORY.index("slept"))
    first, second, stalled = await begin_story(processes.client, model, retry)
    stalled_worker = talking_to(model, apart)
    stalled_worker.send_signal(signal.SIGSTOP)
    await first.wait_for("sentence", 2)

    stalled.resume.set()
    stalled_worker.send_signal(signal.SIGCONT)
    await asyncio.sleep(1)  # Time for it to do harm, if it can.
    assert len(first.named("sentence")) == 2
    retry.resume.set()
    await first
    first.events = first.events[:2]
    await check_story(processes.client, model, first, second)


async def test_a_turn_survives_api_and_workers_being_killed_together(processes, apart, model):
    first, second, _ = await begin_story(processes.client, model)
    processes.kill_all()
    processes.spawn("worker")
    processes.spawn("worker")
    await processes.up("api")
    await check_story(processes.client, model, first, second)
