"""From a worktree's files to hunks, and from approved hunks into the repository."""

import errno
import os
import random

import pytest

from iriis.core.errors import ConflictError, IriisError
from iriis.core.settings import Settings
from iriis.workspace import applying, disk, editing
from iriis.workspace.changes import compare, pack, unpack
from iriis.workspace.disk import Version
from iriis.workspace.review import review
from iriis.workspace.tree import Tree
from tests.workspace.repositories import LINES, git, put, snapshot

ODD = os.fsdecode(b'-odd "n\xe4me"\n\t*.txt')
BOTH = LINES.replace(b"line 5\n", b"five\n").replace(b"line 30\n", b"thirty\nand more\n")


def apply(root, changes, approved=range(1000)):
    plan = applying.plan(root, unpack(pack(changes)), approved)
    return applying.carry_out(root, applying.unpack_plan(applying.pack_plan(plan)), root / "home")


def changes_of(old, new):
    return compare(*({k.encode(): Version(v) for k, v in each.items()} for each in (old, new)))


def test_every_kind_of_change_is_shown_and_arrives_byte_for_byte(open_tree):
    tree = open_tree({
        ".gitattributes": b"* text=auto eol=lf ident\n", "text": LINES, "crlf": b"a\r\n$Id$\r\n",
        "unended": b"a\nb\n", "gone/file": b"bye\n", "old": LINES.upper(), "image": b"\0one",
        "script": b"true\n", "becomes": b"a folder\n", "folder/x": b"a file\n", "plain": b"p\n",
    })  # fmt: skip
    (tree.repository / "old").chmod(0o600)
    before, files = snapshot(tree.repository, with_git=True), tree.files
    for name in ("gone/file", "old", "becomes", "folder/x", "plain"):
        (files / name).unlink()
    (files / "folder").rmdir()
    (files / "script").chmod(0o755)
    (files / "plain").symlink_to("text")
    editing.edit(tree, "crlf", "a\n", "a\nb\n")
    put(files, {
        "text": BOTH, "unended": b"a\nb", "new": LINES.upper() + b"END\n", "image": b"\0two",
        "becomes/inner": b"", "folder": b"now\n", ODD: "a\u202eb\r".encode() + b"\xff\n",
    })  # fmt: skip
    changes, barred = tree.changes()
    shown = {each.path: each.hunks for each in review(changes)}
    odd = '-odd "n\\xe4me"\\n\\t*.txt'
    assert {path: [hunk.title for hunk in hunks] for path, hunks in shown.items()} == {
        odd: ["New file"],
        "becomes": ["Deleted file"],
        "becomes/inner": ["New empty file"],
        "crlf": ["At line 2"],
        "folder": ["New file"],
        "folder/x": ["Deleted file"],
        "gone/file": ["Deleted file"],
        "image": ["Was: binary file of 4 bytes, not shown. Now: binary file of 4 bytes, not shown"],
        "new": ["Renamed from old", "At line 41"],
        "plain": ["Was: file. Now: link to text"],
        "script": ["Made executable"],
        "text": ["At line 5", "At line 30"],
        "unended": ["At line 2"],
    }
    assert shown[odd][0].lines[0].text == "a⟨U+202E⟩b⟨U+000D⟩⟨0xFF⟩"
    assert [each.ending for each in shown["unended"][0].lines] == ["lf", "lf", "none"]
    assert (snapshot(tree.repository, with_git=True), barred) == (before, [])

    assert apply(tree.repository, changes).status == "applied"
    assert snapshot(tree.repository) == snapshot(files)
    assert (tree.repository / "crlf").read_bytes() == b"a\r\nb\r\n$Id$\r\n"
    assert (tree.repository / "new").stat().st_mode & 0o777 == 0o600
    assert not (tree.repository / "gone").exists()


def test_a_workspace_starts_from_the_owners_files_and_never_offers_iriiss_own(open_tree, home):
    def work(root):
        put(root, {"a": b"uncommitted\n", "untracked": b"u", "built": b"", "own/.env": b"KEY=1"})
        (root / "b").unlink()
        git(root, "add", "own")

    files = {"a": b"one\n", "b": b"", ".gitignore": b"built\n"}
    tree = open_tree(files, work, home=home / "app/own")
    assert editing.list_files(tree, "") == ".gitignore\na\nuntracked\n"
    assert editing.read(tree, "a", 1) == "uncommitted\n"
    with pytest.raises(IriisError, match="out of bounds"):
        editing.write(tree, "own/mcp_servers.yaml", "")
    put(tree.files, {"own/mcp_servers.yaml": b"", "built": b"x"})
    assert tree.changes() == ([], [b"own/mcp_servers.yaml"])
    put(tree.files, {f"many/{number}": b"" for number in range(201)})
    with pytest.raises(IriisError, match="201 files differ"):
        tree.changes()


def test_long_files_are_read_in_pages_and_edits_must_be_unambiguous(open_tree):
    tree = open_tree({"long": LINES * 20})
    first, _, note = editing.read(tree, "long", 1).partition("[")
    following = first.count("\n") + 1
    assert note == f"800 lines in all. Read on from line {following}.]"
    assert (first + editing.read(tree, "long", following)).encode() == LINES * 20
    for text, why in {"line 7\n": "more than once", "absent": "is not in", "": "is not in"}.items():
        with pytest.raises(IriisError, match=why):
            editing.edit(tree, "long", text, "x")


