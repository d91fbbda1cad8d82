import asyncio
import os
import signal
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil
from temporalio.client import Client

from iriis.embedded.processes import Child, Command, end_orphans
from iriis.embedded.temporal import TemporalServer
from tests.embedded.support import alive, all_end, query, server_process, start_workflow


@asynccontextmanager
async def stack(settings):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "tests.embedded.stack"),
        cwd=Path(__file__).parents[2],
        env=os.environ | {"IRIIS_HOME": str(settings.home), "GROQ_API_KEY": "secret"},
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,
    )
    try:
        url, address = (await process.stdout.readline()).decode().split()
        yield process, url, address
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


async def test_nothing_is_lost_whichever_processes_are_killed(settings):
    # The guards and then the parent, which leaves both servers as orphans.
    async with stack(settings) as (parent, url, address):
        await query(url, "CREATE TABLE kept AS SELECT 7 AS number")
        workflow = await start_workflow(TemporalServer(address, ""))
        orphans = [server_process(settings, name) for name in ("postgres", "temporal")]
        assert "GROQ_API_KEY" not in orphans[1].environ()
        kill(set(psutil.Process(parent.pid).children()) - set(orphans))
    assert all(map(alive, orphans))

    # Everything at once.
    async with stack(settings) as (parent, url, address):
        assert not any(map(alive, orphans))
        kill([psutil.Process(parent.pid), *psutil.Process(parent.pid).children(recursive=True)])

    # Postgres's pid now belongs to a stranger: this test.
    stale = settings.home / "postgres/data/postmaster.pid"
    stale.write_text(f"{os.getpid()}\n" + stale.read_text().partition("\n")[2])

    # The parent alone, after a Ctrl-C that must reach nobody else.
    async with stack(settings) as (parent, url, address):
        family = psutil.Process(parent.pid).children(recursive=True)
        assert parent.pid not in {os.getpgid(each.pid) for each in family if alive(each)}
        os.killpg(parent.pid, signal.SIGINT)
        assert await parent.stdout.readline() == b"interrupted\n"
        assert await query(url, "SELECT number FROM kept") == 7
        assert await (await Client.connect(address)).get_workflow_handle(workflow.id).describe()
    await all_end(family)


async def test_only_the_recorded_process_is_ended(tmp_path):
    command = Command(Path("/bin/sh"), ["-c", "exec sleep 600"], tmp_path)
    elsewhere = Command(Path("/no/such/program"), [], tmp_path)
    record = tmp_path / "sleeper.pid"
    child = Child(command, log=tmp_path / "log", record=record)
    try:
        noted = record.read_text()
        pid, started, rest = noted.split(" ", 2)
        copy = tmp_path / "copied home" / record.name
        copy.parent.mkdir()
        copy.write_text(noted)
        end_orphans(elsewhere, copy)
        for text in (f"{pid} {started}1 {rest}", "", "nonsense"):
            record.write_text(text)
            end_orphans(elsewhere, record)
        assert child.status is None

        record.write_text(noted)
        end_orphans(elsewhere, record)
        assert child.status == -signal.SIGKILL
    finally:
        await child.stop(0)
