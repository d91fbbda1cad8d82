import os

import pytest

from iriis.desktop import files
from iriis.desktop.folders import Folders
from tests.desktop.support import use


@pytest.fixture
def allowed(tmp_path):
    (allowed := tmp_path / "allowed").mkdir()
    return allowed


@pytest.fixture
def server(allowed):
    return files.build(Folders([allowed], [allowed / "apps" / "own", allowed / "later" / "home"]))


async def test_everyday_work(server, allowed):
    async def done(name, /, **arguments):
        failed, text = await use(server, name, **arguments)
        assert not failed, text
        return text

    async def refusal(name, **arguments):
        failed, text = await use(server, name, **arguments)
        assert failed, text
        return text

    assert await done("list_folder") == f"{allowed}/"
    await done("write_file", path="notes/été.txt", text="Milk\r\nEggs")
    assert "exists" in await refusal("write_file", path="notes/été.txt", text="")
    await done("edit_file", path="notes/été.txt", old="Eggs", new="Tea")
    assert "0 times" in await refusal("edit_file", path="notes/été.txt", old="Eggs", new="")
    assert await done("search_files", text="TEA") == f"{allowed}/notes/été.txt:2: Tea"
    await done("create_folder", path="old")
    await done("copy_file", source="notes/été.txt", destination="old")
    assert "exists" in await refusal("move_file", source="notes/été.txt", destination="old")
    await done("move_file", source="notes/été.txt", destination="list.txt")
    await done("delete_file", path="notes")
    assert "not empty" in await refusal("delete_file", path="old")
    assert await done("read_file", path=str(allowed / "list.txt")) == "Milk\r\nTea"
    assert (await done("list_folder", path=".")).startswith("list.txt (9 bytes")
    assert await done("search_files", name="ÉTÉ") == f"{allowed}/old/été.txt"
    assert "No such file" in await refusal("read_file", path="absent")

    await done("write_file", path="list.txt", text="a " * 2000 + "end", overwrite=True)
    assert (await done("read_file", path="list.txt")).endswith("Go on with offset 3500.]")
    assert (await done("read_file", path="list.txt", offset=3500)).endswith("end")
    os.mkfifo(allowed / "pipe")
    assert "not an ordinary file" in await refusal("read_file", path="pipe")


async def test_nothing_outside_and_nothing_protected_is_touched(
    server, allowed, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    (own := allowed / "apps" / "own").mkdir(parents=True)
    (sibling := tmp_path / "allowed-not").mkdir()
    kept = [tmp_path / "private", sibling / "private", own / "key", allowed / "rules.yaml"]
    for file in kept:
        file.write_text("hidden")
    (allowed / "mine").write_text("plain")
    (own / "mcp_servers.yaml").symlink_to(allowed / "rules.yaml")
    (own / "experts").mkdir()
    (own / "experts" / "team").symlink_to(allowed / "team")
    (allowed / "up").symlink_to(tmp_path)
    (allowed / "link").symlink_to(tmp_path / "private")
    (allowed / "dangling").symlink_to(tmp_path / "new")
    (allowed / "twin").hardlink_to(own / "key")
    before = sorted(tmp_path.rglob("*"))

    outside = ["../private", str(kept[0]), "~/private", "up/private", str(kept[1]), "x/../../new"]
    protected = ["apps/own/key", "apps/own/new", "rules.yaml", "twin", "later/home/.env"]
    protected += ["later/home/notes.txt", "later/HOME/notes.txt", "team/capabilities.md"]
    for path in [*outside, *protected, "link", "dangling", "a\x00b"]:
        calls = [
            ("read_file", {"path": path}),
            ("write_file", {"path": path, "text": "", "overwrite": True}),
            ("copy_file", {"source": path, "destination": "copy"}),
            ("move_file", {"source": "mine", "destination": path}),
        ]
        calls += [("delete_file", {"path": path})] * (path not in ("link", "dangling"))
        for name, arguments in calls:
            failed, text = await use(server, name, **arguments)
            assert failed and any(x in text for x in ("outside", "own settings", "NUL")), text
    for source, destination in [("apps", "moved"), ("mine", "later"), (".", "inner")]:
        assert (await use(server, "move_file", source=source, destination=destination))[0]
    assert await use(server, "search_files", text="hidden") == (False, "No file matches.")
    assert sorted(tmp_path.rglob("*")) == before

    assert not (await use(server, "delete_file", path="link"))[0]  # The link, not its file.
    assert [file.read_text() for file in kept] == ["hidden"] * 4
