import asyncio
from pathlib import Path

import pytest

from iriis.cli.attachments import paths_in
from iriis.cli.client import Api
from iriis.cli.dialogue import Dialogue
from iriis.cli.saving import save
from iriis.core.errors import IriisError
from iriis.core.settings import load_settings
from tests.harness import Processes, environment_for
from tests.standins.drawer import TAKE
from tests.standins.openai import Reply


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("a.pdf b.pdf", ["a.pdf", "b.pdf"]),
        ("my notes.txt", ["my notes.txt"]),
        ("'/x/a b.pdf' \"c d.pdf\"", ["/x/a b.pdf", "c d.pdf"]),
        (r"/x/a\ b\ \(1\).pdf", ["/x/a b (1).pdf"]),
        ("'~/a b.pdf'", ["/home/ada/a b.pdf"]),
        ("file:///x/%C3%A9%20b.pdf", ["/x/é b.pdf"]),
        ("Ada's.pdf", ["Ada's.pdf"]),
        ("", []),
    ],
)
def test_paths_are_read_as_people_type_and_drag_them(typed, expected, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    monkeypatch.chdir(tmp_path)
    Path("my notes.txt").touch()
    assert paths_in(typed) == [Path(each) for each in expected]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("../../up.txt", "up.txt"),
        ("C:\\x\\y.txt", "y.txt"),
        ("..", "file"),
        (".bashrc", "bashrc"),
        ("a\nb\x1b.txt", "a_b_.txt"),
        ("é" * 300 + ".pdf", "é" * 80 + "…éééé.pdf"),
        ("kept.txt", "kept (2).txt"),
        ("link.txt", "link (2).txt"),
    ],
)
def test_saving_stays_in_the_folder_and_overwrites_nothing(name, expected, tmp_path):
    (folder := tmp_path / "out").mkdir()
    (folder / "kept.txt").write_text("Mine")
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    assert save(folder, name, [b"a", b"b"]) == folder / expected
    assert (folder / expected).read_text() == "ab" and (folder / "kept.txt").read_text() == "Mine"
    assert list(tmp_path.iterdir()) == [folder]


def test_a_download_that_breaks_off_leaves_nothing(tmp_path):
    def half():
        yield b"a"
        raise IriisError("It stopped.")

    with pytest.raises(IriisError):
        save(tmp_path, "a.txt", half())
    assert not any(tmp_path.iterdir())


async def test_files_go_in_and_come_out(drawer, start, model, tmp_path, capsys):
    iriis = await start(drawer.config)
    port = {"IRIIS_PORT": iriis.url.rpartition(":")[2]}
    environment = environment_for(tmp_path, model) | port
    notes, empty, large = (tmp_path / name for name in ("my notes.txt", "empty", "large"))
    notes.write_text("Ferry at nine.")
    empty.touch()
    with large.open("wb") as file:
        file.truncate(200_000_001)
    drawer.files = [("a.csv", "text/csv", b"a,b")]
    model.script(
        Reply(calls=[TAKE]), "Here it is [file:3].", Reply(calls=[TAKE]), "Again. [file:5]"
    )

    async with Processes(environment) as processes:
        options = ["-a", str(notes), "--attach", str(notes), "--save", str(tmp_path / "out")]
        done = await processes.run("chat", *options, "Get the table.")
    saved = f"Saved {tmp_path}/out/a.csv"
    assert done.stdout == f"Here it is.\n✓ drawer__get_files succeeded\n{saved}\n", done.stderr

    dialogue = Dialogue(Api(load_settings(environment)), "main")
    dialogue.is_interactive = True
    causes = {empty: "empty", large: "200 MB", tmp_path: "not a file", "none": "No such file"}
    for path, cause in causes.items():
        with pytest.raises(IriisError, match=f"{path}: .*{cause}.*Nothing was attached"):
            await asyncio.to_thread(dialogue.respond_to, f"/attach '{notes}' {path}")
    for line in (f"/attach {notes}", "", f"/save {tmp_path}/out", f"/attach {notes}"):
        await asyncio.to_thread(dialogue.respond_to, line)
    await asyncio.to_thread(dialogue.attachments.discard)

    output = capsys.readouterr().out
    assert f"a.csv (3 bytes): {iriis.url}/api/files/" in output and "[file:" not in output
    assert [each.read_text() for each in (tmp_path / "out").iterdir()] == ["a,b"] * 2
    messages = await iriis.items("/api/conversations/main/messages")
    assert [len(each["files"]) for each in reversed(messages)] == [2, 1, 1, 1]
    assert len(await iriis.items("/api/files")) == 5
