from tests.harness import eventually
from tests.standins.openai import Reply
from tests.turns.test_chat import NOTE, texts

FIVE = "One is here. Two is here. Three is here. Four is here. Five is here."


async def test_interrupting_hangs_up_on_the_model_and_keeps_what_was_heard(iriis, model):
    reply = Reply(FIVE, pause_after=FIVE.index("Five") - 3)
    model.script(reply)
    turn = iriis.chat("count")
    await turn.wait_for("sentence", 3)
    await iriis.post(f"/api/turns/{turn.turn}/interrupt", heard=2)
    await turn

    heard = "One is here. Two is here. [interrupted]"
    assert turn.done["text"] == heard and turn.done["interrupted"]
    await eventually(reply.left)
    await iriis.chat("go on")
    assert texts(model.requests[-1], "assistant") == [heard]


async def test_without_a_count_everything_sent_is_kept(iriis, model):
    model.script(Reply(FIVE, pause_after=20))
    turn = iriis.chat("count")
    await turn.wait_for("sentence")
    assert (await iriis.http.post(f"/api/turns/{turn.turn}/interrupt")).status_code == 200
    assert (await turn).done["text"] == "One is here. [interrupted]"


async def test_a_finished_reply_can_still_be_cut_to_what_was_heard(iriis, model):
    model.script(FIVE)
    turn = await iriis.chat("count")
    for heard, kept in [(None, FIVE), (5, FIVE), (1, "One is here. [interrupted]")]:
        await iriis.post(f"/api/turns/{turn.turn}/interrupt", heard=heard)
        assert (await iriis.messages())[-1] == ("assistant", kept)
    await iriis.post(f"/api/turns/{turn.turn}/interrupt", heard=3)
    assert (await iriis.messages())[-1] == ("assistant", kept)


async def test_a_completed_call_stays_in_history(iriis, model):
    speaking = Reply("That is noted. And there is more.", pause_after=0)
    model.script(Reply(calls=[NOTE]), speaking)
    turn = iriis.chat("Remember it.")
    await eventually(speaking.paused)
    await iriis.post(f"/api/turns/{turn.turn}/interrupt", heard=0)

    assert (await turn).receipts == [("remember", "succeeded")]
    await iriis.chat("Did you?")
    assert "under the fern" in texts(model.requests[-1], "tool")[0]


async def test_a_queued_turn_can_be_stopped_before_it_runs(iriis, model):
    first = Reply("First.", pause_after=0)
    model.script(first)
    running = iriis.chat("one")
    await eventually(first.paused)
    queued = iriis.chat("two")
    await queued.wait_for("session")
    last = iriis.chat("three")
    await iriis.post(f"/api/turns/{queued.turn}/interrupt")

    assert (await queued).done["text"] == "[interrupted]"
    first.resume.set()
    assert [(await running).text, (await last).text] == ["First.", "Okay."]
    assert len(model.requests) == 2
