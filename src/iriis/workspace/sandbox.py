"""Runs a command under bubblewrap, or not at all.

It sees only what is listed: the system's programs, read-only, and the worktree. So /run, /var,
the real /tmp and the home folders do not exist for it.
"""

import asyncio
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from iriis.core.ends import Ends
from iriis.core.errors import UnavailableError
from iriis.core.settings import Settings
from iriis.core.text import shorten
from iriis.workspace.secrets import closed_to_others, private_paths
from iriis.workspace.syscalls import seccomp_filter
from iriis.workspace.tree import FILES_AT, GIT_AT, Tree, shelf

MOST_OUTPUT = 10_000_000

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store")
# Git ignores these, and with no network they could not be installed again.
_DEPENDENCIES = (".venv", "venv", "node_modules")
_HOME = "/tmp/home"
# Together they fit what a model is shown of a result. The end says most.
_HEAD, _TAIL = 1000, 2600
_PROBE_SECONDS = 20
_REMEDY = (
    "Commands run only under bubblewrap, on Linux. Install it with `apt install bubblewrap` or "
    "`dnf install bubblewrap`, and allow unprivileged user namespaces. "
    "See docs/reference/computers.md."
)


@dataclass(frozen=True)
class Ran:
    """`status` is None if the command was stopped, and `stopped` then says why."""

    output: str
    status: int | None
    stopped: str = ""


async def check(settings: Settings) -> None:
    """Raises `UnavailableError`, with the remedy, unless commands can be confined."""
    ran = await _run(await asyncio.to_thread(_confinement, settings, None), "true", _PROBE_SECONDS)
    if ran.status != 0:
        why = shorten(ran.stopped or ran.output.strip(), 300)
        raise UnavailableError(f"bubblewrap does not work here ({why}). {_REMEDY}")


async def run(tree: Tree, command: str, seconds: float) -> Ran:
    await check(tree.settings)
    return await _run(await asyncio.to_thread(_confinement, tree.settings, tree), command, seconds)


def _confinement(settings: Settings, tree: Tree | None) -> list[str]:
    if not (bwrap := shutil.which("bwrap")):
        raise UnavailableError(f"bubblewrap is not installed. {_REMEDY}")
    readable = [each for each in (*map(Path, _SYSTEM), *settings.readable) if each.exists()]
    hidden = [*private_paths(settings), *closed_to_others(Path("/etc")), shelf(settings).parent]
    options: list[str | Path] = [bwrap, "--unshare-all", "--unshare-user", "--cap-drop", "ALL"]
    options += ["--new-session", "--die-with-parent", "--proc", "/proc", "--dev", "/dev"]
    options += ["--tmpfs", "/tmp", "--dir", _HOME]
    for folder in readable:
        options += ["--ro-bind", folder, folder]
    for folder in readable:
        options += _masks(folder, [*hidden, *settings.repositories])
    path = [
        each
        for each in os.environ.get("PATH", os.defpath).split(os.pathsep)
        if any(Path(each).is_relative_to(folder) for folder in readable)
    ]
    if tree:
        options += ["--bind", tree.files, FILES_AT, "--ro-bind", tree.git, GIT_AT]
        options += ["--chdir", FILES_AT]
        for folder in tree.borrowed:
            options += ["--ro-bind", folder, folder]
        for folder in _dependencies(tree, hidden):
            # At its own path too, which its scripts have written into them.
            options += [
                "--ro-bind",
                folder,
                folder,
                "--ro-bind",
                folder,
                f"{FILES_AT}/{folder.name}",
            ]
            path.insert(0, str(folder / (".bin" if folder.name == "node_modules" else "bin")))
    variables = {"PATH": os.pathsep.join(path) or os.defpath, "HOME": _HOME, "LANG": "C.UTF-8"}
    for name, value in (variables | {"PYTHONDONTWRITEBYTECODE": "1"}).items():
        options += ["--setenv", name, value]
    return [*map(str, options), "--remount-ro", "/"]


def _masks(folder: Path, hidden: Sequence[Path]) -> list[str | Path]:
    """Covers each hidden path where it shows through a readable folder, which may be a link."""
    real = folder.resolve()
    options: list[str | Path] = []
    covered: list[Path] = []
    for path in sorted({Path(os.path.realpath(each)) for each in hidden}):
        shows = path.is_relative_to(real) and os.path.lexists(path)
        if shows and not any(map(path.is_relative_to, covered)):
            covered.append(path)
            cover = ["--tmpfs"] if path.is_dir() else ["--ro-bind", os.devnull]
            options += [*cover, folder / path.relative_to(real)]
    return options


def _dependencies(tree: Tree, hidden: Sequence[Path]) -> list[Path]:
    def can_lend(folder: Path) -> bool:
        place = tree.files / folder.name
        if folder.is_symlink() or place.is_symlink() or _masks(folder, hidden):
            return False
        return folder.is_dir() and (
            not place.exists() or (place.is_dir() and not any(place.iterdir()))
        )

    return [folder for name in _DEPENDENCIES if can_lend(folder := tree.repository / name)]


async def _run(confinement: Sequence[str], command: str, seconds: float) -> Ran:
    program = seccomp_filter()
    rules, writer = os.pipe()
    os.write(writer, program)
    os.close(writer)
    try:
        process = await asyncio.create_subprocess_exec(
            *(*confinement, "--seccomp", str(rules), "--", "/bin/sh", "-c", command),
            env={},  # Not --clearenv, which leaves ours in /proc/1/environ.
            pass_fds=[rules],
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
    finally:
        os.close(rules)
    assert process.stdout
    output = Ends(_HEAD, _TAIL)
    try:
        async with asyncio.timeout(seconds):
            while chunk := await process.stdout.read(1 << 16):
                output.add(chunk)
                if output.size > MOST_OUTPUT:
                    return Ran(output.text, None, f"it printed over {MOST_OUTPUT // 10**6} MB")
            return Ran(output.text, await process.wait())
    except TimeoutError:
        return Ran(output.text, None, f"it ran for over {seconds:g} s")
    finally:
        with suppress(ProcessLookupError):
            process.kill()  # Its PID namespace, and so all that it started, ends with it.
        await process.communicate()
