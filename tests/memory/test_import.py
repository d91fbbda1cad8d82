import asyncio
import json
import os
import zipfile
from datetime import UTC, datetime
from io import BytesIO

import pytest

from iriis.api import limits
from iriis.memory.importing import files, reading
from iriis.memory.importing.chatgpt import read_conversation
from iriis.memory.importing.notes import read_note
from tests.conversations.support import tables_with
from tests.memory.owner import START, chat, run, said, upload, zipped
from tests.memory.support import add, known

WEEK = "# Monday\n- gym at 6\n\n# Friday\n- gym at 7\n"
HELLO = [said("user", "Hello", at=START + 1), said("assistant", "Hi", at=START + 2)]


@pytest.fixture
async def iriis(start):
    return await start()


async def imported(iriis, files):
    return (await upload(iriis, files)).raise_for_status().json()


def left_out(report):
    return {(each["unit"], each["count"]) for each in report["left_out"]}


async def test_only_what_was_visibly_said_on_the_current_branch_is_imported(iriis):
    image = {"content_type": "image_asset_pointer", "asset_pointer": "file-service://x"}
    voice = {"content_type": "audio_transcription", "text": "And by train?"}
    cited = (
        'See \ue200entity\ue202["city","Lisbon",0]\ue201 first. \ue200cite\ue202turn0search3\ue201'
        " Then Porto【4†source】."
    )
    trip = chat(
        "a",
        "Trip",
        said("system", "You are ChatGPT"),
        said("user", "My profile", metadata={"is_visually_hidden_from_conversation": True}),
        said("user", image, "Where is this?", at=START + 10, content_type="multimodal_text"),
        said("assistant", "Hmm", content_type="thoughts"),
        said("assistant", "Let me think", channel="analysis"),
        said("assistant", "search('x')", recipient="web"),
        said("tool", "Results"),
        said("assistant", cited, recipient="all", channel="final"),
        said("user", image, content_type="multimodal_text"),
        said("user", voice, at=START + 5, content_type="multimodal_text"),
        said("assistant", "Yes \ud83d", at=START + 60),
    )
    trip["mapping"]["other"] = {"message": said("assistant", "No", at=START + 99), "parent": "n10"}
    circle = chat("b", "Circle", *HELLO)
    circle["mapping"]["n0"]["parent"] = "n2"
    report = await imported(iriis, {"x.txt": json.dumps([trip, circle, None]).encode()})

    assert await iriis.messages("chatgpt-a") == [
        ("user", "Where is this?"),
        ("assistant", "See Lisbon first. Then Porto."),
        ("user", "And by train?"),
        ("assistant", "Yes \ufffd"),
    ]
    messages = await iriis.items("/api/conversations/chatgpt-a/messages")
    times = [datetime.fromisoformat(each["created"]).timestamp() - START for each in messages]
    assert times == [60, 10, 10, 10]
    assert [each["title"] for each in await iriis.items("/api/conversations")] == ["Trip"]
    assert left_out(report) == {("message", 1), ("conversation", 2)}


async def test_a_later_export_adds_only_what_is_new_and_brings_back_nothing_deleted(iriis):
    first = {"conversations.json": json.dumps([chat("a", "One", *HELLO)]).encode()}
    reports = await asyncio.gather(imported(iriis, first), imported(iriis, first))
    assert sorted(each["messages"]["added"] for each in reports) == [0, 2]
    reply = (await iriis.items("/api/conversations/chatgpt-a/messages"))[0]
    await iriis.http.delete(f"/api/messages/{reply['id']}")

    later = {
        "conversations-000.json": json.dumps([chat("a", "One", *HELLO, said("user", "More"))]),
        "conversations-001.json": json.dumps([chat("b", "Two", *HELLO)]),
        "user.json": '{"email": "me@example.com"}',
        "file-1.txt": "An attachment",
        "photo.png": os.urandom(3_000_000),
    }
    report = await imported(iriis, {"export.zip": zipped(later)})
    assert report["conversations"] == {"added": 1, "already_there": 1}
    assert report["messages"] == {"added": 3, "already_there": 2}
    assert left_out(report) == {("file", 3)} and await known(iriis) == []
    assert await iriis.messages("chatgpt-a") == [("user", "Hello"), ("user", "More")]


