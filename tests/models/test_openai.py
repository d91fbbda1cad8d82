"""The OpenAI wire format, with the habits of the servers that speak it."""

from dataclasses import replace

import pytest

from iriis.core.messages import AssistantMessage, Image, ToolCall, ToolResult, ToolSpec, UserMessage
from iriis.models.events import Finished, Started, Text
from tests.models.asking import ADD, HI, ask, complaint, error, health, results
from tests.standins.openai import Reply


def delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}]}


def fragment(name=None, arguments="", **fields):
    return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}])


async def test_text_streams_and_reasoning_stays_hidden(start, server):
    server.script(Reply("Hello there. <think>", reasoning="Secret plans."))
    assert await ask(await start()) == [
        Started("openai:a"),
        *map(Text, ["Hello", " there.", " <think>"]),
        Finished(AssistantMessage("Hello there. <think>")),
    ]


async def test_an_empty_reply_is_an_answer(start, server):
    server.script("")
    assert (await ask(await start())).message == AssistantMessage("")


async def test_requests_share_one_connection(start, server):
    router = await start()
    for _ in range(3):
        await ask(router)
    assert len(set(server.ports)) == 1


async def test_unstorable_characters_never_pass_either_way(start, server):
    halves = ["a\ud83d", "\ude00b\x00", "\ude00", "\ud83d"]
    server.script(Reply(events=[*(delta(content=half) for half in halves), delta("stop")]))
    heard = await ask(await start(), UserMessage("x\x00\ud800"))
    assert heard.text == heard.message.text == "a😀b���"
    assert server.requests[0]["messages"][-1]["content"] == "x��"


ONE, TWO = '{"a": 1}', '{"a": 2}'
FRAGMENTS = {
    "interleaved": [
        fragment("add", '{"a"', index=0, id="x"),
        fragment("add", '{"a"', index=1, id="y"),
        fragment(None, ": 1}", index=0),
        {"choices": []},
        fragment(None, ": 2}", index=1),
    ],
    "one index": [fragment("add", ONE, index=0, id="x"), fragment("add", TWO, index=0, id="y")],
    "one id": [fragment("add", ONE, index=0, id="x"), fragment("add", TWO, index=1, id="x")],
    "no index or id": [fragment("add", '{"a"'), fragment(None, ": 1}"), fragment("add", TWO)],
    "name repeated": [
        fragment("add", '{"a"', index=0, id="x"),
        fragment("add", ": 1}", index=0, id="x"),
        fragment("add", {"a": 2}, index=1, id="y"),
    ],
}


@pytest.mark.parametrize("habit", FRAGMENTS)
async def test_parallel_calls_are_told_apart(start, server, habit):
    server.script(Reply(events=[*FRAGMENTS[habit], delta("stop")]))
    calls = (await ask(await start(), tools=[ADD])).message.calls
    assert [(call.name, call.arguments) for call in calls] == [("add", {"a": 1}), ("add", {"a": 2})]
    assert len({call.id for call in calls}) == 2


async def test_arguments_cut_off_by_the_output_limit_are_not_repaired(start, server):
    server.script(Reply(calls=[("add", ONE), ("add", '{"a": 12')], finish="length"))
    whole, cut = (await ask(await start(), tools=[ADD])).message.calls
    assert (whole.arguments, whole.fault) == ({"a": 1}, None)
    assert cut.arguments == {} and "cut off" in cut.fault


async def test_a_server_that_does_not_stream_is_understood(start, server):
    choice = {"message": {"role": "assistant", "content": "Whole."}, "finish_reason": "stop"}
    server.script(Reply(body={"choices": [choice]}))
    assert (await ask(await start())).text == "Whole."


@pytest.mark.parametrize("inside_stream", [False, True])
async def test_a_call_that_groq_rejected_is_recovered(start, backup, inside_stream):
    reply = error(400, code="tool_use_failed", failed_generation='<function=add{"a": 1}</function>')
    backup.script(replace(reply, error_after=0) if inside_stream else reply)
    (call,) = (await ask(await start("groq:g"), tools=[ADD])).message.calls
    assert (call.name, call.arguments) == ("add", {"a": 1})


async def test_a_call_beyond_recovery_is_asked_for_again(start, backup, db):
    backup.respond = lambda body: error(400, code="tool_use_failed", failed_generation='{"name')
    assert "cannot be read" in await complaint(await start("groq:g"), tools=[ADD])
    assert len(backup.requests) == 3
    assert (await health(db, "groq:g")).failure is None


async def test_an_untidy_history_satisfies_a_strict_server(start, server):
    server.alternate = True
    odd = ToolCall("functions.old:0" * 4, "old.tool", {"a": "\ud800"})
    add = ToolCall("call_0", "add", {})
    history = [
        ToolResult("lost", "add", "Its call was trimmed."),
        AssistantMessage("A reminder."),
        AssistantMessage("Another.", (add, odd)),
        ToolResult("call_0", "add", "first"),
        ToolResult(odd.id, "old.tool", " "),
        HI,
        AssistantMessage(" "),
        UserMessage("Still there?"),
        AssistantMessage("", (add, replace(add, id="unanswered"))),
        ToolResult("call_0", "add", "second"),
    ]
    await ask(await start(), *history)
    assert server.refusals == []
    assert [message["content"] for message in server.requests[0]["messages"][2:]] == [
        "A reminder.\n\nAnother.",
        "first",
        "(No output.)",
        "hi\n\nStill there?",
        None,
        "second",
        "The outcome is unknown.",
    ]


