"""Everything that a command is set on here was made by the test, in its own folder."""

import os
import shutil
import socket
import sys
from pathlib import Path

import psutil
import pytest

from iriis.core.errors import IriisError, UnavailableError
from iriis.workspace import editing, sandbox
from iriis.workspace.secrets import closed_to_others
from tests.harness import eventually
from tests.workspace.repositories import git, put, snapshot

PYTHON = Path(sys._base_executable).resolve()


async def run(tree, command, seconds=30):
    return await sandbox.run(tree, command, seconds)


@pytest.mark.parametrize("readable", [False, True])
async def test_a_command_writes_only_in_its_worktree(open_tree, home, tmp_path, readable):
    tree = open_tree({"a.txt": b"one\n"}, readable=(home,) if readable else ())
    before = snapshot(home, with_git=True), snapshot(tree.git)
    targets = [
        home / "absolute", tree.repository / "a.txt", tree.repository / ".git/config",
        tree.repository / ".git/objects/new", "../up", f"../..{home}/up", "out/linked",
        "$HOME/own", "/workspace.git/config", tree.folder / "beside", tmp_path / "temporary",
    ]  # fmt: skip
    tries = "; ".join(f"echo x > {each}" for each in targets)
    ran = await run(tree, f"ln -s {home} out; {tries}; rm out; echo two > a.txt")
    assert ran.status == 0
    assert (tree.files / "a.txt").read_text() == "two\n"
    assert (snapshot(home, with_git=True), snapshot(tree.git)) == before
    assert {each.name for each in tree.folder.iterdir()} == {"files", "git", "ready"}
    assert not (tmp_path / "temporary").exists()


@pytest.mark.parametrize("readable", [False, True])
async def test_credentials_cannot_be_read(open_tree, home, monkeypatch, readable):
    planted = [".ssh/id_ed25519", ".netrc", ".config/gh/hosts.yml", ".iriis/.env"]
    put(home, dict.fromkeys(planted, b"hunter2") | {"notes": b"harmless"})
    monkeypatch.setenv("SOME_API_KEY", "hunter2")
    tree = open_tree(
        {".gitignore": b".env\n", ".env": b"hunter2"}, readable=(home,) if readable else ()
    )
    files = " ".join(str(home / each) for each in [*planted, "app/.env", "notes"])
    ran = await run(tree, f"cat {files} .env /proc/[0-9]*/environ; env")
    assert "hunter2" not in ran.output
    assert ("harmless" in ran.output) == readable


def test_what_not_every_user_may_read_is_found(tmp_path):
    put(tmp_path, {"open/plain": b"", "open/secret": b"", "shut/inside": b""})
    for name, mode in {
        "open": 0o755,
        "open/plain": 0o644,
        "open/secret": 0o640,
        "shut": 0o700,
    }.items():
        (tmp_path / name).chmod(mode)
    assert set(closed_to_others(tmp_path)) == {tmp_path / "open/secret", tmp_path / "shut"}


async def test_no_server_outside_is_reached_even_by_a_socket_in_sight(open_tree, home, monkeypatch):
    tree = open_tree({}, readable=(home, Path(sys.base_prefix)))
    monkeypatch.chdir(home)  # A socket's path must be short.
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server("stream", family=socket.AF_UNIX),
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagrams,
    ):
        datagrams.bind("datagrams")
        script = f"""
from os import chdir, listdir
from socket import *
chdir({str(home)!r})
assert "stream" in listdir()
for attempt in (
    lambda: create_connection({tcp.getsockname()!r}),
    lambda: socket(AF_UNIX).connect("stream"),
    lambda: socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b"x", "datagrams"),
    lambda: socketpair(),
    lambda: create_connection((own := create_server(("127.0.0.1", 0))).getsockname()),
):
    try:
        attempt()
        print("worked")
    except OSError as error:
        print(type(error).__name__)
"""
        editing.write(tree, "connect.py", script)
        ran = await run(tree, f"{PYTHON} -IS connect.py")
    refused = ["ConnectionRefusedError", "PermissionError", "PermissionError"]
    assert ran.output.split() == [*refused, "worked", "worked"]


async def test_a_command_has_no_capabilities_and_sees_little(open_tree):
    ran = await run(open_tree({}), "cat /proc/self/status; echo pid $$; ls -d /run /var/tmp")
    # Not the bounding set, which matters only to a process that can gain privileges.
    for held in ("CapInh", "CapPrm", "CapEff", "CapAmb"):
        assert f"{held}:\t{'0' * 16}" in ran.output
    assert "NoNewPrivs:\t1" in ran.output
    assert "pid 2\n" in ran.output
    assert ran.output.count("No such file") == 2