def test_json_is_read_across_the_ends_of_its_chunks(monkeypatch):
    monkeypatch.setattr(files, "_CHUNK", 7)
    values = [chat(str(number), "Café ] {", *HELLO) for number in range(5)]
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        data = json.dumps(values, indent=1, ensure_ascii=False).encode(encoding)
        assert list(files.uploaded("x", BytesIO(data)).json_values()) == values


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        (WEEK, ["Monday: gym at 6", "Friday: gym at 7"]),
        ("---\ntitle: 'Dana'\ntags: [a]\n---\nLikes **tea**.", ["Dana: Likes tea."]),
        ("---\nLikes tea.\n\n---\nHas a cat.", ["Likes tea.", "Has a cat."]),
        (
            "# People\n## Dana\n- Kids\n\t- Mia\n- Vegan\n## Sam\n1. Tall",
            ["People › Dana › Kids: Mia", "People › Dana: Vegan", "People › Sam: Tall"],
        ),
        ("Allergies:\n• nuts\n• fish", ["Allergies: nuts", "Allergies: fish"]),
        ("| Name | Born |\n|-|-|\n| Mia | 3 May |\n| | |", ["Name: Mia; Born: 3 May"]),
        ("- [ ] Call [[Sam Roe|Sam]]\n- [x] Pay ~~ten~~", ["To do: Call Sam", "Done: Pay"]),
        ("My sister lives\nin Oslo.\n\n    Indented", ["My sister lives in Oslo.", "Indented"]),
        ("<!-- no -->[Blog](https://a.example)\n```\nls\n```", ["Blog (https://a.example)"]),
        ("Likes tea\nMy PIN is 4821\nHas a cat", ["Likes tea; Has a cat"]),
        ("- Bank password\n  - hunter2\n\n# Passwords\n- mail: swordfish", []),
        ("- The router password is hunter2\n  - Bought in May", ["Bought in May"]),
    ],
)
def test_a_note_becomes_statements_that_stand_alone(text, statements):
    assert read_note("notes.md", text).statements == statements


def test_embedded_data_is_left_out():
    note = read_note("a.md", f"Has a cat\n\n![](data:image/svg+xml,{'A' * 900_000})")
    assert (note.statements, note.code) == (["Has a cat"], 1)


def test_a_note_named_after_its_subject_keeps_it():
    assert read_note("people/Dana (1).md", "- Vegan").statements == ["Dana: Vegan"]


def test_a_long_paragraph_is_split_at_sentences():
    text = " ".join(f"Sentence {number} is about Dr. Roe." for number in range(200))
    pieces = read_note("a.md", f"# Log\n{text}").statements
    assert all(len(e) < 520 and e.startswith("Log: Sentence") for e in pieces)
    assert " ".join(each.removeprefix("Log: ") for each in pieces) == text


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((e, "- Zoë likes café\n- It’s £5") for e in ("utf-8-sig", "utf-16", "cp1252")),
        ("utf-16-le", "- Zoë likes café"),
        ("cp1251", "- Моя сестра живёт в Москве и работает врачом в городской больнице"),
        ("shift_jis", "- 私の姉は東京に住んでいて、病院で医者として働いています。"),
    ],
)
def test_any_ordinary_encoding_is_read(encoding, text, ending):
    data = text.replace("\n", ending).encode(encoding)
    assert files.uploaded("a", BytesIO(data)).text() == text


async def test_lines_of_one_import_never_correct_each_other_and_come_only_once(iriis):
    await add(iriis, "Lives in Bonn")
    notes = {
        "a.md": b"- gym at 6\n- gym at 7\n- Lives in Oslo\n- My password is hunter2",
        "b.md": b"gym at 8",
    }
    response = await upload(iriis, notes)
    report = response.json()
    assert await known(iriis) == ["gym at 6", "gym at 7", "Lives in Oslo", "gym at 8"]
    assert (report["corrected"], left_out(report)) == (1, {("line", 1)})
    assert "hunter2" not in response.text and await tables_with(iriis, "hunter2") == set()

    oslo = (await iriis.items("/api/memory"))[1]
    source = (await iriis.get(f"/api/memory/{oslo['id']}"))["sources"][0]
    assert (source["origin"], source["label"]) == ("import", "a.md")
    await iriis.http.patch(f"/api/memory/{oslo['id']}", json={"text": "Lives in Bergen"})
    before = await iriis.items("/api/memory")
    assert (await imported(iriis, notes))["items"] == {"added": 0, "already_there": 4}
    assert await iriis.items("/api/memory") == before

    await imported(iriis, notes | {"c.md": b"gym at 9"})
    assert len(await known(iriis)) == 5