def test_any_choice_of_hunks_gives_just_what_they_showed(tmp_path):
    chance = random.Random(1)
    for _ in range(60):
        old = [f"{chance.randrange(25)}\n" for _ in range(chance.randrange(60))]
        new = [chance.choice(["", "x\n", f"{line}y\r\n", *[line] * 30]) for line in old]
        files = [{"f": "".join(each).encode()} for each in (old, [*new, chance.choice(["", "z"])])]
        changes = changes_of(*files)
        hunks = [hunk for file in review(changes) for hunk in file.hunks]
        taken = [hunk for hunk in hunks if chance.random() < 0.5]
        expected = list(old)
        for hunk in reversed(taken):
            endings = {"lf": "\n", "crlf": "\r\n", "none": ""}
            _, start, *_ = changes[0].hunks[hunk.number].edits[0]
            end = start + sum(line.sign != "+" for line in hunk.lines)
            expected[start:end] = [e.text + endings[e.ending] for e in hunk.lines if e.sign != "-"]
        put(tmp_path, files[0])
        assert apply(tmp_path, changes, {hunk.number for hunk in taken}).status == "applied"
        assert (tmp_path / "f").read_bytes() == "".join(expected).encode()


@pytest.mark.parametrize(
    ("approved", "expected"), [({0}, {"new": LINES}), ({1, 2}, {"old": BOTH}), ((), {"old": LINES})]
)
def test_a_rename_and_its_edits_are_approved_apart(tmp_path, approved, expected):
    put(tmp_path, {"old": LINES})
    apply(tmp_path, changes_of({"old": LINES}, {"new": BOTH}), approved)
    assert {name: content for name, (content, _) in snapshot(tmp_path).items()} == expected


def test_the_owners_edits_elsewhere_in_a_file_are_kept(tmp_path):
    put(tmp_path, {"f": b"top\n" + LINES.replace(b"line 18\n", b"")})
    assert apply(tmp_path, changes_of({"f": LINES}, {"f": BOTH})).status == "applied"
    assert (tmp_path / "f").read_bytes() == b"top\n" + BOTH.replace(b"line 18\n", b"")


@pytest.mark.parametrize(
    ("old", "new", "now"),
    [
        ({"f": LINES}, {"f": BOTH}, {"f": LINES.replace(b"line 31", b"mine")}),
        ({"f": LINES}, {"f": BOTH}, {"f": LINES * 2}),
        ({"f": LINES}, {"f": BOTH}, {"f": BOTH}),
        ({"f": LINES}, {"f": LINES + b"end\n"}, {"f": LINES + b"end\n"}),
        ({"f": LINES}, {"f": BOTH}, {}),
        ({"f": LINES}, {}, {"f": BOTH}),
        ({}, {"f": LINES}, {"f": b"mine"}),
        ({"f": b"\0a"}, {"f": b"\0b"}, {"f": b"\0c"}),
        ({"f": LINES}, {"g": LINES}, {"f": LINES, "g": b"mine"}),
    ],
    ids=range(9),
)
def test_a_hunk_that_no_longer_fits_is_refused(tmp_path, old, new, now):
    put(tmp_path, now)
    with pytest.raises(ConflictError, match="has changed since"):
        apply(tmp_path, changes_of(old, new))


@pytest.mark.parametrize("path", [".git/hooks/pre-commit", "home/.env", "out/file", "in/.env"])
def test_nothing_is_applied_if_one_file_is_out_of_bounds(tmp_path, path):
    put(tmp_path, {"app/a": b"old", "app/home/x": b"", "outside/x": b""})
    (tmp_path / "app/out").symlink_to("../outside")
    (tmp_path / "app/in").symlink_to("home")
    before = snapshot(tmp_path)
    plan = [
        applying.Write(b"a", Version(b"old"), Version(b"new")),
        applying.Write(path.encode(), None, Version(b"x")),
    ]
    result = applying.carry_out(tmp_path / "app", plan, tmp_path / "app/home")
    assert result.status == "failed" and result.detail.endswith("Nothing was changed.")
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("fault", ["No space left", "did not read back"])
def test_a_write_that_goes_wrong_takes_back_the_others(tmp_path, monkeypatch, fault):
    put(tmp_path, old := {"a": b"1", "b": b"2", "c": b"3"})
    before, write = snapshot(tmp_path), disk.write

    def faulty(root, path, version):
        if path != b"c":
            write(root, path, version)
        elif fault == "No space left":
            raise OSError(errno.ENOSPC, fault)

    monkeypatch.setattr(disk, "write", faulty)
    result = apply(tmp_path, changes_of(old, {"a": b"4", "c": b"5"}))
    assert result.status == "failed" and fault in result.detail
    assert snapshot(tmp_path) == before


def test_a_repository_may_be_in_iriiss_home_unless_it_holds_rights(open_tree, home):
    tree = open_tree({"a": b"old\n"}, home=home)
    editing.write(tree, ".env", "The project's own")
    assert [change.path for change in tree.changes()[0]] == [b".env"]

    with pytest.raises(IriisError, match="own permissions"):
        Tree(Settings(home=tree.repository), tree.id, tree.repository).create()
    (home / "experts").symlink_to("app")
    with pytest.raises(IriisError, match="own permissions"):
        tree.create()


def test_a_folder_that_the_owner_has_made_a_link_is_copied_as_one(open_tree):
    def move(root):
        (root / "old").rename(root / "new")
        (root / "old").symlink_to("new")

    assert open_tree({"old/a": b""}, move).listing() == [b"new/a", b"old"]
