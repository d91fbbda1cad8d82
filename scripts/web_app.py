"""Builds and checks the web app. Usage: scripts/web build | check | format

The package's build hook imports this too, so at the top it needs only the standard library.
"""

import asyncio
import fcntl
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

WEB = Path(__file__).resolve().parent.parent / "web"
DIST = WEB / "dist"

_NODE = WEB / ".node"
_NODE_PACKAGE = "nodejs 24.11.1.*"
_SOURCES = ("*.html", "*.ts", "package*.json", "public/**/*", "src/**/*")


class WebError(Exception):
    """A step failed, and has printed why."""


def has_node() -> bool:
    """Whether this machine has npm, and a Node.js that Vite runs on."""
    if not (shutil.which("npm") and shutil.which("node")):
        return False
    said = subprocess.run(["node", "--version"], capture_output=True, text=True).stdout
    version = tuple(map(int, re.findall(r"\d+", said)[:2]))
    return (20, 19) <= version < (21,) or version >= (22, 12)


def node_path() -> str:
    """A PATH that has node and npm on it: the machine's own, or else conda-forge's."""
    if has_node():
        return os.environ["PATH"]
    if not (_NODE / ".complete").exists():
        print("Downloading Node.js, to build the web app", file=sys.stderr)
        _run([sys.executable, __file__, "node"], "Node.js could not be downloaded")
    return f"{_NODE / 'bin'}{os.pathsep}{os.environ.get('PATH', '')}"


async def _download_node() -> None:
    from rattler import VirtualPackage, install, solve

    shutil.rmtree(_NODE, ignore_errors=True)
    records = await solve(
        ["conda-forge"], [_NODE_PACKAGE], virtual_packages=VirtualPackage.detect()
    )
    await install(records, _NODE, show_progress=False)
    (_NODE / ".complete").touch()
    os._exit(0)  # Rattler's threads can crash an interpreter that is shutting down.


def _run(command: list[str], failure: str, **variables: str) -> None:
    # Standard output belongs to the command that the caller runs next.
    done = subprocess.run(
        command, cwd=WEB, env=os.environ | variables, stdin=subprocess.DEVNULL, stdout=sys.stderr
    )
    if done.returncode:
        raise WebError(f"{failure}; the cause is above.")


def _npm(*arguments: str) -> None:
    quiet = ["--loglevel=error", "--no-audit", "--no-fund", "--no-update-notifier"]
    _run(["npm", *quiet, *arguments], f"`npm {' '.join(arguments)}` failed", PATH=node_path())


def _fingerprint(*patterns: str) -> str:
    files = sorted(path for pattern in patterns for path in WEB.glob(pattern) if path.is_file())
    parts = (
        bytes(path.relative_to(WEB)) + path.read_bytes()
        for path in files
        if path.name != "schema.d.ts"
    )
    return hashlib.sha256(b"".join(parts)).hexdigest()


def _holds(stamp: Path, fingerprint: str) -> bool:
    return stamp.exists() and stamp.read_text() == fingerprint


def _install(*, tools: bool) -> None:
    """The linter and the compiler are most of the download, and a build needs neither."""
    wanted = _fingerprint("package*.json")
    stamps = [WEB / "node_modules" / name for name in (".installed", ".installed-tools")]
    if not _holds(stamps[tools], wanted):
        _npm("ci", "--ignore-scripts", "--include=dev" if tools else "--omit=dev")
        for stamp in stamps[: tools + 1]:
            stamp.write_text(wanted)


def build(*, tools: bool = False) -> None:
    """Does nothing if the last build was of these same sources. The browser tests need `tools`."""
    with Path(__file__).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if tools:
            _install(tools=True)
        wanted = _fingerprint(*_SOURCES)
        if not _holds(DIST / ".built", wanted):
            print("Building the web app", file=sys.stderr)
            _install(tools=False)
            _npm("run", "--silent", "build")
            (DIST / ".built").write_text(wanted)


def check() -> None:
    """Lint it, and check its types against those of the API."""
    from iriis.api.app import app_with_routes

    _install(tools=True)
    (WEB / "openapi.json").write_text(json.dumps(app_with_routes().openapi()))
    _npm("run", "--silent", "lint")
    _npm("run", "--silent", "types")


def format_sources() -> None:
    _install(tools=True)
    _npm("run", "--silent", "format")


if __name__ == "__main__":
    commands = {
        "build": build,
        "check": check,
        "format": format_sources,
        "node": lambda: asyncio.run(_download_node()),
    }
    if len(sys.argv) != 2 or sys.argv[1] not in commands:
        sys.exit(__doc__.splitlines()[0])
    try:
        commands[sys.argv[1]]()
    except WebError as error:
        sys.exit(str(error))
