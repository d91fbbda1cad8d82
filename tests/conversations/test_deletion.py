import json

from tests.conversations.support import bring_in, delete, listed, past, state, tables_with
from tests.harness import eventually
from tests.receipts.calls import answer, save, send
from tests.standins.openai import Reply
from tests.turns.test_chat import texts
from tests.turns.test_long_conversations import summarised, summarises

WORD = "quokka"
SECRET = f"My pet is a {WORD}."
REMEMBER = ("remember", {"text": SECRET})


async def is_gone(iriis, model):
    await iriis.chat("What now?")
    assert WORD not in json.dumps(model.requests[-1])
    return await tables_with(iriis, WORD) == set()


async def busy_turn(iriis, model, reply, **fields):
    """A turn that puts the word in every place that a turn can."""
    picture = ("camera__get_picture", {"caption": WORD})
    calls = [REMEMBER, picture, send(body=SECRET), save(f"broken-{WORD}")]
    model.script(Reply(calls=calls), reply)
    turn = iriis.chat(SECRET, **fields)
    await answer(iriis, await turn.wait_for("confirm"))
    await turn
    places = {"messages", "events", "steps", "action_details", "confirmations", "files", "mind"}
    places |= {"passages", "item_terms"}
    assert await tables_with(iriis, WORD) == places
    return turn


async def test_the_owners_message_goes_from_every_table_and_the_receipts_stay(iriis, model):
    turn = await busy_turn(iriis, model, "That is all.", id="from-the-outbox")
    model.script(Reply(calls=[("recall", {"query": "pet"}), ("list_actions", {})]), "Fine.")
    await iriis.chat("What do you know?")
    assert all(WORD in each for each in texts(model.requests[-1], "tool")[-2:])
    asked, reply, *rest = await listed(iriis)
    await delete(iriis, asked["id"])

    kept, *others = await listed(iriis)
    assert others == rest and kept["receipts"] == reply["receipts"]
    assert kept["text"] == "That is all.\n\nThis failed: `mail__save_file`."
    replayed = await iriis.follow(turn.turn)
    assert replayed.text == replayed.done["text"] == kept["text"]
    assert replayed.receipts == turn.receipts
    action = await iriis.get(f"/api/actions/{kept['receipts'][0]['id']}")
    assert (action["erased"], action["status"], action["arguments"]) == (True, "succeeded", {})

    resent = await iriis.http.post("/api/chat", json={"text": SECRET, "id": "from-the-outbox"})
    assert resent.status_code == 409 and "was deleted" in resent.text
    assert await is_gone(iriis, model) and len(texts(model.requests[-1], "tool")) == 2
    assert (await iriis.http.delete(f"/api/messages/{asked['id']}")).status_code == 404


async def test_a_reply_goes_with_its_files_and_cannot_come_back(iriis, model):
    model.script(Reply(calls=[("camera__get_picture", {"caption": WORD})]), f"A {WORD}. Look.")
    turn = await iriis.chat("Show me an animal.")
    _, reply = await listed(iriis)
    await delete(iriis, reply["id"])
    await iriis.post(f"/api/turns/{turn.turn}/interrupt", heard=1)

    assert await iriis.messages() == [("user", "Show me an animal.")]
    assert (await iriis.http.get(reply["files"][0]["url"])).status_code == 404
    assert (await iriis.follow(turn.turn, after=2)).done["text"] == ""
    assert await is_gone(iriis, model)


async def test_a_turn_in_mid_answer_is_stopped_and_the_next_runs(iriis, model):
    model.script(held := Reply("I see. And there is more.", pause_after=12))
    turn = iriis.chat(SECRET)
    await turn.wait_for("sentence")
    following = iriis.chat("Next.")
    await following.wait_for("session")
    await delete(iriis, (await listed(iriis))[0]["id"])

    assert (await turn).done["interrupted"] and (await following).text == "Okay."
    await eventually(held.left)
    assert WORD not in json.dumps(model.requests[-1]) and await is_gone(iriis, model)


async def test_a_write_under_way_is_unknown_and_does_not_hold_up_the_next_turn(iriis, model, mail):
    mail.answering.clear()
    model.script(Reply(calls=[save(WORD), REMEMBER]))
    turn = iriis.chat(SECRET)
    await eventually(lambda: mail.effects)
    following = iriis.chat("Next.")
    await following.wait_for("session")
    await delete(iriis, (await listed(iriis))[0]["id"])

    assert (await turn).receipts == [("mail__save_file", "unknown"), ("remember", "declined")]
    assert "is unknown: `mail__save_file`." in turn.text and (await following).text == "Okay."
    mail.answering.set()

    async def late_result():
        action = await iriis.get(f"/api/actions/{turn.done['receipts'][0]['id']}")
        return action["status"] == "succeeded" and action["result"] == ""

    await eventually(late_result)
    assert await is_gone(iriis, model)


