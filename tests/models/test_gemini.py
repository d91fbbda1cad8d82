"""The Gemini wire format, through Google's SDK."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from iriis.core.messages import AssistantMessage, Image, Replay, ToolResult, ToolSpec, UserMessage
from tests.models.asking import ADD, HI, ask, complaint, error, health, results
from tests.standins.gemini import Reply

MODEL = "gemini:gemini-3.8-flash"


def chunk(*parts, **candidate):
    return {"candidates": [{"content": {"role": "model", "parts": list(parts)}, **candidate}]}


def quota(quota_id, message="You exceeded your current quota."):
    details = [{"violations": [{"quotaId": quota_id}]}, {"retryDelay": "34.07s"}]
    return error(429, message, code=429, details=details)


async def test_text_streams_without_thoughts_over_one_connection(start, gemini):
    gemini.script(Reply("Hello there.", reasoning="Secret plans."), "")
    router = await start(MODEL)
    heard = await ask(router, UserMessage("What is this?", (Image("image/png", b"png"),)))
    assert heard.text == heard.message.text == "Hello there."
    assert (await ask(router)).message.text == ""
    assert len(set(gemini.ports)) == 1
    body = gemini.requests[0]
    assert body["systemInstruction"]["parts"] == [{"text": "Be brief."}]
    image = {"inlineData": {"mimeType": "image/png", "data": "cG5n"}}
    assert body["contents"] == [{"role": "user", "parts": [image, {"text": "What is this?"}]}]


async def test_sparse_chunks_and_split_characters_are_read(start, gemini):
    halves = [chunk({"text": "\ud83d"}), chunk({"text": "\ude00"}, finishReason="STOP")]
    gemini.script(Reply(events=[{}, {"candidates": [{}]}, chunk(), *halves]))
    heard = await ask(await start(MODEL))
    assert heard.text == heard.message.text == "😀"


async def test_each_model_gets_a_thinking_level_that_it_takes(start, gemini):
    levels = {
        "gemini-4-hydrogen": {"thinking_level": "LOW"},
        "gemini-flash-latest": {"thinking_level": "LOW"},
        "gemini-3.5-flash-lite": None,
        "gemini-2.5-flash": None,
    }
    router = await start(",".join(f"gemini:{name}" for name in levels))
    assert all(check.ok for check in await router.check())
    configs = {body["model"]: body["generationConfig"] for body in gemini.requests}
    assert {name: config.get("thinkingConfig") for name, config in configs.items()} == levels
    assert not any("temperature" in config for config in configs.values())


async def test_parts_are_replayed_unmerged_with_their_signatures(start, gemini):
    gemini.script(Reply("Adding now.", calls=[("add", {"snake_case": 1}), ("add", {})]), "Done.")
    router = await start(MODEL)
    message = (await ask(router, tools=[ADD])).message
    stored = Replay(message.replay.model, json.loads(json.dumps(message.replay.data)))
    first, second = results(message)
    turn = [HI, replace(message, replay=stored), first, replace(second, failed=True)]
    last = (await ask(router, *turn, tools=[ADD])).message
    await ask(router, *turn, last, HI, tools=[ADD])

    assert gemini.refusals == []
    _, made, answered, closing, _ = (each["parts"] for each in gemini.requests[2]["contents"])
    assert made[:2] == [{"text": "Adding"}, {"text": " now."}]
    assert made[2]["functionCall"]["args"] == {"snake_case": 1}
    assert made[2]["thoughtSignature"].startswith("//4") and "thoughtSignature" not in made[3]
    responses = [part["functionResponse"]["response"] for part in answered]
    assert responses == [{"output": "3"}, {"error": "3"}]
    assert closing[1]["text"] == "" and closing[1]["thoughtSignature"]


async def test_cut_text_is_not_replayed_but_the_signature_is(start, gemini):
    gemini.script(Reply("I have added it.", calls=[("add", {})]))
    router = await start(MODEL)
    message = replace((await ask(router, tools=[ADD])).message, text="")
    await ask(router, HI, message, *results(message), tools=[ADD])
    (part,) = gemini.requests[1]["contents"][1]["parts"]
    assert part["thoughtSignature"].startswith("//4")


async def test_a_turn_moves_between_providers_and_back(start, gemini, server):
    server.known_fields_only = True
    server.script(Reply(calls=[("add", {"a": 1})]))
    gemini.script(Reply(calls=[("add", {"a": 2})]))
    other, google = await start(), await start(MODEL)
    turn = [AssistantMessage("Good morning."), HI]
    for router in (other, google, other, google):
        message = (await ask(router, *turn, tools=[ADD])).message
        turn += [message, *results(message)]
    assert gemini.refusals == [] and len(server.refusals) == 1  # stream_options
    assert sum(isinstance(each, ToolResult) for each in turn) == 2


async def test_a_tool_that_google_refuses_is_dropped_alone(start, gemini):
    gemini.script(error(400, "* GenerateContentRequest.tools[0].function_declarations[1]: bad"))
    mode = {"$schema": "x", "properties": {"mode": {"const": "on", "format": "x"}}}
    await ask(await start(MODEL), tools=[ToolSpec("set", "", mode), ADD])
    (declared,) = gemini.requests[1]["tools"][0]["functionDeclarations"]
    properties = declared["parameters_json_schema"]["properties"]
    assert properties == {"mode": {"enum": ["on"], "type": "string"}}


@pytest.mark.parametrize(
    ("reply", "words", "rests"),
    [
        (Reply("Some", finish="SAFETY"), "content filter", False),
        (Reply(events=[{"promptFeedback": {"blockReason": "SAFETY"}}]), "content filter", False),
        (Reply(finish="MALFORMED_FUNCTION_CALL"), "cannot be read", False),
        (Reply("Some text", end_after=4), "broke off", True),
        (Reply("Some text", drop_after=4), "broke off", True),
        (Reply("Some text", error_after=4), "overloaded", True),
        (error(400, "API key not valid.", code=400), "GEMINI_API_KEY", True),
        (Reply(status=404, body="<html>No</html>"), "GOOGLE_GEMINI_BASE_URL", True),
    ],
)
async def test_a_bad_ending_is_a_failure(start, gemini, db, reply, words, rests):
    gemini.script(reply)
    assert words in await complaint(await start(MODEL), background=True)
    assert len(gemini.requests) == 1
    assert bool((await health(db, MODEL)).rest_seconds) == rests


async def test_a_minutes_quota_rests_as_hinted_and_a_days_until_pacific_midnight(start, gemini, db):
    gemini.script(quota("RequestsPerMinutePerProject"), quota("RequestsPerDayPerProject"))
    await ask(await start("gemini:a,gemini:b,gemini:c"))
    minute, day = await health(db, "gemini:a"), await health(db, "gemini:b")
    assert minute.failure == "rate" and 0 < minute.rest_seconds <= 34.07
    until = datetime.now(UTC) + timedelta(seconds=day.rest_seconds + 30)
    assert until.astimezone(ZoneInfo("America/Los_Angeles")).strftime("%H:%M") == "00:00"


async def test_discovery_follows_pages_and_replaces_a_retired_default(start, gemini):
    gemini.models = (
        "gemini-2.5-flash",
        "gemini-3.8-flash-lite-tts",
        "gemini-3.8-flash-image",
        "gemini-3.8-pro",
        {"name": "models/gemini-9-flash", "supportedGenerationMethods": ["embedContent"]},
        "gemini-3.7-flash",
        "gemini-3.8-flash",
        {"name": "models/gemini-4-hydrogen"},
    )
    names = [check.name for check in await (await start("gemini")).check()]
    assert names == [MODEL, "gemini:gemini-4-hydrogen", "gemini:gemini-3.7-flash"]