async def test_git_and_installed_dependencies_can_be_read(open_tree):
    def install(root):
        put(root, {"node_modules/.bin/greet": b"#!/bin/sh\necho hello"})
        (root / "node_modules/.bin/greet").chmod(0o755)

    tree = open_tree(
        {"a.txt": b"one\n", ".gitignore": b"node_modules\n"},
        install,
        readable=(Path(shutil.which("git")).resolve().parents[1],),
    )
    script = "echo two > a.txt; greet; git status -s; git log --format=%s | tail -1"
    ran = await run(tree, f"{script}; touch node_modules/x 2> /dev/null")
    assert (ran.output, ran.status) == ("hello\n M a.txt\nBegin\n", 1)
    assert (await run(tree, "greet")).output == "hello\n"


async def test_time_and_output_are_limited_and_nothing_lives_on(open_tree):
    tree, mark = open_tree({}), f"987.{os.getpid()}"
    ran = await run(tree, f"setsid sleep {mark} & echo begun; sleep {mark}", 1)
    assert (ran.status, ran.stopped, ran.output) == (None, "it ran for over 1 s", "begun\n")
    await eventually(
        lambda: all(mark not in (p.info["cmdline"] or ()) for p in psutil.process_iter(["cmdline"]))
    )
    assert (await run(tree, "yes")).stopped == "it printed over 10 MB"
    output = (await run(tree, "seq 50000")).output
    assert len(output) < 4000 and "bytes left out" in output
    assert output.startswith("1\n2\n") and output.endswith("\n50000\n")


@pytest.mark.parametrize("bwrap", [None, b"#!/bin/sh\necho no namespaces >&2; exit 1"])
async def test_without_a_working_bubblewrap_nothing_runs(open_tree, tmp_path, monkeypatch, bwrap):
    tree = open_tree({})
    if bwrap:
        put(tmp_path, {"bin/bwrap": bwrap})
        (tmp_path / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    cause = "no namespaces" if bwrap else "not installed"
    with pytest.raises(UnavailableError, match=f"{cause}.*apt install bubblewrap"):
        await run(tree, "echo > ran")
    assert not (tree.files / "ran").exists()


def test_the_file_tools_stay_inside(open_tree, home):
    tree = open_tree({"a.txt": b"one\n"})
    put(home, {"secret": b"hunter2"})
    (tree.files / "out").symlink_to(home)
    (tree.files / "link").symlink_to(home / "secret")
    os.mkfifo(tree.files / "pipe")
    before = snapshot(home, with_git=True)
    up = os.path.relpath(home / "secret", tree.files)
    for path in (
        str(home / "secret"),
        up,
        "out/secret",
        "link",
        ".git",
        "x/.GIT/config",
        "",
        "a\0",
    ):
        for attempt in (
            lambda path: editing.read(tree, path, 1),
            lambda path: editing.write(tree, path, "x"),
            lambda path: editing.edit(tree, path, "hunter2", "x"),
        ):
            with pytest.raises((IriisError, NotADirectoryError)):
                attempt(path)
    with pytest.raises(IriisError, match="no file"):
        editing.read(tree, "pipe", 1)
    assert snapshot(home, with_git=True) == before
    assert editing.read(tree, "/workspace/./a.txt", 1) == "one\n"


def test_our_git_calls_run_nothing_that_the_files_choose(open_tree, home, tmp_path):
    put(tmp_path, {"trap": f"#!/bin/sh\ntouch {tmp_path}/sprung\ncat".encode()})
    (trap := tmp_path / "trap").chmod(0o755)
    config = f"[core]\nfsmonitor={trap}\n[diff]\nexternal={trap}\n"
    config += f'[filter "x"]\nclean={trap}\nsmudge={trap}\n'
    put(home, {".gitconfig": config.encode()})
    tree = open_tree({"a.txt": b"one\n", "sub": b"", ".gitattributes": b"* filter=x diff=x\n"})
    (tree.files / "sub").unlink()
    put(tree.files, {"a.txt": b"two\n", "sub/file": b""})
    for command in ("init -q", "add -A", "commit -qm Within"):
        git(tree.files / "sub", *command.split())
    put(tree.files, {"sub/.git/config": config.encode(), ".git": b"gitdir: sub/.git\n"})
    changes, _ = tree.changes()
    assert [each.path for each in changes] == [b"a.txt", b"sub"]
    assert "a.txt" in editing.list_files(tree, "")
    assert not (tmp_path / "sprung").exists()
