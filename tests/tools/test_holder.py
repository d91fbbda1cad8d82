"""Several workers, and a server that keeps state."""

import asyncio
from contextlib import AsyncExitStack

import psutil
import pytest

from iriis.store import locks, tool_servers
from iriis.tools import holder
from tests.conftest import create_database
from tests.harness import eventually, kill_tree
from tests.standins.openai import Reply
from tests.tools.support import declare, state_of, toolbox_of, use


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    """No listener runs here, so nothing wakes either end of a call."""
    monkeypatch.setattr(holder, "_LOOK_EVERY_SECONDS", 0.05)
    monkeypatch.setattr(holder.desktop_relay, "_LOOK_EVERY_SECONDS", 0.05)


async def test_one_copy_serves_every_worker_and_the_next_takes_over(
    db, tmp_path, plain, open_tools
):
    servers = {"plain": plain.config()}
    async with AsyncExitStack() as first:
        await state_of(
            await first.enter_async_context(toolbox_of(db, tmp_path, servers)), "plain", "ready"
        )
        second = await open_tools(servers)
        assert (await use(second, "plain__send_note")).status == "succeeded"
        assert (await use(second, "plain__send_refused")).status == "failed"
        await use(second, "plain__add_tool")
        await eventually(lambda: "plain__get_news" in second.tools)
        assert len(plain.notes("starts")) == 1

        writing = asyncio.create_task(use(second, "plain__send_slowly"))
        await eventually(lambda: "send_slowly" in plain.called)
        reading = asyncio.create_task(use(second, "plain__get_person"))
        await eventually(lambda: db.fetchval("SELECT count(*) = 2 FROM desktop_requests"))
    assert ((await writing).status, (await reading).status) == ("unknown", "succeeded")
    assert plain.called.count("send_slowly") == 1 and len(plain.living) == 1

    async def is_stated():
        return [x.status for x in await tool_servers.states(db) if x.name == "plain"] == ["ready"]

    await eventually(is_stated)


async def test_a_holder_keeps_its_copy_when_postgres_drops_it(db, plain, open_tools):
    toolbox = await open_tools({"plain": plain.config()})
    await state_of(toolbox, "plain", "ready")
    before = await locks.tool_holder(db)
    ending = (
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE md5(pid::text)::uuid = $1"
    )
    await db.execute(ending, before)

    async def is_held_anew():
        return await locks.tool_holder(db) not in (None, before)

    await eventually(is_held_anew)
    assert (await use(toolbox, "plain__send_note")).status == "succeeded"
    assert len(plain.notes("starts")) == 1


async def test_a_worker_that_learns_late_of_a_change_does_not_wait_for_a_restart(plain, open_tools):
    servers = {"plain": plain.config()}
    await state_of(await open_tools(servers), "plain", "ready")
    second = await open_tools(servers)
    await state_of(second, "plain", "ready")
    server = second._servers["plain"]
    server.configure(server.config.model_copy(update={"env": {"NEW": "1"}}), {}, holds=False)
    assert server.state.status == "starting"
    await state_of(second, "plain", "ready")


async def test_a_server_that_keeps_no_state_needs_no_holder(db, plain, open_tools):
    for _ in range(2):
        await state_of(await open_tools({"plain": plain.config(stateful=False)}), "plain", "ready")
    assert len(plain.living) == 2 and not await locks.tool_holder(db)


@pytest.fixture
async def holding(processes, model, plain, postgres_url, temporal_address):
    """Of two workers that have served six turns from one copy, the one that runs it."""
    processes.home.mkdir()
    declare(processes.home, {"plain": plain.config(tier="auto", core=True)})
    url = await create_database(postgres_url)
    processes.environment |= {"DATABASE_URL": url, "TEMPORAL_ADDRESS": temporal_address}
    workers = [processes.spawn("worker"), processes.spawn("worker")]
    await processes.up("api")
    await eventually(lambda: processes.output.count(" is running.") == 3, 240)
    for number in range(6):
        await write_and_read(processes, model, f"before-{number}")
    [[copy]] = plain.notes("starts")
    ancestors = [each.pid for each in psutil.Process(copy).parents()]
    return next(each for each in workers if each.pid in ancestors)


async def write_and_read(processes, model, conversation):
    tools = ("plain__send_note", "plain__get_person")
    model.script(*(Reply(calls=[(tool, {})]) for tool in tools), "Okay.")
    turn = await processes.client.chat("Go on.", conversation=conversation)
    assert turn.receipts == [(tool, "succeeded") for tool in tools]


@pytest.mark.slow
@pytest.mark.timeout(400)
async def test_two_workers_share_a_copy_until_its_holder_is_killed(
    processes, model, plain, holding
):
    kill_tree(holding)
    await write_and_read(processes, model, "after")
    assert len(plain.notes("starts")) == 2 and len(plain.called) == 14


@pytest.mark.slow
@pytest.mark.timeout(400)
async def test_a_holder_that_hangs_is_replaced_and_ends_its_copy_when_it_wakes(
    processes, model, plain, holding
):
    holding.suspend()
    await eventually(lambda: len(plain.notes("starts")) == 2, 120)
    await write_and_read(processes, model, "while-it-hangs")

    holding.resume()
    await eventually(lambda: plain.living == plain.notes("starts")[1])
    for number in range(6):
        await write_and_read(processes, model, f"after-{number}")
    assert len(plain.notes("starts")) == 2 and len(plain.called) == 26
