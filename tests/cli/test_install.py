"""What `pip install` gives must work with no checkout in sight."""

import asyncio
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.standins.openai import Reply

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "how",
    [
        pytest.param(["--wheel"], id="from the clone"),
        # This one installs the web app's packages anew.
        pytest.param([], id="from the source archive", marks=pytest.mark.slow),
    ],
)
async def test_the_wheel_runs_on_its_own(processes, model, tmp_path, how):
    build = [sys.executable, "-m", "build", *how, "--no-isolation", "--outdir", tmp_path, ROOT]
    await asyncio.to_thread(subprocess.run, build, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    # With -S, the link from this environment to the checkout is not followed.
    libraries = [path for path in sys.path if path.endswith("site-packages")]
    processes.environment["PYTHONPATH"] = os.pathsep.join([str(tmp_path / "site"), *libraries])
    processes.command = [sys.executable, "-S", "-m", "iriis"]

    await processes.up()
    page = await processes.client.http.get("/")
    script = await processes.client.http.get(re.search(r'src="(/assets/.*?)"', page.text)[1])
    assert "Message Iriis" in script.text
    model.script(Reply(calls=[("calculate", {"expression": "6*7"})]), "It is 42.")
    done = await processes.run("chat", "Six sevens?")
    assert done.stdout == "It is 42.\n✓ calculate succeeded\n"
