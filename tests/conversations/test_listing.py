import pytest

from iriis.core.flatten import flatten
from tests.conversations.sites import PNG
from tests.conversations.support import bring_in, delete, listed, pages, past, state
from tests.harness import eventually
from tests.receipts.calls import answer, send
from tests.standins.openai import Reply


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        ("## Plan\n\n**Bold** and _slanted_ ~~old~~", "Plan Bold and slanted old"),
        ("my_snake_case and 2 * 3 * 4", "my_snake_case and 2 * 3 * 4"),
        ("| a | b |\n|---|---|\n| 1 | 2 |", "a b 1 2"),
        ("- one\n- two\n\n> three\nfour\n\n---\n1. five", "one two three four five"),
        ("[a link](https://example.com) ![a *cat*](cat.png)", "a link a cat"),
        ("Run `ls`:\n```sh\nls -l\n```\nun**bro**ken", "Run ls: ls -l unbroken"),
        ("<b>tag</b> &amp; \\*stars\\*", "<b>tag</b> & *stars*"),
    ],
)
def test_markdown_is_flattened(markdown, plain):
    assert flatten(markdown) == plain


async def test_the_list_has_titles_previews_and_who_is_waiting(iriis, model):
    model.script("## Plan\n\n- **Pack** the tent", Reply(calls=[send()]), "I sent it.")
    await iriis.chat("Plan a *trip*", conversation="trips/june")
    turn = iriis.chat("Mail Dana " + "soon " * 40)
    question = await turn.wait_for("confirm")

    mail, trip = await iriis.items("/api/conversations")
    assert (trip["name"], trip["title"]) == ("trips/june", "Plan a trip")
    assert (trip["preview"], trip["waiting"]) == ("Plan Pack the tent", False)
    assert mail["waiting"] and len(mail["title"]) <= 60 and mail["updated"] > trip["updated"]
    await answer(iriis, question)
    await turn
    assert not (await iriis.items("/api/conversations"))[0]["waiting"]


async def test_a_title_is_the_owners_until_it_is_blanked(iriis):
    async def rename(title, name="a/b"):
        return await iriis.http.patch(f"/api/conversations/{name}", json={"title": title})

    first, _ = await bring_in(iriis, past("First"), past("Second", 1), conversation="a/b")
    assert (await rename(" My\nnotes ")).json() == (await iriis.items("/api/conversations"))[0]
    assert (await state(iriis, "a/b"))["title"] == "My notes"
    assert (await rename(" ")).json()["title"] == "First"
    await delete(iriis, first)
    assert (await state(iriis, "a/b"))["title"] == "Second"
    assert (await rename("x", "nowhere")).status_code == 404


async def test_conversations_of_equal_times_page_without_loss(iriis):
    for number in range(7):
        await bring_in(iriis, past("hi", number // 3), conversation=f"c{number}")
    found = await pages(iriis, "/api/conversations", 2)

    assert sorted(each["name"] for each in found) == [f"c{number}" for number in range(7)]
    assert [int(each["name"][1]) // 3 for each in found] == [2, 1, 1, 1, 0, 0, 0]
    assert (await iriis.http.get("/api/conversations?cursor=1_2")).status_code == 422


async def test_the_state_shows_each_open_turn_and_each_change(iriis, model):
    seen = [await state(iriis)]
    assert seen[0]["title"] is None and seen[0]["turns"] == []

    async def changed():
        seen.append(await state(iriis))
        return [name for name in ("version", "erasures") if seen[-1][name] != seen[-2][name]]

    model.script(held := Reply("One. Two.", pause_after=0))
    first = iriis.chat("one")
    await eventually(held.paused)
    second = iriis.chat("two")
    await second.wait_for("session")
    assert await changed() == ["version"] and await changed() == []
    assert (seen[-1]["turn"], seen[-1]["turns"]) == (first.turn, [first.turn, second.turn])
    held.resume.set()
    await second
    assert await changed() == ["version"] and seen[-1]["turns"] == []
    await iriis.post(f"/api/turns/{first.turn}/interrupt", heard=1)
    assert await changed() == ["version"]
    [old] = await bring_in(iriis, past("old"))
    assert await changed() == ["version"]
    await delete(iriis, old)
    assert await changed() == ["version", "erasures"]
    await iriis.http.delete("/api/conversations/main")
    await bring_in(iriis, past("anew"))
    assert await changed() == ["version", "erasures"]


async def test_a_reply_lists_its_files_and_its_receipts_open_to_the_ledger(iriis, model):
    model.script(Reply(calls=[("camera__get_picture", {"caption": "cat"})]), "Here.")
    turn = await iriis.chat("Show me.", conversation="a/b")
    asked, reply = await listed(iriis, "a/b")

    [file] = reply["files"]
    assert asked["files"] == [] and file["media_type"] == "image/png"
    assert (await iriis.http.get(file["url"])).content.startswith(PNG)
    action = await iriis.get(f"/api/actions/{reply['receipts'][0]['id']}")
    assert [action] == await iriis.items("/api/actions", conversation="a/b")
    assert (action["conversation"], action["erased"]) == ("a/b", False)
    workflow = iriis.backend.workflows.id_of("turn", turn.turn)
    assert action["temporal_url"].endswith(f"/temporal/namespaces/default/workflows/{workflow}")
    assert (await iriis.http.get(f"/api/actions/{turn.turn}.9.9")).status_code == 404


async def test_imports_keep_their_order_and_page_by_time(iriis):
    await iriis.chat("today")
    minutes = [5, 1, 5, 3, 1, 5, -60_000_000]
    ids = await bring_in(iriis, *[past(f"m{n}", minute) for n, minute in enumerate(minutes)])
    found = (await pages(iriis, "/api/conversations/main/messages", 2))[::-1]

    assert [each["text"] for each in found] == [*(f"m{n}" for n in "6143025"), "today", "Okay."]
    assert [each["id"] for each in found[:7]] == [ids[int(n)] for n in "6143025"]


async def test_a_bad_import_adds_nothing(iriis):
    for fault in (
        {"role": "system"},
        {"text": " "},
        {"created": "2020-01-01T00:00:00"},
        {"created": "2999-01-01T00:00:00Z"},
        {"created": "0001-01-01T00:00:00+14:00"},
    ):
        body = {"messages": [past("fine"), past("bad") | fault]}
        refused = await iriis.http.post("/api/conversations/main/import", json=body)
        assert refused.status_code == 422 and f"1.{next(iter(fault))}" in refused.text
    path = f"/api/conversations/{'x' * 201}/import"
    assert (await iriis.http.post(path, json={"messages": [past("hi")]})).status_code == 422
    assert await bring_in(iriis) == [] and await iriis.items("/api/conversations") == []
