"""The real commands, with their embedded servers."""

import asyncpg
import pytest

from iriis.core.running import find_running
from iriis.core.settings import load_settings
from tests.conftest import create_database
from tests.data.living import Model, find_it_all, furnish, leave_work_open, live
from tests.harness import Processes


@pytest.mark.slow
@pytest.mark.timeout(600)
async def test_a_running_iriis_is_backed_up_and_lives_on_in_another_home(
    processes, model, mail, tmp_path
):
    scripted, file = Model(model), tmp_path / "iriis.zip"
    (furnish(processes.home) / ".env").write_text(f"MAIL_URL={mail.url}\nIRIIS_SWEEP_SECONDS=1\n")
    first = await processes.up()
    key = await live(processes.client, scripted)
    await leave_work_open(processes.client, scripted)
    made = await processes.run("backup", file)
    assert made.returncode == 0, made.stderr
    assert "Iriis is running" in (await processes.run("restore", file)).stderr
    processes.kill_all()
    assert first.poll() is not None
    stopped = await processes.run("backup", tmp_path / "stopped.zip")
    assert stopped.returncode == 0, stopped.stderr

    environment = processes.environment | {"IRIIS_HOME": str(tmp_path / "second")}
    async with Processes(environment, forked=True) as second:
        restored = await second.run("restore", file)
        assert restored.returncode == 0, restored.stderr
        assert (second.home / ".env").read_text() == (processes.home / ".env").read_text()
        await second.up()
        second.client.http.headers["Authorization"] = f"Bearer {key}"
        db = await asyncpg.connect(find_running(load_settings(environment)).database_url)
        await find_it_all(second.client, db, mail)
        await db.close()


@pytest.mark.parametrize("command", ["up", pytest.param("doctor", marks=pytest.mark.slow)])
async def test_a_newer_database_is_refused_and_left_as_it_is(
    processes, postgres_url, temporal_address, command
):
    db = await asyncpg.connect(url := await create_database(postgres_url))
    await db.execute("UPDATE migrations SET number = 999 WHERE number = 27")
    processes.environment |= {"DATABASE_URL": url, "TEMPORAL_ADDRESS": temporal_address}
    done = await processes.run(command)
    said = " ".join((done.stdout + done.stderr).split())
    assert done.returncode == 1 and "Traceback" not in said
    assert "written by a newer Iriis. Upgrade" in said
    assert not await db.fetchval("SELECT true FROM migrations WHERE number = 27")
    assert not await db.fetchval("SELECT true FROM keys")
    await db.close()
