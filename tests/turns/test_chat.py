import asyncio
import json

import pytest

from tests.harness import eventually
from tests.standins.openai import Reply

SUM = ("calculate", {"expression": "1234 * 77"})
NOTE = ("remember", {"text": "The spare key is under the fern."})


def texts(request, role):
    return [message["content"] for message in request["messages"] if message["role"] == role]


async def test_a_reply_streams_as_sentences_and_is_saved(iriis, model):
    model.script("Hello there. How are you?\n\nI am well.")
    turn = await iriis.chat("hi", conversation="kitchen")

    assert [event.name for event in turn.events] == ["session", *["sentence"] * 3, "done"]
    assert [event.id for event in turn.events] == [1, 2, 3, 4, 5]
    assert turn.events[0].data["conversation"] == "kitchen"
    assert turn.text == turn.done["text"] == "Hello there. How are you?\n\nI am well."
    assert await iriis.messages("kitchen") == [("user", "hi"), ("assistant", turn.text)]
    assert len(json.dumps(model.requests[0])) < 6000


async def test_a_sentence_arrives_while_the_model_is_still_writing(iriis, model):
    reply = Reply("This is first. This comes much later.", pause_after=25)
    model.script(reply)
    turn = iriis.chat("go")

    assert await turn.wait_for("sentence") == {"text": "This is first. "}
    assert (await iriis.get("/api/conversations/main/state"))["turn"] == turn.turn
    reply.resume.set()
    await turn
    assert (await iriis.get("/api/conversations/main/state"))["turn"] is None


async def test_a_tool_is_called_and_leaves_a_receipt(iriis, model):
    model.script(Reply("Let me see.", calls=[SUM]), "It is 95018.")
    turn = await iriis.chat("What is 1234 times 77?")

    assert turn.text == "Let me see.\n\nIt is 95018."
    assert "95018" in texts(model.requests[1], "tool")[0]
    assert [each["status"] for each in turn.named("tool")] == ["started", "succeeded"]
    assert turn.receipts == [("calculate", "succeeded")]
    reply, _ = await iriis.items("/api/conversations/main/messages")
    assert reply["receipts"] == turn.done["receipts"]
    [action] = await iriis.items("/api/actions", conversation="main")
    assert (action["tier"], action["arguments"]) == ("auto", SUM[1])
    assert await iriis.items("/api/actions", conversation="other") == []
    assert sum(day["calls"] for day in await iriis.items("/api/usage")) == 2


async def test_a_fact_is_recalled_in_another_conversation(iriis, model):
    model.script(Reply(calls=[NOTE]), "Noted.")
    await iriis.chat("Remember where the key is.")
    model.script(Reply(calls=[("remember", {"text": "Tea, no sugar."})]), "Noted.")
    await iriis.chat("Remember my tea.")
    model.script(Reply(calls=[("recall", {"query": "where are my spare keys"})]), "The fern.")
    await iriis.chat("Where is it?", conversation="other")

    [result] = texts(model.requests[-1], "tool")
    assert "under the fern" in result and "Tea" not in result


async def test_iriis_can_inspect_itself(iriis, model):
    model.script(Reply(calls=[SUM]), Reply(calls=[("get_status", {}), ("list_actions", {})]), "Ok.")
    await iriis.chat("How are you doing?")

    _, status, actions = texts(model.requests[-1], "tool")
    assert "openai:stand-in: working" in status and "Tool server web: ready" in status
    assert "succeeded: calculate" in actions


async def test_a_turn_finishes_after_the_client_leaves_and_its_stream_resumes(iriis, model):
    reply = Reply("One is here. Two is here. Three is here.", pause_after=20)
    model.script(reply)
    turn = iriis.chat("count")
    await turn.wait_for("sentence")
    await turn.leave()
    reply.resume.set()

    rest = await iriis.follow(turn.turn, after=turn.events[-1].id)
    whole = await iriis.follow(turn.turn)
    assert turn.events + rest.events == whole.events
    assert whole.text == reply.text
    assert (await iriis.follow(turn.turn, after=whole.events[-1].id)).events == []


