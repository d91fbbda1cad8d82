from tests.conversations.support import delete, listed, retry
from tests.harness import eventually
from tests.receipts.calls import answer, save, send
from tests.standins.openai import Reply
from tests.turns.test_chat import SUM, texts

SAVED = ("save_file", "report.txt")


async def refusal(iriis, turn, **body):
    response = await iriis.http.post(f"/api/turns/{turn}/retry", json=body)
    return response.status_code, response.json()["detail"]


async def test_a_retry_is_a_new_turn_that_hides_the_old_from_the_model(iriis, model):
    model.script(Reply(calls=[SUM]), "Poor.", "Fine.", "Better. Much better.")
    first = await iriis.chat("Tell a quokka joke.", id="a/1")
    await iriis.chat("Other.")
    again = await retry(iriis, "a/1", id="a/2")

    assert again.turn != first.turn and again.text == "Better. Much better."
    assert texts(model.requests[-1], "user") == ["Other.", "Tell a quokka joke."]
    assert texts(model.requests[-1], "assistant") == ["Fine."]
    assert [each["retried"] for each in await listed(iriis)] == [*[False] * 4, True, False]
    assert (await retry(iriis, "a/1", id="a/2")).events == again.events
    resumed = await retry(iriis, "a/1", {"Last-Event-ID": "2"}, id="a/2")
    assert resumed.events == again.events[2:] and len(model.requests) == 4

    workflows = iriis.backend.workflows
    handle = workflows.client.get_workflow_handle(workflows.id_of("turn", again.turn))
    history = await handle.fetch_history()
    assert not any(b"quokka" in event.SerializeToString() for event in history.events)


async def test_what_cannot_be_retried_says_why(iriis, model):
    model.script(Reply(calls=[send()]), "Very well.")
    turn = iriis.chat("Mail Dana.")
    await turn.wait_for("confirm")
    assert await refusal(iriis, turn.turn) == (
        409,
        "That turn, or a retry of it, is still open. Wait, or stop it.",
    )
    await iriis.chat("no", id="typed")
    assert "only answered a question" in (await refusal(iriis, "typed"))[1]
    for taken in (turn.turn, "typed"):
        assert "used for another turn" in (await refusal(iriis, turn.turn, id=taken))[1]
    assert (await refusal(iriis, "never-sent"))[0] == 404

    model.script(held := Reply("Hello.", pause_after=0))
    again = retry(iriis, turn.turn)
    await eventually(held.paused)
    assert texts(model.requests[-1], "user") == ["Mail Dana."]
    assert (await refusal(iriis, turn.turn))[0] == 409
    held.resume.set()
    await again
    await delete(iriis, (await listed(iriis))[0]["id"])
    assert "was deleted" in (await refusal(iriis, turn.turn))[1]


async def test_a_write_of_any_earlier_try_is_not_repeated_and_backs_the_claim(iriis, model, mail):
    model.script(Reply(calls=[save(), save("other.txt")]), "Poor.", "I saved the report.")
    first = await iriis.chat("Save the report.")
    second = await retry(iriis, first.turn)
    assert second.text == "I saved the report." and "Poor." in texts(
        model.requests[-1], "assistant"
    )

    model.script(Reply(calls=[save()]), "I saved the report.")
    third = await retry(iriis, second.turn)
    assert "already succeeded" in texts(model.requests[-1], "tool")[-1]
    assert third.text == "I saved the report." and mail.effects.count(SAVED) == 1

    model.script(Reply(calls=[save()]), Reply(calls=[save()]), "Saved.")
    fourth = retry(iriis, first.turn)
    question = await fourth.wait_for("confirm")
    assert "a second time" in question["question"] and mail.effects.count(SAVED) == 1
    await answer(iriis, question)
    await fourth
    assert mail.effects.count(SAVED) == 2


async def test_an_unknown_write_is_asked_about_and_backs_nothing(iriis, model, mail):
    mail.answering.clear()
    hasty = Reply(calls=[("hasty__save_file", {"path": "report.txt"})])
    model.script(hasty, "Hm.", hasty, "I saved it.", "I saved it.")
    again = retry(iriis, (await iriis.chat("Save the report.")).turn)
    question = await again.wait_for("confirm")

    assert "may have gone through" in question["question"]
    await answer(iriis, question, approve=False)
    assert "I saved" not in (await again).text and mail.effects == [SAVED]


async def test_a_reworded_or_erased_write_is_asked_about_and_a_failed_one_is_not(iriis, model):
    def mail_dana(body):
        return Reply(calls=[("hasty__send_email", {"to": "dana@example.com", "body": body})])

    async def warning(turn):
        question = await turn.wait_for("confirm")
        await iriis.post(f"/api/turns/{turn.turn}/interrupt")
        await turn
        return question["question"]

    model.script(mail_dana("Hello"), "Sent.", mail_dana("Hi"), mail_dana("Hello"))
    first = await iriis.chat("Greet Dana.")
    assert "much like this one" in await warning(retry(iriis, first.turn))
    await delete(iriis, (await listed(iriis))[1]["id"])
    assert "details were deleted" in await warning(retry(iriis, first.turn))

    model.script(*[Reply(calls=[save("broken.txt")]), "No luck."] * 2)
    again = await retry(iriis, (await iriis.chat("Save it.")).turn)
    assert again.receipts == [("mail__save_file", "failed")]


async def test_a_read_beside_a_repeated_write_still_runs(iriis, model):
    model.script(Reply(calls=[save()]), Reply(calls=[SUM, save()]), "Saved.")
    turn = await iriis.chat("Save the report.")
    assert [status for _, status in turn.receipts] == ["succeeded", "succeeded", "declined"]