async def test_an_open_question_goes_with_its_message(iriis, model, mail):
    model.script(Reply(calls=[send(body=SECRET)]))
    turn = iriis.chat(SECRET)
    question = await turn.wait_for("confirm")
    await delete(iriis, (await listed(iriis))[0]["id"])

    assert (await turn).receipts == [("mail__send_email", "declined")]
    assert await answer(iriis, question) == 404 and (await state(iriis))["confirmations"] == []
    assert await is_gone(iriis, model) and mail.effects == []


async def test_a_conversation_goes_whole_whatever_is_under_way(iriis, model, mail):
    await iriis.chat("Keep me.")
    first = await busy_turn(iriis, model, f"{WORD}!", conversation="a/b")
    mail.answering.clear()
    model.script(Reply(calls=[save(WORD)]))
    second = iriis.chat(SECRET, conversation="a/b")
    await eventually(lambda: ("save_file", WORD) in mail.effects)
    assert (await iriis.http.delete("/api/conversations/a/b")).status_code == 204

    for stream in (await second, await iriis.follow(first.turn)):
        assert stream.events[-1].name == "error" and "deleted" in stream.events[-1].data["detail"]
    [action, *_] = await iriis.items("/api/actions")
    assert (action["status"], action["erased"], action["conversation"]) == ("unknown", True, None)
    resent = {"text": SECRET, "id": second.turn, "conversation": "a/b"}
    assert (await iriis.http.post("/api/chat", json=resent)).status_code == 409
    assert (await iriis.http.post(f"/api/turns/{first.turn}/retry")).status_code == 409
    assert [each["name"] for each in await iriis.items("/api/conversations")] == ["main"]
    assert await is_gone(iriis, model)


def faithful(request):
    """A summary keeps the word for as long as it is given it."""
    if not summarises(request):
        return "Okay."
    given = texts(request, "user")[0]
    return f"Notes up to {given.count('Owner:')} more." + (SECRET if WORD in given else "")


async def long_history(iriis, secret_at):
    padding = f"{'z' * 115} " * 15  # Each word is one token, so that indexing it costs little.
    said = [SECRET if n == secret_at else f"Message {n}. {padding}" for n in range(50)]
    return await bring_in(iriis, *[past(text, minute) for minute, text in enumerate(said)])


def folds(model):
    return [texts(each, "user")[0] for each in model.requests if summarises(each)]


async def test_a_summary_is_rebuilt_from_the_checkpoint_before_the_message(iriis, model):
    model.respond = faithful
    ids = await long_history(iriis, secret_at=28)
    await iriis.chat("hi")
    await summarised(iriis)
    assert {"conversations", "summary_checkpoints"} < await tables_with(iriis, WORD)
    reach = "SELECT summary_message FROM conversations"
    before = await iriis.backend.db.fetchval(reach)
    await bring_in(iriis, past("Older than the summary.", -5))
    model.requests.clear()
    await delete(iriis, ids[28])
    await summarised(iriis)

    rebuilt = " ".join(folds(model))
    assert "Message 27." in rebuilt and "Message 29." in rebuilt and "Message 0." not in rebuilt
    assert "Notes up to" in folds(model)[0] and await iriis.backend.db.fetchval(reach) == before
    assert await is_gone(iriis, model) and "Notes up to" in texts(model.requests[-1], "system")[0]
    await delete(iriis, before)
    await summarised(iriis)
    assert await iriis.backend.db.fetchval(reach) == before - 1


async def test_a_summary_that_is_being_written_cannot_bring_a_message_back(iriis, model):
    model.respond = faithful
    ids = await long_history(iriis, secret_at=1)
    model.script("Hello.", held := Reply(SECRET, pause_after=0))
    await iriis.chat("hi")
    await eventually(held.paused)
    await delete(iriis, ids[1])
    held.resume.set()
    await summarised(iriis)

    assert WORD in folds(model)[0] and "Message 0." in folds(model)[1]
    assert WORD not in " ".join(folds(model)[1:]) and await is_gone(iriis, model)
