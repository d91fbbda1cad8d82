from datetime import timedelta

import pytest

from iriis.store import deliveries, pruning
from tests.harness import eventually
from tests.receipts.calls import send
from tests.standins.mail import mail_server
from tests.standins.openai import Reply
from tests.turns.test_chat import SUM

MONTH = timedelta(days=30)


async def age(db, days=31):
    for table, column in (
        *((each, "created") for each in ("turns", "messages", "deliveries")),
        *((each, "at") for each in ("errors", "model_calls")),
    ):
        await db.execute(f"UPDATE {table} SET {column} = {column} - $1::interval", timedelta(days))


async def count(db, table):
    return await db.fetchval(f"SELECT count(*) FROM {table}")


async def test_a_pruned_turn_still_gives_its_reply_and_never_runs_again(start, model):
    with mail_server() as mail:
        iriis = await start({"mail": {"url": mail.url}}, IRIIS_SWEEP_SECONDS="0.3")
        db = iriis.backend.db
        model.script(Reply(calls=[SUM]), "It is a quince. It is ripe. It is yellow.")
        old = await iriis.chat("What is it?", id="old")
        model.script(Reply(calls=[send()]), "Sent. That is all.")
        asking = iriis.chat("Mail Dana.", conversation="asked")
        await asking.wait_for("confirm")
        yes = await iriis.chat("yes", conversation="asked")
        model.script(Reply(calls=[send()]))
        waiting = iriis.chat("Mail Dana.", conversation="open")
        await waiting.wait_for("confirm")
        ledger = await count(db, "ledger")
        await age(db)
        model.script("One. Two.")
        new = await iriis.chat("Count.")
        await eventually(lambda: db.fetchval("SELECT count(*) = 3 FROM turns WHERE pruned"))

    asked = len(model.requests)
    for again in (await iriis.follow(old.turn), await iriis.chat("What is it?", id="old")):
        assert [each.name for each in again.events] == ["session", "sentence", "done"]
        assert (again.text, again.events[-1]) == (old.text, old.events[-1])
    assert (await iriis.follow(old.turn, after=old.events[-2].id)).done == old.done
    typed = await db.fetchval("SELECT id FROM turns WHERE answers IS NOT NULL")
    assert (await iriis.follow(typed)).text == yes.text == "Sent. That is all."
    assert (await iriis.follow(new.turn)).events == new.events
    resumed = iriis.follow(waiting.turn)
    assert await resumed.wait_for("confirm")
    await resumed.leave()
    await waiting.leave()
    assert (len(model.requests), await count(db, "ledger")) == (asked, ledger)

    await iriis.http.post(f"/api/turns/{old.turn}/interrupt", json={"heard": 1})
    assert ("assistant", old.text) in await iriis.messages()
    [reply] = [e for e in await iriis.items("/api/conversations/main/messages") if e["receipts"]]
    await iriis.http.delete(f"/api/messages/{reply['id']}")
    assert "quince" not in str((await iriis.follow(old.turn)).events)
    assert (await iriis.http.post(f"/api/turns/{old.turn}/retry")).is_success


async def test_logs_go_in_batches_and_what_is_still_open_stays(db, monkeypatch):
    monkeypatch.setattr(pruning, "_BATCH", 2)
    monkeypatch.setattr(pruning, "_BATCHES", 2)
    ids = [await deliveries.add(db, "reminder", "Iriis", text="Up") for _ in range(7)]
    for id in ids[1:]:
        await deliveries.plan(db, id, [("ntfy", "topic")])
    await db.execute("UPDATE sends SET status = 'sent' WHERE delivery <> $1", ids[1])
    await db.execute(
        """
        INSERT INTO errors (id, at, source, message, trace) VALUES ('e', now(), '', '', '');
        INSERT INTO model_calls (at, model, purpose, input_tokens, output_tokens, estimated)
        SELECT now() - days * interval '1 day', 'm', 'chat', 1, 1, false
        FROM unnest('{0, 330, 400}'::int[]) days
        """
    )
    await pruning.prune(db, MONTH)
    assert [await count(db, e) for e in ("deliveries", "errors", "model_calls")] == [7, 1, 2]

    await age(db)
    await pruning.prune(db, MONTH)
    assert [await count(db, e) for e in ("deliveries", "errors", "model_calls")] == [3, 0, 2]
    await pruning.prune(db, MONTH)
    assert {row["id"] for row in await db.fetch("SELECT id FROM deliveries")} == set(ids[:2])
    assert await count(db, "sends") == 1


@pytest.mark.slow
async def test_a_watch_keeps_its_news_and_its_latest_rounds(iriis, model, monkeypatch):
    monkeypatch.setattr(pruning, "_ROUNDS_KEPT", 1)
    db, watch = iriis.backend.db, {"repeat": "every day at 9am", "watch": True}
    task = (await iriis.post("/api/tasks", title="Tide", goal="Watch the tide.", **watch))["id"]

    async def run(status):
        ended = await count(db, "rounds")
        model.script(f"The tide is at {ended} feet.\nSTATUS: {status}")
        await db.execute("UPDATE tasks SET at = now(), due = now()")
        await iriis.backend.workflows.wake("task", task)
        await eventually(lambda: db.fetchval("SELECT count(ended) > $1 FROM rounds", ended))

    async def log():
        return [(e["number"], e["outcome"]) for e in await iriis.items(f"/api/tasks/{task}/rounds")]

    for status in ("changed", "unchanged", "unchanged"):
        await run(status)
    await age(db)
    await pruning.prune(db, MONTH)
    assert await log() == [(3, "unchanged"), (1, "reported")]
    await run("changed")
    await pruning.prune(db, MONTH)
    assert await log() == [(4, "reported"), (1, "reported")]