async def test_a_tool_with_an_illegal_name_is_called_by_its_own(start, server):
    server.respond = lambda body: Reply(calls=[(body["tools"][0]["function"]["name"], {})])
    (call,) = (await ask(await start(), tools=[replace(ADD, name="3d.print/é" * 9)])).message.calls
    assert call.name == "3d.print/é" * 9


async def test_images_are_sent_as_data_urls(start, server):
    await ask(await start(), UserMessage("", (Image("image/png", b"png"),)))
    (part,) = server.requests[0]["messages"][-1]["content"]
    assert part["image_url"]["url"] == "data:image/png;base64,cG5n"


async def test_extra_content_returns_to_its_model_and_to_no_other(start, server, backup):
    server.extra_content = True
    server.script(Reply("Adding. Done!", calls=[("add", {"a": 1})]), "Three.", error(503))
    router = await start("openai:a,groq:g")
    message = replace((await ask(router, tools=[ADD])).message, text="Adding.")
    turn = [HI, message, *results(message)]
    assert (await ask(router, *turn, tools=[ADD])).text == "Three."
    assert (await ask(router, *turn, tools=[ADD])).models == ["openai:a", "groq:g"]
    assert server.refusals == backup.refusals == []


async def test_another_providers_calls_are_signed_for_a_server_that_insists(start, server):
    server.extra_content = True
    message = AssistantMessage("", (ToolCall("foreign", "add", {}),))
    assert (await ask(await start(), HI, message, *results(message), tools=[ADD])).text == "Okay."


async def test_reasoning_details_go_back_whole_unless_the_calls_changed(start, backup):
    block = {"type": "reasoning.text", "index": 0}
    pieces = [block | {"text": "Let me "}, block | {"text": "add.", "signature": "s"}]
    thoughts = [delta(reasoning_details=[piece]) for piece in pieces]
    backup.script(Reply(events=[*thoughts, fragment("add", ONE, id="x"), delta("tool_calls")]))
    router = await start("openrouter:r")
    message = (await ask(router, tools=[ADD])).message
    changed = replace(message, calls=(ToolCall("x", "add", {"a": 5}),))
    for each in (message, changed):
        await ask(router, HI, each, *results(each), tools=[ADD])
    assert [body["messages"][2].get("reasoning_details") for body in backup.requests[1:]] == [
        [block | {"text": "Let me add.", "signature": "s"}],
        None,
    ]


async def test_refused_optional_fields_are_given_up_once(start, backup):
    backup.known_fields_only = True
    router = await start("groq:openai/gpt-oss-20b")
    assert len((await ask(router)).models) == 1
    await ask(router)
    assert [refusal.split()[-1] for refusal in backup.refusals] == [
        "reasoning_effort",
        "stream_options",
    ]


async def test_max_tokens_is_renamed_on_request(start, server):
    server.script(error(400, "'max_tokens' is not supported. Use 'max_completion_tokens'."))
    await ask(await start())
    assert "max_completion_tokens" in server.requests[1] and "max_tokens" not in server.requests[1]


async def test_calls_become_text_where_they_need_tools_on_offer(start, server):
    server.script(error(400, "The toolConfig field must be defined when using toolUse blocks."))
    message = AssistantMessage("", (ToolCall("x", "add", {"a": 1}),))
    await ask(await start(), HI, message, *results(message))
    roles = [each["role"] for each in server.requests[1]["messages"]]
    assert roles == ["system", "user", "assistant", "user"]


async def test_schemas_are_simplified_and_only_an_unusable_tool_is_dropped(start, server, caplog):
    server.plain_schemas = True
    place = {"anyOf": [{"$ref": "#/$defs/Place"}, {"type": "null"}]}
    nested = {"properties": {"place": place}, "$defs": {"Place": ADD.parameters}}
    tools = [ToolSpec("dangling", "", {"$ref": "#/$defs/Gone"}), ToolSpec("go", "", nested)]
    await ask(await start(), tools=tools)
    (offered,) = server.requests[0]["tools"]
    assert offered["function"]["parameters"]["properties"] == {"place": ADD.parameters}
    assert "The tool dangling is not offered" in caplog.text


async def test_a_tool_that_the_server_refuses_is_dropped_alone(start, server, caplog):
    server.script(error(400, "Invalid schema for function 'odd': bad pattern."))
    router = await start()
    for _ in range(2):
        await ask(router, tools=[replace(ADD, name="odd"), ADD])
    assert [len(body["tools"]) for body in server.requests] == [2, 1, 1]
    assert caplog.text.count("The tool odd is not offered to openai:a") == 1