async def test_a_bad_file_names_its_cause_and_leaves_nothing(iriis, monkeypatch):
    monkeypatch.setattr(files, "LARGEST_UNPACKED", 100_000)
    monkeypatch.setattr(reading, "MOST_STATEMENTS", 3)
    monkeypatch.setitem(limits.LARGEST_UPLOADS, "/api/import", 3_000_000)
    cut = json.dumps([chat("a", "One", *HELLO), chat("b", "Two", *HELLO)]).encode()[:-40]
    for content, cause in [
        (cut, "cut short"),
        (b"// saved in May\n" + cut, "JSON is damaged"),
        (zipped({"conversations.json": cut, "attached.txt": "Hello"}), "cut short"),
        (zipped({"a.md": WEEK})[:-30], "zip is damaged"),
        (zipped({"a.md": "a" * 200_000}), "The zip holds over"),
        (zipped({"a.md": WEEK}, zipfile.ZIP_BZIP2), "unusual"),
        (zipped({"a.png": "x"}), "no .md or .txt notes"),
        (b'{"name": "x"}', "no ChatGPT conversations"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not plain text"),
        (b"<!DOCTYPE html><p>Hi", "not plain text"),
        (b" \n", "empty"),
        (b"word " * 300_000, "may be 1 MB"),
        (b"- a\n- b\n- c\n- d", "Nothing was kept"),
    ]:
        response = await upload(iriis, {"bad.md": content})
        assert response.status_code == 422 and cause in response.json()["detail"], response.text
    assert "multipart" in (await iriis.http.post("/api/import", json={})).json()["detail"]
    assert (await upload(iriis, {"a": b"a" * 3_000_001})).status_code == 413
    assert (await iriis.http.post("/api/memory", content=b" " * 2_000_001)).status_code == 413
    assert await known(iriis) == await iriis.items("/api/conversations") == []


async def test_the_command_takes_files_and_folders(iriis, model, tmp_path):
    (tmp_path / "vault/.trash").mkdir(parents=True)
    for name, text in {
        "vault/week.md": WEEK,
        "vault/.trash/old.md": "Thrown away",
        "vault/photo.jpg": "x",
        "chats.json": json.dumps([chat("a", "One", *HELLO)]),
    }.items():
        (tmp_path / name).write_text(text)
    done = await run(iriis, model, tmp_path, "import", "vault", "chats.json")
    assert done.stdout == (
        "Added: 1 conversation, 2 messages, 2 memory items.\n"
        "Left out: 1 file (photo.jpg). It is not a conversation or a note.\n"
    ), done.stderr
    missing = await run(iriis, model, tmp_path, "import", "nowhere.md")
    assert missing.returncode == 1 and "nowhere.md: No such file" in missing.stderr


def test_a_long_paragraph_without_spaces_is_no_data():
    text = "我们今天去公园散步。" * 300
    note = read_note("a.md", text)
    assert ("".join(note.statements).replace(" ", ""), note.code) == (text, 0)


def test_a_zips_folders_may_end_in_backslashes():
    [file], _ = files.unpack(BytesIO(zipped({"People\\Dana.md": "Has a cat"})))
    assert read_note(file.name, file.text()).statements == ["Dana: Has a cat"]


def test_a_damaged_name_in_a_zip_is_a_damaged_zip():
    data = zipped({"é.md": "Has a cat"}).replace("é".encode(), b"\xff\xff", 1)
    [file], _ = files.unpack(BytesIO(data))
    with pytest.raises(files.UnreadableError, match="damaged"):
        file.text()


def test_a_time_in_year_one_counts_as_missing():
    given = chat("a", "A", said("user", "Hello", at="0001-01-01T00:00:00Z"))
    [message] = read_conversation(given, datetime.now(UTC)).messages
    assert message.created.timestamp() == START
