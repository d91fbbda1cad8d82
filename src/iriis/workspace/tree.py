"""A throwaway git worktree, which starts as the owner's files are now.

It has a git folder of its own that borrows the repository's objects, so the repository gains no
branch or entry, and none of its hooks or filters run. Commands can write only to `files`. Our git
calls name the git folder outright and take no configuration from anywhere else, and those that
come after a command only list and read: `add` or `status` would enter a repository made in there.
"""

import hashlib
import io
import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from iriis.core.errors import IriisError
from iriis.core.protected import Protected, is_protected
from iriis.core.settings import Settings
from iriis.core.text import shorten
from iriis.workspace import disk
from iriis.workspace.changes import Change, compare, is_text, lines_of
from iriis.workspace.disk import Kind, Version, shown
from iriis.workspace.secrets import private_paths

# Where a command finds the two folders.
FILES_AT, GIT_AT = "/workspace", "/workspace.git"

_MOST_FILES = 100_000
_MOST_CHANGED = 200
_MOST_LINES = 20_000
_GIT_SECONDS = 120
_KINDS: dict[bytes, Kind] = {b"100644": "file", b"100755": "executable", b"120000": "link"}
# Outranks every .gitattributes, so that bytes go in and come out as they are.
_VERBATIM = "* -text -eol -filter -ident -working-tree-encoding\n"
_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_LESS = "Offer less at a time, and put generated files in .gitignore."


def shelf(settings: Settings) -> Path:
    """Where this home's workspaces are. Homes share a cache."""
    name = hashlib.sha256(os.fsencode(settings.home)).hexdigest()[:16]
    return (settings.workspaces or settings.cache / "workspaces") / name


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():  # A command may have left folders that cannot be entered or written.
        subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True)
        shutil.rmtree(folder, ignore_errors=True)


