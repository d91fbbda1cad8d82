"""Failing over, resting, waiting, learning limits and counting tokens."""

import asyncio
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest

from iriis.core.messages import Image, Prompt, ToolSpec, UserMessage
from iriis.models.events import NoModelError, Started, Text, Waiting
from iriis.models.health import by_latency
from iriis.store import models as store
from tests.models.asking import ADD, HI, Heard, ask, complaint, error, health, stream, until
from tests.standins.openai import OpenAIServer, Reply

BOTH = "openai:a,groq:g"


@pytest.mark.parametrize(
    ("reply", "failure", "rest"),
    [
        (error(503), "server", 15),
        (error(429, headers={"retry-after": "90"}), "rate", 90),
        (error(429, "Limit on tokens per day. Please try again in 1h2m3.5s."), "quota", 3723.5),
        (error(401), "key", 600),
        (error(402), "credit", 600),
        (error(403), "forbidden", 600),
        (Reply(body="<html>Welcome</html>"), "address", 60),
        (Reply("One. Two.", error_after=4), "server", 15),
        (Reply("One. Two.", end_after=4), "broken", 15),
        (Reply("One. Two.", drop_after=4), "broken", 15),
        (Reply(events=["not JSON"]), "broken", 15),
    ],
)
async def test_a_failed_model_rests_for_every_worker(start, server, db, reply, failure, rest):
    server.script(reply)
    heard = await ask(await start(BOTH))
    assert heard[-3:-1] == [Started("groq:g"), Text("Okay.")] and heard.message.text == "Okay."
    state = await health(db, "openai:a")
    assert state.failure == failure and rest / 2 < state.rest_seconds <= rest
    assert (await ask(await start(BOTH))).models == ["groq:g"]


@pytest.mark.parametrize("offset", [0, 4])
async def test_a_silent_model_is_left_despite_its_keep_alives(start, server, db, offset):
    server.script(hang := Reply("One. Two.", pause_after=offset))
    assert "too long" in await complaint(await start(first_token_seconds=0.3))
    await until(hang.left.is_set)
    state = await health(db, "openai:a")
    assert (state.failure, state.first_token_seconds) == ("timeout", 30)


async def test_a_slow_consumer_is_not_a_slow_model(start):
    heard = Heard()
    async for event in stream(await start(first_token_seconds=1.5)):
        heard.append(event)
        await asyncio.sleep(1.6 if isinstance(event, Text) else 0)
    assert heard.models == ["openai:a"] and heard.message.text == "Okay."


@pytest.mark.parametrize("reply", [error(400), Reply("No", finish="content_filter")])
async def test_a_refused_request_does_not_count_against_the_model(start, server, reply):
    server.script(reply)
    router = await start(BOTH)
    assert (await ask(router)).models == ["openai:a", "groq:g"]
    assert (await ask(router)).models == ["openai:a"]


@pytest.mark.parametrize("models", ["openai:a", "gemini:a"])
async def test_leaving_closes_the_stream_and_still_counts(start, server, gemini, db, models):
    closed, cancelled = Reply("One two", pause_after=3), Reply("One two", pause_after=3)
    (gemini if "gemini" in models else server).script(closed, cancelled)
    router = await start(models)
    events = stream(router)
    assert [await anext(events), await anext(events)] == [Started(models), Text("One")]
    await events.aclose()
    await until(closed.left.is_set)
    asking = asyncio.create_task(ask(router))
    await until(cancelled.paused.is_set)
    asking.cancel()
    await until(cancelled.left.is_set)
    await until(lambda: db.fetchval("SELECT count(*) = 2 FROM model_calls WHERE estimated"))
    assert await store.health(db) == []


async def test_a_lone_model_is_retried_reported_and_tried_again_by_the_next_message(start, server):
    server.script(*[error(503)] * 4)
    router = await start()
    assert "openai:a: The provider is overloaded" in await complaint(router)
    assert "overloaded" in await complaint(router, background=True)
    assert len(server.requests) == 3
    assert (await ask(router)).models == ["openai:a"] * 2
    assert await router.complete(lambda budget: Prompt("", (HI,)), purpose="summary") == "Okay."


