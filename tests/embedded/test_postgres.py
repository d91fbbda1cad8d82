import asyncio
import os
import stat
from urllib.parse import urlsplit

import asyncpg
import pytest

from iriis.core.errors import ConflictError, IriisError
from iriis.embedded.postgres import postgres
from tests.embedded.support import alive, eventually, query, server_process


async def test_is_durable_unicode_private_and_has_vectors(settings):
    async with postgres(settings) as url:
        assert await query(url, "SHOW fsync") == "on"
        assert await query(url, "SHOW listen_addresses") == "127.0.0.1"
        assert await query(url, "SELECT upper('é')") == "É"
        assert await query(url, "SELECT now() AT TIME ZONE 'Europe/Berlin'")
        assert await query(url, "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'")
        with pytest.raises(asyncpg.InvalidPasswordError):
            await query(url.replace(urlsplit(url).password, "wrong"), "SELECT 1")


async def test_comes_back_on_the_same_address_after_dying(settings):
    async with postgres(settings) as url:
        await query(url, "CREATE TABLE kept AS SELECT 7 AS number")
        first = server_process(settings, "postgres")
        # A busy backend does not notice its parent's death, and would block the next start.
        busy = await asyncpg.connect(url)
        running = asyncio.create_task(busy.execute("DO $$ BEGIN LOOP END LOOP; END $$"))
        active = f"SELECT state FROM pg_stat_activity WHERE pid = {busy.get_server_pid()}"
        while await query(url, active) != "active":  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        first.kill()
        with pytest.raises((asyncpg.PostgresError, OSError)):
            await running
        assert await eventually(lambda: query(url, "SELECT number FROM kept")) == 7

        with pytest.raises(ConflictError, match="already running"):
            async with postgres(settings):
                pass
        second = server_process(settings, "postgres")
        family = [second, *second.children()]
    assert not any(map(alive, family))


async def test_a_first_start_cut_off_does_no_harm_and_a_bad_start_is_explained(settings):
    async def start():
        async with postgres(settings) as url:
            return await query(url, "SELECT 1")

    first = asyncio.create_task(start())
    while not any(settings.home.glob("postgres/new-*/PG_VERSION")):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    first.cancel()
    await asyncio.wait([first])
    assert await start() == 1
    assert not any(settings.home.glob("postgres/new-*"))

    (settings.home / "postgres/data/postgresql.auto.conf").write_text("nonsense = 1\n")
    with pytest.raises(IriisError, match=r'(?s)postgres\.log.*"nonsense".*DATABASE_URL'):
        await start()


async def test_runs_with_and_without_unshare_and_opens_no_folder(settings, tmp_path, monkeypatch):
    """For root these are two accounts, which hand the data to each other."""
    with monkeypatch.context() as patch:
        patch.setattr("shutil.which", lambda name: None)
        async with postgres(settings) as url:
            assert server_process(settings, "postgres").uids().real != 0
            await query(url, "CREATE EXTENSION vector")
            await query(url, "CREATE DATABASE other")
            assert await query(url, "SELECT now() AT TIME ZONE 'Europe/Berlin'")
    async with postgres(settings) as again:
        assert again == url
        assert await query(url, "SELECT '[0,3]'::vector <-> '[4,0]'") == 5
    for folder in (tmp_path, settings.home, settings.home / "postgres"):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert folder.stat().st_uid == os.geteuid()
