"""The protocol's reference servers, installed once into the user's cache."""

import asyncio
import os
import shutil
import subprocess
from pathlib import Path

from iriis.core.settings import load_settings
from iriis.embedded.locks import wait_for_lock
from scripts.web_app import node_path

VERSION = "2026.8.31"
NAMES = ("filesystem", "everything")


async def official_servers(home):
    """The settings that start each of them, by name."""
    cache = {name: value for name, value in os.environ.items() if name == "IRIIS_CACHE"}
    settings = load_settings({"IRIIS_HOME": str(home)} | cache)
    search = await asyncio.to_thread(node_path)
    folder = settings.cache / f"mcp-reference-{VERSION}"
    async with wait_for_lock(settings.cache / "mcp-reference.lock"):
        if not (folder / ".complete").exists():
            await asyncio.to_thread(_install, folder, search)
    return {
        name: {
            "command": str(folder / f"node_modules/.bin/mcp-server-{name}"),
            "env": {"PATH": search},
        }
        for name in NAMES
    }


def _install(folder: Path, search):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    options = ["--prefix", str(folder), "--ignore-scripts", "--no-audit", "--no-fund"]
    packages = [f"@modelcontextprotocol/server-{name}@{VERSION}" for name in NAMES]
    done = subprocess.run(
        ["npm", "install", *options, *packages],
        env=os.environ | {"PATH": search},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    (folder / ".complete").touch()