async def test_a_short_rate_limit_is_waited_out_and_a_long_one_reported(start, server):
    server.script(*(error(429, headers={"retry-after": seconds}) for seconds in ("1.9", "600")))
    heard = Heard()
    with pytest.raises(NoModelError, match="rate limit"):
        async for event in stream(await start()):
            heard.append(event)
    assert [type(event) for event in heard] == [Started, Waiting, Started]


async def test_the_report_gives_each_cause_and_remedy_and_no_key(start, server, backup, db, caplog):
    server.key = "another"
    backup.respond = lambda body: error(403, "gsk-groq-secret may not")
    with OpenAIServer() as gone:
        pass
    router = await start("openai:a,openai:b,groq:g,openrouter:r", openrouter_url=gone.url)
    report = await complaint(router)
    _, first, second, third = report.splitlines()
    assert first.startswith("- openai:a, openai:b: The key was") and "OPENAI_API_KEY" in first
    assert "groq:g" in second and "GROQ_API_KEY" in second
    assert "cannot be reached" in third and "OPENROUTER_BASE_URL" in third
    assert len(server.requests) == 1
    assert "secret" not in report + caplog.text + repr(await store.health(db))


async def test_a_missing_model_is_retired_until_a_check_passes(start, server, db):
    server.missing = ("a",)
    router = await start(BOTH)
    await ask(router)
    assert (await health(db, "openai:a")).retired
    assert (await ask(router)).models == ["groq:g"]
    missing, well = await router.check()
    assert not missing.ok and "IRIIS_MODELS" in missing.detail and well.ok
    server.missing = ()
    assert all(check.ok for check in await router.check())
    assert not (await health(db, "openai:a")).retired


async def test_retirement_ends_with_a_new_key_or_for_lack_of_others(start, server):
    server.script(*[error(404, "No such model.")] * 2)
    await ask(await start(BOTH))
    assert (await ask(await start(BOTH, openai_key="a-new-key"))).models[0] == "openai:a"
    assert (await ask(await start(openai_key="a-new-key"))).text == "Okay."


async def test_a_wrong_base_url_retires_nothing(start, server, db):
    router = await start(openai_url=server.url.removesuffix("/v1"))
    assert "Check OPENAI_BASE_URL" in await complaint(router)
    assert not (await health(db, "openai:a")).retired


async def test_the_faster_model_goes_first(start, db):
    router = await start(BOTH)
    await router.check()
    await db.execute(
        "UPDATE model_health SET first_token_seconds = 20 + (model = 'openai:a')::int * 5"
    )
    assert (await ask(router)).models == ["groq:g"]
    assert 12 < (await health(db, "groq:g")).first_token_seconds < 17


@pytest.mark.parametrize(
    ("seconds", "hours_ago", "order"),
    [
        ({}, 0, "abc"),
        ({"a": 5}, 0, "abc"),
        ({"b": 1}, 0, "abc"),
        ({"a": 2, "c": 1}, 0, "cab"),
        ({"a": 30}, 0, "bca"),
        ({"a": 30, "b": 1}, 2, "abc"),
        ({"a": 2, "c": 1}, 25, "abc"),
    ],
)
def test_order(seconds, hours_ago, order):
    at = datetime.now(UTC) - timedelta(hours=hours_ago)
    rows = {name: store.ModelHealth(name, value, at) for name, value in seconds.items()}
    models = [type(name, (), {"label": name}) for name in "abc"]
    assert "".join(model.label for model in by_latency(models, rows)) == order


def fill(budget):
    """64 tools and a long history, cut to the budget."""
    tools = tuple(ToolSpec(f"tool{n}", "Does things. " * 10, ADD.parameters) for n in range(64))
    prompt = Prompt("Be brief.", (UserMessage("Earlier words. " * 100),) * 60 + (HI,), tools)
    while prompt.tokens > budget.tokens:
        prompt = Prompt(prompt.system, prompt.messages[1:] or (HI,), prompt.tools[:-1])
    return prompt