async def test_the_same_id_joins_the_same_turn(iriis, model):
    together = await asyncio.gather(*(iriis.chat("hi", id="note/1") for _ in range(5)))
    later = await iriis.chat("hi", id="note/1")

    assert all(turn.events == later.events for turn in together)
    assert (await iriis.follow("note/1")).events == later.events
    assert len(model.requests) == 1 and len(await iriis.messages()) == 2
    clash = await iriis.http.post(
        "/api/chat", json={"text": "x", "id": "note/1", "conversation": "b"}
    )
    assert clash.status_code == 409


async def test_a_conversation_runs_its_turns_in_order_and_holds_up_no_other(iriis, model):
    first = Reply("Reply 0.", pause_after=0)
    model.script(first)
    model.respond = lambda request: f"Reply {texts(request, 'user')[-1]}."
    turns = []
    for number in range(4):
        turns.append(iriis.chat(str(number)))
        await turns[-1].wait_for("session")
    await eventually(first.paused)

    assert (await iriis.chat("aside", conversation="other")).text == "Reply aside."
    assert len(model.requests) == 2
    first.resume.set()
    await asyncio.gather(*turns)
    assert [text for _, text in await iriis.messages()] == [
        text for number in range(4) for text in (str(number), f"Reply {number}.")
    ]
    assert texts(model.requests[2], "user") == ["0", "1"]
    assert texts(model.requests[-1], "assistant") == ["Reply 0.", "Reply 1.", "Reply 2."]


WRITTEN = {
    "hermes": '<tool_call>{"name": "calculate", "arguments": {"expression": "6*7"}}</tool_call>',
    "smollm": '<tool_call>[{"name": "calculate", "arguments": {"expression": "6*7"}}]</tool_call>',
    "llama": '<|python_tag|>{"name": "calculate", "parameters": {"expression": "6*7"}}',
    "mistral": '[TOOL_CALLS]calculate[ARGS]{"expression": "6*7"}',
    "deepseek": "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>calculate<｜tool▁sep｜>"
    '{"expression": "6*7"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>',
    "xml": '<function_calls><invoke name="calculate"><parameter name="expression">6*7</parameter>'
    "</invoke></function_calls>",
}


async def test_calls_written_as_text_are_run_and_never_shown(iriis, model):
    for form, markup in WRITTEN.items():
        model.script(Reply(f"<think>Hmm.</think>{markup}", chunk=1), "It is 42.")
        turn = await iriis.chat("Six sevens?", conversation=form)
        assert (turn.text, turn.receipts) == ("It is 42.", [("calculate", "succeeded")]), form
        assert "42" in texts(model.requests[-1], "tool")[0]
    assert model.refusals == []


async def test_a_written_call_gets_no_more_rights_than_any_other(start, model):
    iriis = await start({"clock": {"tools": {"calculate": "blocked"}}})
    model.script(Reply(WRITTEN["hermes"], chunk=1), "I may not.")
    turn = await iriis.chat("Six sevens?")

    assert turn.receipts == [("calculate", "declined")]
    assert "calculate" not in [tool["function"]["name"] for tool in model.requests[0]["tools"]]


async def test_bad_calls_are_answered_so_that_the_model_can_mend_them(iriis, model):
    calls = [("teleport", {}), ("calculate", {"wrong": 1}), ("calculate", {"expression": "1/0"})]
    model.script(Reply(calls=calls), "That went badly.")
    turn = await iriis.chat("go")

    assert [status for _, status in turn.receipts] == ["failed"] * 3
    unknown, invalid, _ = texts(model.requests[1], "tool")
    assert "no tool named “teleport”" in unknown and "expression" in invalid


async def test_arguments_that_could_not_be_stored_spoil_only_their_call(iriis, model):
    deep = '{"expression":' + "[" * 220 + "]" * 220 + "}"
    model.script(
        Reply(calls=[("calculate", deep), ("calculate", '{"expression": NaN}'), SUM]), "Ok."
    )
    turn = await iriis.chat("go")
    assert [status for _, status in turn.receipts] == ["failed", "failed", "succeeded"]


