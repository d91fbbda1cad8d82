import asyncio
import threading
from contextlib import AsyncExitStack

import pytest

from iriis.activities import intake
from iriis.store import telegram_chat
from tests.channels.telegram import arrival, pair, say, settled, taken
from tests.conftest import create_database
from tests.harness import Processes, environment_for, eventually, in_process, kill_tree
from tests.standins.telegram import TOKEN, Refusal


@pytest.fixture
async def environment(tmp_path, model, telegram, postgres_url, temporal_address):
    servers = {
        "DATABASE_URL": await create_database(postgres_url),
        "TEMPORAL_ADDRESS": temporal_address,
    }
    return environment_for(tmp_path / "home", model) | telegram.variables | servers


@pytest.fixture
def run(environment):
    servers = environment["DATABASE_URL"], environment["TEMPORAL_ADDRESS"]
    return lambda: in_process(environment, *servers)


async def test_a_kill_during_a_stalled_send_loses_and_repeats_nothing(environment, telegram, model):
    async with Processes(environment, forked=True) as processes:
        iriis, process = processes.client, await processes.up()
        code = (await processes.run("telegram", "pair")).stdout.strip()
        await say(telegram, code)
        await taken(telegram)
        telegram.sent.clear()
        telegram.forgetful = True
        telegram.faults["sendMessage"] = [None, threading.Event()]
        model.script("First. " * 500 + "\n\n" + "Second. " * 400, "Still here.")
        telegram.write("Tell me a lot.")
        await eventually(telegram.stalled)
        kill_tree(process)

        await processes.up()
        await arrival(telegram, 2)
        await say(telegram, "Hello?")
        assert [text[:5] for text in telegram.texts] == ["First", "Secon", "Still"]
        said = [text for role, text in await iriis.messages() if role == "user"]
        assert said == ["Tell me a lot.", "Hello?"]
        assert TOKEN not in processes.output
        assert "@iriis_bot is paired to Ada" in (await processes.run("telegram")).stdout
        await processes.run("telegram", "unpair")
        assert not (await iriis.get("/api/telegram"))["paired"]


async def test_update_41_before_and_after_a_restart_is_one_turn(run, telegram, model, monkeypatch):
    model.script("Hello.", "Again.")
    async with run() as iriis:
        telegram.next_update = 40
        await pair(iriis, telegram)
        # It stops between the turn's commit and the note that the update was handled.
        with monkeypatch.context() as patch:
            patch.setattr(telegram_chat, "set_handled", lambda *_: asyncio.Event().wait())
            await say(telegram, "Hi.")
            await settled(iriis.backend.db)
    assert [each["update_id"] for each in telegram.updates] == [41]
    async with run() as iriis:
        await taken(telegram)
        await say(telegram, "And now?")
        assert telegram.texts == ["Hello.", "Again."] and len(await iriis.messages()) == 4


async def test_an_update_is_not_acknowledged_until_it_is_committed(
    run, telegram, model, monkeypatch
):
    tries = []

    async def database_is_down(*arguments, **options):
        tries.append(arguments)
        raise ConnectionRefusedError

    async with run() as iriis:
        await pair(iriis, telegram)
        model.script("Hello.")
        with monkeypatch.context() as patch:
            patch.setattr(intake.turns, "enqueue", database_is_down)
            update = telegram.write("Hi.")
            await eventually(lambda: len(tries) >= 2)
            assert telegram.updates == [update]
        assert (await arrival(telegram, 1)).text == "Hello."


async def test_one_worker_polls_and_the_next_takes_over(run, telegram):
    async with AsyncExitStack() as first:
        await pair(await first.enter_async_context(run()), telegram)
        async with run() as second:
            await say(telegram, "/help")
            assert len(telegram.bodies("getMe")) == 1 and telegram.conflicts == 0
            await first.aclose()
            await say(telegram, "/help")

            await second.backend.db.execute(
                """
                SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'
                AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
                """
            )
            await eventually(lambda: len(telegram.bodies("getMe")) == 3)
            await say(telegram, "/help")
            assert len(telegram.sent) == 3


async def test_polling_outlasts_an_outage_and_a_rival(run, telegram):
    async def problem():
        return (await iriis.get("/api/telegram"))["problem"]

    async with run() as iriis:
        await pair(iriis, telegram)
        telegram.outage = Refusal("Bad Gateway", 502)
        assert "502" in await eventually(problem)
        telegram.outage = None
        await say(telegram, "/help")
        await taken(telegram)

        await iriis.http.post(f"{telegram.url}/bot{TOKEN}/getUpdates", json={"timeout": 0})
        assert "Another program" in await eventually(problem)
        await say(telegram, "/help")
        assert await problem() is None