@pytest.mark.parametrize("models", ["groq:g", "gemini:a"])
async def test_a_token_limit_is_learned_at_once_and_kept(start, backup, gemini, db, models):
    backup.token_limit = gemini.token_limit = 8000
    heard = await ask(await start(models), build=fill)
    assert heard.models == [models] * 2 and not any(isinstance(e, Waiting) for e in heard)
    assert (await health(db, models)).token_limit == 8000
    router = await start(models)
    assert (await ask(router, build=fill)).models == [models]
    assert "its limit is 8,000" in await complaint(router, UserMessage("word " * 9000))
    assert len(backup.requests + gemini.requests) == 3


async def test_an_unstated_limit_is_kept_only_if_shrinking_helped(start, server, db):
    too_large = Reply(status=413, body="<html>Too large</html>")
    server.respond = lambda body: too_large
    router = await start()
    assert "too large" in await complaint(router)
    assert (await health(db, "openai:a")).token_limit is None
    server.script(too_large, "Okay.")
    await ask(router, build=fill)
    assert 8000 < (await health(db, "openai:a")).token_limit < 20_000


@pytest.mark.parametrize("limit", [0, 2])
async def test_an_image_limit_is_learned(start, server, db, limit):
    server.image_limit = limit
    router = await start(BOTH)
    for count in (5, limit + 1):
        heard = await ask(router, UserMessage("Look.", (Image("image/png", b"png"),) * count))
        assert heard.models[-1] == "groq:g"
    assert len(server.requests) == 1 and (await health(db, "openai:a")).image_limit == limit
    assert (await ask(router)).models == ["openai:a"]


async def test_models_are_discovered_only_for_a_provider_without_names(start, server, backup):
    server.models = ("text-embedding-3", "chat-1", "chat-2")
    backup.models = (
        {"id": "paid", "supported_parameters": ["tools"]},
        {"id": "plain:free", "supported_parameters": ["seed"]},
        {"id": "able:free", "supported_parameters": ["tools"]},
    )
    router = await start("openai,groq:g,openrouter")
    names = [check.name for check in await router.check()]
    assert names == ["openai:chat-1", "openai:chat-2", "groq:g", "openrouter:able:free"]


async def test_a_failed_discovery_is_explained_and_tried_again(start, server):
    server.key = "another"
    router = await start("openai")
    assert not router.ready
    assert "OPENAI_API_KEY" in await complaint(router)
    assert "IRIIS_MODELS=openai:NAME" in router.not_ready_reason
    server.key = None
    assert (await ask(router)).models == ["openai:stand-in"] and router.ready


async def test_tokens_are_counted_by_the_owners_day(start, server, db):
    server.script("Counted.", Reply("Guessed.", usage=False), "Older.", "Too old.")
    router, turn, zone = await start(), uuid4(), ZoneInfo("Pacific/Kiritimati")
    await ask(router, turn=turn)
    for purpose in ("summary", "older", "too old"):
        await ask(router, purpose=purpose)
    midnight = datetime.now(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    for purpose, hours in (("chat", 0), ("summary", 0), ("older", 1), ("too old", 25)):
        at = midnight - timedelta(hours=hours)
        await db.execute("UPDATE model_calls SET at = $1 WHERE purpose = $2", at, purpose)
    usage = await store.usage_by_day(db, zone, 2)
    assert [((midnight.date() - row.day).days, row.purpose, row.estimated) for row in usage] == [
        (0, "chat", False),
        (0, "summary", True),
        (1, "older", False),
    ]
    assert all(row.calls == 1 and row.input_tokens and row.output_tokens for row in usage)
    assert await db.fetchval("SELECT purpose FROM model_calls WHERE turn = $1", turn) == "chat"


async def test_an_answer_does_not_depend_on_the_database(start, db):
    router = await start()
    db.terminate()
    assert (await ask(router)).text == "Okay."


def test_no_sdk_is_imported_until_it_is_configured():
    code = "import sys, iriis.models.router; print({'openai', 'google.genai'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