async def test_the_model_is_told_of_calls_beyond_the_limit(iriis, model):
    model.script(Reply(calls=[SUM] * 35), "Ok.")
    assert len((await iriis.chat("go")).receipts) == 33
    assert "the last 3 were not run" in texts(model.requests[1], "tool")[-1]


async def test_a_reply_that_hit_the_length_limit_says_so(iriis, model):
    model.script(Reply("First you open the", finish="length"))
    assert (await iriis.chat("How?")).text.endswith("Say “go on” for the rest.")


async def test_what_was_said_before_a_failure_stays_in_history(iriis, model):
    model.script(Reply("One is here. Two is", drop_after=17), Reply(status=401))
    assert (await iriis.chat("count")).events[-1].name == "error"
    await iriis.chat("go on")
    assert texts(model.requests[-1], "assistant") == ["One is here."]


async def test_a_turn_that_cannot_even_be_finished_does_not_block_the_next(iriis, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("iriis.activities.ending.closing_words", None)
        turn = await iriis.chat("hi")
    assert "iriis errors" in turn.events[-1].data["detail"]
    assert (await iriis.chat("again")).text == "Okay."


async def test_an_empty_reply_is_asked_for_again_without_tools(iriis, model):
    model.script("<think>Nothing to say.</think>", "Here it is.")
    assert (await iriis.chat("hi")).text == "Here it is."
    assert "tools" not in model.requests[1]
    assert "empty" in texts(model.requests[1], "user")[-1]


async def test_two_empty_replies_end_in_an_apology(iriis, model):
    model.respond = lambda request: ""
    turn = await iriis.chat("hi")
    assert turn.done["text"] == turn.text and turn.text.startswith("Sorry")
    assert len(model.requests) == 2


@pytest.mark.parametrize("afterwards", [Reply(""), Reply(status=401)], ids=["empty", "refused"])
async def test_an_action_is_reported_even_if_the_model_never_speaks_again(iriis, model, afterwards):
    model.script(Reply(calls=[NOTE]))
    model.respond = lambda request: afterwards
    turn = await iriis.chat("Remember it.")

    assert "This succeeded: `remember(" in turn.done["text"]
    assert turn.receipts == [("remember", "succeeded")]


async def test_a_model_that_never_stops_calling_is_stopped(iriis, model):
    model.respond = lambda request: Reply(calls=[SUM])
    turn = await iriis.chat("loop")

    assert len(model.requests) == 10 and "tools" not in model.requests[-1]
    assert len(turn.receipts) == 9 and "limit of 10 steps" in turn.text


async def test_when_every_model_fails_the_owner_reads_why_and_the_next_turn_runs(iriis, model):
    model.key = "another"
    turn = await iriis.chat("hi")

    assert turn.events[-1].name == "error"
    detail = turn.events[-1].data["detail"]
    assert "openai:stand-in" in detail and "OPENAI_API_KEY" in detail
    assert (await iriis.messages())[-1] == ("assistant", detail)
    model.key = None
    assert (await iriis.chat("again")).text == "Okay."
    assert texts(model.requests[-1], "assistant") == []


async def test_a_fault_of_ours_ends_the_turn_and_stays_out_of_history(iriis, model, monkeypatch):
    def broken(*arguments):
        raise ValueError("cannot handle my private words")

    with monkeypatch.context() as patch:
        patch.setattr("iriis.activities.model_attempt.Speech", broken)
        turn = await iriis.chat("my private words")

    logged = (await eventually(lambda: iriis.items("/api/errors")))[0]
    assert logged["id"] in turn.events[-1].data["detail"] and "broken" in logged["trace"]
    workflows = iriis.backend.workflows
    handle = workflows.client.get_workflow_handle(workflows.id_of("turn", turn.turn))
    history = await handle.fetch_history()
    recorded = b"".join(event.SerializeToString() for event in history.events)
    assert b"ValueError" in recorded and b"private" not in recorded
    assert (await iriis.chat("again")).text == "Okay."
