from tests.receipts.calls import answer, save, send
from tests.standins.openai import Reply
from tests.turns.test_chat import SUM, texts

SAVED = ("save_file", "report.txt")


async def test_a_repeated_write_is_not_run_and_the_model_is_told(iriis, model, mail):
    model.script(Reply(calls=[save(), save(), save()]), "I saved the report.")
    turn = await iriis.chat("Save the report.")

    assert mail.effects == [SAVED] and turn.text == "I saved the report."
    assert "already succeeded" in texts(model.requests[-1], "tool")[-1]


async def test_if_the_model_insists_the_owner_decides_with_a_warning(iriis, model, mail):
    model.script(*[Reply(calls=[call]) for call in (save(), SUM, save(), save())], "Saved.")
    turn = iriis.chat("Save the report.")
    question = await turn.wait_for("confirm")

    assert "Warning" in question["question"] and mail.effects == [SAVED]
    await answer(iriis, question)
    await turn
    assert mail.effects == [SAVED, SAVED]


async def test_another_write_in_between_or_a_new_turn_makes_it_a_new_call(iriis, model, mail):
    model.script(Reply(calls=[save(), save("other.txt"), save()]), "Saved.")
    await iriis.chat("Save them.")
    model.script(Reply(calls=[save()]), "Saved.")
    await iriis.chat("Save it again.")
    assert mail.effects.count(SAVED) == 3


async def test_a_write_that_times_out_is_unknown_and_is_not_repeated_unasked(
    start_with_mail, model, mail
):
    iriis = await start_with_mail({"timeout": 0.5})
    mail.answering.clear()
    model.script(Reply(calls=[save()]), Reply(calls=[save()]), "I saved it.", "I saved it.")
    turn = iriis.chat("Save the report.")
    question = await turn.wait_for("confirm")
    assert "may have gone through" in question["question"]
    await answer(iriis, question, approve=False)
    await turn

    assert mail.effects == [SAVED] and turn.receipts[0] == ("mail__save_file", "unknown")
    assert "I saved" not in turn.text and "outcome of this is unknown" in turn.text
    model.script(Reply(calls=[save()]))
    assert "may have gone through" in (await iriis.chat("Save it.").wait_for("confirm"))["question"]


async def test_a_failed_write_holds_up_the_writes_behind_it(iriis, model, mail):
    model.script(Reply(calls=[save("broken.txt"), save()]), "That did not work.")
    turn = await iriis.chat("Save them.")

    assert mail.effects == [] and "The disk is full." in turn.text
    assert [status for _, status in turn.receipts] == ["failed", "declined"]


async def test_a_whole_step_that_is_asked_for_again_is_not_run(iriis, model, mail):
    both = [save(), save("other.txt")]
    model.script(Reply(calls=both), Reply(calls=both), "Saved.")
    turn = await iriis.chat("Save them.")

    assert len(mail.effects) == 2
    assert [each["reason"] for each in turn.done["receipts"]] == [None, None, "repeat", "repeat"]


async def test_after_an_unknown_write_a_reworded_one_is_asked_about(start_with_mail, model, mail):
    iriis = await start_with_mail({"timeout": 0.5, "tier": "auto"})
    mail.answering.clear()
    model.script(Reply(calls=[send(body="Hello")]), Reply(calls=[send(body="Hello again")]))
    question = await iriis.chat("Greet Dana.").wait_for("confirm")
    assert "may have gone through" in question["question"] and len(mail.effects) == 1
