import asyncio

import pytest

from tests.harness import eventually
from tests.receipts.calls import answer, questions, save, send
from tests.standins.openai import Reply
from tests.turns.test_chat import texts

SENT = [("send_email", "dana@example.com")]


async def asked(iriis, model, *calls, then=("I've sent it.",)):
    model.script(Reply(calls=list(calls) or [send(body="Hello")]), *then)
    turn = iriis.chat("Email Dana.")
    return turn, await turn.wait_for("confirm")


async def test_a_write_waits_for_approval_and_runs_once(iriis, model, mail):
    turn, question = await asked(iriis, model)
    assert "dana@example.com" in question["question"] and mail.effects == []
    assert [each["id"] for each in await questions(iriis)] == [question["id"]]

    assert await asyncio.gather(*(answer(iriis, question) for _ in range(4))) == [200] * 4
    await turn
    assert (turn.text, turn.receipts) == ("I've sent it.", [("mail__send_email", "succeeded")])
    assert await answer(iriis, question) == 200
    assert await answer(iriis, question, approve=False) == 409
    assert mail.effects == SENT and await questions(iriis) == []
    [action] = await iriis.items("/api/actions")
    assert (action["tier"], action["confirmed"]) == ("confirm", True)


async def test_of_two_opposite_answers_one_wins(iriis, model, mail):
    turn, question = await asked(iriis, model, then=["Very well."])
    yes, no = await asyncio.gather(answer(iriis, question), answer(iriis, question, False))
    await turn
    assert sorted([yes, no]) == [200, 409]
    assert mail.effects == (SENT if yes == 200 else [])


async def test_an_answer_must_be_a_flag_for_a_real_question(iriis, model):
    _, question = await asked(iriis, model)
    assert await answer(iriis, question, "no") == 422
    assert await answer(iriis, {"id": "nothing"}) == 404
    assert await answer(iriis, {"id": "0" * 32}) == 404


async def test_a_declined_call_is_reported_by_iriis_and_not_asked_about_again(iriis, model, mail):
    turn, question = await asked(iriis, model, send(), then=[Reply(calls=[send()]), "Very well."])
    await answer(iriis, question, approve=False)
    await turn

    assert len(turn.named("confirm")) == 1 and mail.effects == []
    assert turn.text.count("This was not done") == 1 and "You declined it." in turn.text
    assert await answer(iriis, question) == 409


@pytest.mark.parametrize(("typed", "effects"), [("Yes, please!", SENT), ("no", [])])
async def test_a_typed_answer_carries_on_the_waiting_turn(iriis, model, mail, typed, effects):
    turn, _ = await asked(iriis, model, then=["Very well."])
    reply = await iriis.chat(typed, id="the answer")
    await turn

    assert reply.turn == turn.turn and reply.done == turn.done and reply.text == turn.text
    assert reply.named("confirm") == [] and mail.effects == effects
    assert await iriis.messages() == [
        ("user", "Email Dana."),
        ("user", typed),
        ("assistant", turn.text),
    ]


async def test_a_resent_yes_does_not_approve_the_next_question(iriis, model, mail):
    turn, _ = await asked(iriis, model, send(), send("bob@example.com"))
    await iriis.chat("yes", id="once").wait_for("confirm")
    await iriis.chat("yes", id="once").wait_for("confirm")

    [second] = await questions(iriis)
    assert "bob@" in second["question"] and mail.effects == SENT
    await answer(iriis, second, approve=False)
    await turn


async def test_another_message_is_answered_and_the_question_stays_open(iriis, model, mail):
    turn, question = await asked(iriis, model, then=["It is Paris.", "Fine.", "I've sent it."])

    assert (await iriis.chat("What is the capital of France?")).text == "It is Paris."
    assert "has not answered" in texts(model.requests[-1], "tool")[0]
    assert (await iriis.chat("ok")).text == "Fine."
    assert [each["id"] for each in await questions(iriis)] == [question["id"]]
    await iriis.chat("yes")
    assert mail.effects == SENT
    assert (await iriis.messages())[-1] == ("assistant", (await turn).text)


async def test_a_yes_to_a_later_question_of_the_models_approves_nothing(iriis, model, mail):
    await asked(iriis, model, then=["Paris. Want its history?", "It is old.", "Very well."])
    await iriis.chat("What is the capital of France?")

    assert (await iriis.chat("yes")).text == "It is old."
    assert mail.effects == [] and len(await questions(iriis)) == 1


