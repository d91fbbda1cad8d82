import pytest

from tests.receipts.calls import answer, save, send
from tests.standins.openai import Reply
from tests.turns.test_chat import NOTE, SUM, texts


async def nowhere(iriis, turn, words):
    """In no event, and in no saved message."""
    return words not in str(turn.events) + str(await iriis.messages())


async def test_a_claim_with_no_call_is_held_until_the_model_makes_the_call(iriis, model, mail):
    model.script("Here is a draft:\n\n> Hello, Dana.")
    await iriis.chat("Draft an email to Dana.")
    claim = Reply("Of course. I've sent it to her. She will be glad.", chunk=1)
    model.script(claim, Reply("Of course.", calls=[send()]), "It has been sent.")
    turn = iriis.chat("go ahead")
    question = await turn.wait_for("confirm")

    assert turn.text == "Of course. "
    assert "I've sent it to her." in texts(model.requests[-1], "user")[-1]
    await answer(iriis, question)
    assert (await turn).text == "Of course. \n\nIt has been sent."
    assert await nowhere(iriis, turn, "glad") and len(mail.effects) == 1


async def test_the_model_may_retract_instead(iriis, model):
    model.script("Posted it.", "I cannot post anything from here.")
    assert (await iriis.chat("Post it.")).text == "I cannot post anything from here."


@pytest.mark.parametrize(
    "words",
    ["Posted it.", "On it, I will get back to you.", "I'll remind you at five.", "Let me check."],
)
async def test_after_one_correction_iriis_speaks_for_itself(iriis, model, words):
    model.respond = lambda request: words
    turn = await iriis.chat("Read my notes.")

    assert len(model.requests) == 2 and await nowhere(iriis, turn, words)
    assert "I have not changed anything" in turn.done["text"]


@pytest.mark.parametrize(
    ("call", "truth"),
    [
        (save("broken.txt"), "The disk is full."),
        (SUM, "I have not changed anything"),
        (NOTE, "This succeeded: `remember("),
    ],
    ids=["failed", "a read", "unrelated"],
)
async def test_only_a_matching_success_backs_a_claim(iriis, model, call, truth):
    model.script(Reply(calls=[call]))
    model.respond = lambda request: "I saved the report to your files."
    turn = await iriis.chat("Save the report.")
    assert await nowhere(iriis, turn, "I saved") and truth in turn.text


async def test_a_declined_call_backs_no_claim(iriis, model):
    model.script(Reply(calls=[send()]))
    model.respond = lambda request: "I've sent it."
    turn = iriis.chat("Email Dana.")
    await answer(iriis, await turn.wait_for("confirm"), approve=False)
    assert await nowhere(iriis, await turn, "I've sent") and "You declined it." in turn.text


async def test_a_claim_made_along_with_its_call_is_never_shown_early(iriis, model):
    model.script(Reply("Let me do that. I've saved it.", calls=[save("broken.txt")]), "It failed.")
    turn = await iriis.chat("Save the report.")
    assert turn.text.startswith("Let me do that.") and await nowhere(iriis, turn, "I've saved")


async def test_an_announced_write_is_not_shown_beside_another_call(iriis, model):
    model.script(Reply("I'm sending the email to Dana now.", calls=[SUM]), "It is 95018.")
    assert await nowhere(iriis, await iriis.chat("Email Dana the sum."), "I'm sending")


async def test_an_announced_write_is_shown_beside_its_call(iriis, model):
    model.script(Reply("I'm saving the report now.", calls=[save()]), "Saved.")
    assert (await iriis.chat("Save the report.")).text.startswith("I'm saving the report now.")


async def test_an_earlier_receipt_backs_a_reference_but_not_a_new_request(iriis, model):
    model.script(Reply(calls=[save()]), "I saved the report.", "Yes, I saved it earlier.")
    await iriis.chat("Save the report.")
    assert (await iriis.chat("Did you save it?")).text == "Yes, I saved it earlier."

    model.respond = lambda request: "I saved the notes."
    assert "I saved" not in (await iriis.chat("Now save the notes.")).text
    assert "I saved" not in (await iriis.chat("Did you save them?", conversation="other")).text
