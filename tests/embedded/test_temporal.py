import asyncio
import sqlite3
from contextlib import AsyncExitStack, closing

import httpx2
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client

from iriis.core.settings import Settings
from iriis.embedded.temporal import RETENTION, temporal
from tests.embedded.support import eventually, server_process, start_workflow


async def test_two_homes_start_at_once_on_loopback_with_their_own_ui(settings, tmp_path):
    async with AsyncExitStack() as stack:
        homes = settings, Settings(home=tmp_path / "other")
        one, two = await asyncio.gather(*(stack.enter_async_context(temporal(h)) for h in homes))
        assert len({one.address, two.address}) == len({one.ui, two.ui}) == 2
        workflow = await start_workflow(one)

        async with httpx2.AsyncClient(trust_env=False) as http:
            path = f"/api/v1/namespaces/default/workflows/{workflow.id}"

            async def only_the_first_shows_it():
                assert (await http.get(one.ui + path)).status_code == 200
                assert (await http.get(two.ui + path)).status_code == 404

            # A start does not wait for the UI, which may still be connecting to its server.
            await eventually(only_the_first_shows_it)
            assert "<html" in (await http.get(one.ui)).text

        sockets = server_process(settings, "temporal").net_connections()
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        service = (await Client.connect(one.address)).workflow_service
        namespace = await service.describe_namespace(DescribeNamespaceRequest(namespace="default"))
        assert namespace.config.workflow_execution_retention_ttl.ToTimedelta() == RETENTION
        assert (settings.home / "temporal/temporal.db-wal").exists()


def delete_main_file(database):
    database.unlink()
    database.with_name("temporal.db-wal").write_bytes(b"stale" * 1000)


def overwrite_the_middle(database):
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with database.open("r+b") as file:
        file.seek(database.stat().st_size // 2)
        file.write(b"\xff" * 40_000)


def empty(database):
    database.write_bytes(b"")


async def test_recovers_from_a_lost_or_damaged_file(settings):
    database = settings.home / "temporal/temporal.db"
    aside = database.with_name("temporal.db.damaged")
    async with temporal(settings):
        pass
    for damage in (delete_main_file, overwrite_the_middle, empty):
        aside.unlink(missing_ok=True)
        damage(database)
        async with temporal(settings) as server:
            await start_workflow(server)
        assert aside.exists() == (damage is not delete_main_file)