@dataclass(frozen=True)
class Tree:
    settings: Settings
    id: UUID
    repository: Path

    @property
    def folder(self) -> Path:
        return shelf(self.settings) / str(self.id)

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def git(self) -> Path:
        return self.folder / "git"

    @property
    def is_ready(self) -> bool:
        return (self.folder / "ready").exists()

    @property
    def borrowed(self) -> list[Path]:
        """The folders that hold the history."""
        listed = self.git / "objects/info/alternates"
        return [Path(each) for each in listed.read_text().splitlines()] if listed.exists() else []

    def create(self) -> None:
        paths = self._owners_files()
        for unfinished in (self.files, self.git):
            remove(unfinished)
        self.files.mkdir(parents=True)
        _git(self.folder, ["clone", "--bare", "--shared", "--template=", self.repository, "git"])
        (self.git / "info").mkdir()
        (self.git / "info/attributes").write_text(_VERBATIM)
        self._git("config", "core.bare", "false")
        listed = b"".join(path + b"\0" for path in paths)
        self._git("update-index", "--add", "-z", "--stdin", given=listed, on=self.repository)
        self._git("checkout-index", "--all", "--index")
        # So that `git diff` in a command shows the workspace's own changes alone.
        who = ("-c", "user.name=Iriis", "-c", "user.email=iriis@localhost")
        self._git(*who, "commit", "--allow-empty", "-m", "The files as the workspace found them")
        (self.files / ".git").write_text(f"gitdir: {GIT_AT}\n")
        (self.folder / "ready").touch()

    def listing(self) -> list[bytes]:
        return sorted(self._list("--cached", "--others") - self._list("--deleted"))

    def changes(
        self, taken: Mapping[bytes, Version | None] | None = None
    ) -> tuple[list[Change], list[bytes]]:
        """What can be offered beyond what the owner has `taken`, and the paths that cannot."""
        taken = taken or {}
        differing = self._list("--modified", "--others") | taken.keys()
        differing -= {path for path in taken if disk.read(self.files, path) == taken[path]}
        protected = Protected(self.settings.home)
        barred = {
            path
            for path in differing
            if path.endswith(b"/")  # A repository within is listed as a folder.
            or disk.is_gits(path)
            or protected.covers(self.repository / os.fsdecode(path))
        }
        if len(paths := sorted(differing - barred)) > _MOST_CHANGED:
            raise IriisError(
                f"{len(paths)} files differ, and the limit is {_MOST_CHANGED}. {_LESS}"
            )
        new, size = {}, 0
        for path in paths:
            if version := disk.read(self.files, path):
                new[path] = Version(version.content, version.kind)
                _check_size(size := size + len(version.content))
        old = self._originals([path for path in paths if path not in taken])
        old |= {path: version for path in paths if (version := taken.get(path))}
        changes = compare(old, new)
        if sum(map(_lines_shown, changes)) > _MOST_LINES:
            raise IriisError(f"There would be over {_MOST_LINES:,} lines to review. {_LESS}")
        return changes, sorted(barred)

    def _owners_files(self) -> list[bytes]:
        """All that git tracks or would, but for submodules and private files."""
        root = self.repository.resolve()
        if not (root / ".git").exists():
            raise IriisError(f"{root} is not the top of a git repository. Mend IRIIS_REPOSITORIES.")
        if is_protected(root, self.settings.home):
            raise IriisError(
                f"{root} holds Iriis's own permissions or data, which no tool may write. "
                "Name a clone of it in IRIIS_REPOSITORIES instead."
            )
        listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        paths = set(_git(root, listing, as_owner=True).split(b"\0")[:-1])
        if len(paths) > _MOST_FILES:
            raise IriisError(f"{root} has over {_MOST_FILES:,} files, which is the limit.")
        # The owner may have named one inside a private folder, such as ~/.config/nvim.
        private = tuple(f"{each}/" for each in private_paths(self.settings) if root in each.parents)

        def is_copied(file: Path) -> bool:
            is_there = file.is_symlink() or file.is_file()
            # Git still lists what was in a folder that has become a link.
            return (
                is_there
                and file.parent.resolve() == file.parent
                and not f"{file}/".startswith(private)
            )

        return sorted(path for path in paths if is_copied(root / os.fsdecode(path)))

    def _originals(self, paths: Sequence[bytes]) -> dict[bytes, Version]:
        entries = {}
        for entry in self._git("ls-files", "-z", "--stage").split(b"\0")[:-1]:
            facts, _, path = entry.partition(b"\t")
            entries[path] = facts.split()
        known = [path for path in paths if path in entries]
        names = b"".join(entries[path][1] + b"\n" for path in known)
        sizes = self._git("cat-file", "--batch-check=%(objectsize)", given=names).split()
        if b"missing" in sizes:
            raise IriisError("The repository has lost what this began from. Open a fresh one.")
        _check_size(sum(map(int, sizes)))
        blobs = io.BytesIO(self._git("cat-file", "--batch", given=names))
        originals = {}
        for path, size in zip(known, sizes, strict=True):
            blobs.readline()
            originals[path] = Version(blobs.read(int(size) + 1)[:-1], _KINDS[entries[path][0]])
        return originals

    def _list(self, *which: str) -> set[bytes]:
        return set(self._git("ls-files", "-z", "--exclude-standard", *which).split(b"\0")[:-1])

    def _git(self, *arguments: str, given: bytes = b"", on: Path | None = None) -> bytes:
        files = on or self.files
        return _git(files, ["--git-dir", self.git, "--work-tree", files, *arguments], given)


def _git(
    folder: Path, arguments: Sequence[str | Path], given: bytes = b"", *, as_owner: bool = False
) -> bytes:
    """`as_owner` reads the owner's configuration, which says what they ignore."""
    kept = {
        name: os.environ[name] for name in ("PATH", "HOME", "XDG_CONFIG_HOME") if name in os.environ
    }
    quiet = ["core.fsmonitor=false", f"core.hooksPath={os.devnull}", "maintenance.auto=false"]
    try:
        done = subprocess.run(
            ["git", *(part for each in quiet for part in ("-c", each)), *arguments],
            cwd=folder,
            env=kept if as_owner else kept | _ALONE,
            input=given,
            capture_output=True,
            timeout=_GIT_SECONDS,
        )
    except FileNotFoundError:
        raise IriisError("A workspace needs git, which is not on PATH. Install it.") from None
    except subprocess.TimeoutExpired:
        raise IriisError(f"git took over {_GIT_SECONDS} s, and was stopped.") from None
    if done.returncode:
        raise IriisError(f"git failed: {shorten(shown(b' '.join(done.stderr.split())), 400)}")
    return done.stdout


def _check_size(size: int) -> None:
    if size > disk.LARGEST:
        raise IriisError(f"The files that differ hold over {disk.LARGEST // 10**6} MB. {_LESS}")


def _lines_shown(change: Change) -> int:
    if change.old and change.new:
        edits = (edit for hunk in change.hunks for edit in hunk.edits)
        return sum(old_end - old + end - start for _, old, old_end, start, end in edits)
    whole = change.old or change.new
    return len(lines_of(whole)) if whole and is_text(whole) else 0