@pytest.mark.parametrize("change", ["Actually, send it to Bob instead.", "Bob is the one."])
async def test_a_changed_request_withdraws_the_question(iriis, model, mail, change):
    first, old = await asked(iriis, model, then=[Reply(calls=[send("bob@example.com")]), "Sent."])
    second = iriis.chat(change)
    new = await second.wait_for("confirm")

    assert "Your later message replaced it" in (await first).text
    assert await answer(iriis, old) == 409
    await answer(iriis, new)
    assert (await second).text == "Sent." and mail.effects == [("send_email", "bob@example.com")]


@pytest.mark.parametrize("further", ["Bob too.", "Email Bob that the rent is paid."])
async def test_a_further_request_leaves_both_questions_open(iriis, model, further):
    await asked(iriis, model, then=[Reply(calls=[send("bob@example.com")])])
    await iriis.chat(further).wait_for("confirm")
    assert len(await questions(iriis)) == 2


async def test_an_approved_turn_waits_for_the_one_that_is_running(iriis, model, mail):
    aside = Reply("It is Paris.", pause_after=0)
    turn, question = await asked(iriis, model, then=[aside, "I've sent it."])
    other = iriis.chat("What is the capital of France?")
    await eventually(aside.paused)
    await answer(iriis, question)
    await asyncio.sleep(0.3)  # Time for it to jump the line, if it can.

    assert mail.effects == []
    aside.resume.set()
    assert [(await other).text, (await turn).text] == ["It is Paris.", "I've sent it."]


async def test_an_unanswered_question_expires_and_stops_what_depends_on_it(
    start_with_mail, model, mail
):
    iriis = await start_with_mail(IRIIS_CONFIRM_SECONDS="1")
    turn, question = await asked(iriis, model, send(), save())
    await turn

    assert mail.effects == [] and len(model.requests) == 1
    assert [status for _, status in turn.receipts] == ["declined", "declined"]
    assert "unanswered" in turn.text and "not done: `mail__save_file" in turn.text
    assert await answer(iriis, question) == 409


async def test_interrupting_a_waiting_turn_closes_its_question(iriis, model, mail):
    turn, question = await asked(iriis, model)
    await iriis.post(f"/api/turns/{turn.turn}/interrupt")

    assert await answer(iriis, question) == 409
    assert (await turn).receipts == [("mail__send_email", "declined")] and mail.effects == []


async def test_a_write_under_way_outlasts_an_interruption(iriis, model, mail):
    mail.answering.clear()
    model.script(Reply(calls=[save(), save("second.txt")]))
    turn = iriis.chat("Save both.")
    await eventually(lambda: mail.effects)
    await iriis.post(f"/api/turns/{turn.turn}/interrupt")
    mail.answering.set()

    assert [status for _, status in (await turn).receipts] == ["succeeded", "declined"]


async def test_a_tool_can_be_allowed_for_good_and_revoked(iriis, model, mail):
    await asked(iriis, model)
    await iriis.chat("always allow")
    model.script(Reply(calls=[send("bob@example.com")]), "Sent.")
    assert (await iriis.chat("Email Bob.")).named("confirm") == []

    [allowed] = await iriis.items("/api/allowed-tools")
    (await iriis.http.delete(f"/api/allowed-tools/{allowed['tool']}")).raise_for_status()
    await asked(iriis, model, send("eve@example.com"))
    assert len(mail.effects) == 2


async def test_a_command_is_asked_about_by_its_purpose(iriis, model, mail):
    call = ("mail__run_command", {"command": "rm -r /tmp/x", "purpose": "Clear the scratch folder"})
    turn, question = await asked(iriis, model, call, then=["Very well."])

    assert "Clear the scratch folder" in question["question"]
    assert "rm -r" not in question["question"] and question["command"] == "rm -r /tmp/x"
    offered = {tool["function"]["name"]: tool["function"] for tool in model.requests[0]["tools"]}
    assert "purpose" in offered["mail__run_command"]["parameters"]["required"]
    await answer(iriis, question)
    await turn
    assert mail.effects == [("run_command", "rm -r /tmp/x")]


async def test_a_removed_server_takes_its_standing_permission_with_it(iriis, model, tmp_path):
    model.script(Reply(calls=[send()]))
    turn = iriis.chat("Mail Dana")
    await answer(iriis, await turn.wait_for("confirm"), always=True)
    await turn
    assert len(await iriis.items("/api/allowed-tools")) == 1

    (tmp_path / "mcp_servers.yaml").unlink()

    async def revoked():
        return not await iriis.items("/api/allowed-tools")

    await eventually(revoked)
