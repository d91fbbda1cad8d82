import asyncio
import socket
import subprocess
import sys

import pytest

from iriis.core.errors import IriisError
from iriis.core.settings import Settings
from iriis.embedded.programs import POSTGRES, Program, install, installed

SMALL = Program("Zstandard", "zstd", ("zstd 1.5.*",))


async def test_installs_once_after_a_cut_off_try_with_two_asking(tmp_path):
    settings = Settings(home=tmp_path, cache=tmp_path / "a cache")
    started = asyncio.Event()
    first = asyncio.create_task(install(SMALL, settings, lambda p: p.total and started.set()))
    await started.wait()
    first.cancel()
    await asyncio.wait([first])
    assert not installed(SMALL, settings)

    seen = []
    one, two = await asyncio.gather(*(install(SMALL, settings, seen.append) for _ in range(2)))
    assert one == two
    assert installed(SMALL, settings)
    assert b"1.5" in await asyncio.to_thread(subprocess.check_output, [one, "--version"])
    (last,) = (each for each in seen if each.finished)
    assert last.done == last.total > 0


async def test_being_offline_is_explained(tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in ("HTTPS_PROXY", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        with pytest.raises(IriisError, match=r"Zstandard could not be downloaded.*connection"):
            await install(SMALL, Settings(home=tmp_path, cache=tmp_path))


async def test_an_installed_program_starts_no_download(settings, monkeypatch):
    program = await install(POSTGRES, settings)
    monkeypatch.setattr(sys, "executable", "/no/such/python")
    seen = []
    assert await install(POSTGRES, settings, seen.append) == program
    assert not seen
