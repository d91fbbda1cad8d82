import json

import pytest

from iriis.store import exchanges
from tests.harness import Stream
from tests.memory.owner import run
from tests.receipts.calls import send
from tests.standins.openai import Reply


@pytest.fixture
async def iriis(start_with_mail):
    return await start_with_mail()


async def exported(iriis):
    response = (await iriis.http.get("/api/export")).raise_for_status()
    return [json.loads(line) for line in response.text.splitlines()]


async def test_each_exchange_has_its_receipts_and_says_if_it_was_corrected(iriis, model):
    assert await exported(iriis) == []
    model.script(Reply(calls=[("calculate", {"expression": "6*7"})]), "42.", "48.", "Hm.", "Oslo.")
    await iriis.chat("Six sevens?")
    await iriis.chat("No, I meant six eights")
    first_try = await iriis.chat("Capital of Norway?")
    await Stream(iriis.http, "POST", f"/api/turns/{first_try.turn}/retry", json={})
    model.script(Reply(calls=[send()]), "All right.")
    asking = iriis.chat("Email Dana")
    await asking.wait_for("confirm")
    await iriis.chat("nope")
    await asking

    lines = await exported(iriis)
    assert [(each["message"], each["reply"], each["corrected"]) for each in lines] == [
        ("Six sevens?", "42.", True),
        ("No, I meant six eights", "48.", False),
        ("Capital of Norway?", "Hm.", True),
        ("Capital of Norway?", "Oslo.", False),
        ("Email Dana", asking.done["text"], False),
    ]
    assert [(e["tool"], e["status"]) for e in lines[0]["receipts"]] == [("calculate", "succeeded")]
    assert lines[0]["conversation"] == "main" and lines[0]["time"].endswith("Z")

    oldest = (await iriis.items("/api/conversations/main/messages"))[-1]
    await iriis.http.delete(f"/api/messages/{oldest['id']}")
    first = (await exported(iriis))[0]
    assert (first["message"], first["reply"]) == (None, "42.")


async def test_the_command_writes_imported_exchanges_across_pages(
    iriis, model, tmp_path, monkeypatch
):
    monkeypatch.setattr(exchanges, "_ROWS", 2)
    for name, said in {
        "one": [("user", "A\u2028é"), ("assistant", "B"), ("assistant", "C"), ("user", "Wrong!")],
        "two": [("user", "That's wrong"), ("assistant", "D")],
    }.items():
        past = [{"role": r, "text": text, "created": "2024-01-01T10:00:00Z"} for r, text in said]
        await iriis.post(f"/api/conversations/{name}/import", messages=past)

    done = await run(iriis, model, tmp_path, "export", "all.jsonl")
    assert done.stderr == "Wrote 3 exchanges to all.jsonl.\n"
    lines = map(json.loads, (tmp_path / "all.jsonl").read_text().splitlines())
    assert [(e["conversation"], e["message"], e["reply"], e["corrected"]) for e in lines] == [
        ("one", "A\u2028é", "B\n\nC", True),
        ("one", "Wrong!", None, False),
        ("two", "That's wrong", "D", False),
    ]
    assert (tmp_path / "all.jsonl").stat().st_mode & 0o077 == 0
