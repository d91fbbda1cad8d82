import os
import subprocess
from pathlib import Path

from tests.standins.openai import Reply

LINES = b"".join(b"line %d\n" % number for number in range(1, 41))


def git(root, *arguments):
    who = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"]
    alone = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.check_output(["git", *who, *arguments], cwd=root, env=alone, text=True)


def put(root, files):
    for name, content in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def repository(root, files):
    root.mkdir(parents=True)
    put(root, files)
    git(root, "init", "-q", "--template=", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", "Begin")
    return root


def snapshot(root, *, with_git=False):
    """Each file's bytes and whether it runs, and each link's target."""
    found = {}
    for folder, folders, files in os.walk(root):
        for path in (Path(folder, name) for name in folders + files):
            name = path.relative_to(root)
            if name.parts[0] == ".git" and not with_git:
                continue
            if path.is_symlink():
                found[str(name)] = path.readlink()
            elif path.is_file():
                found[str(name)] = (path.read_bytes(), bool(path.stat().st_mode & 0o100))
    return found


def settings_for(tmp_path_factory, files):
    """A repository outside the home, and the variables that name it."""
    place = tmp_path_factory.mktemp("code")
    root = repository(place / "app", files)
    return root, {"IRIIS_REPOSITORIES": str(root), "IRIIS_WORKSPACES": str(place / "copies")}


def running(command, title="Tidy up"):
    """The model's steps, up to its offer."""
    return [
        Reply(calls=[("open_workspace", {})]),
        Reply(calls=[("run_in_workspace", {"command": command, "purpose": "Edit"})]),
        Reply(calls=[("offer_changes", {"title": title})]),
    ]
