"""The owner's own changes, and what a prompt is given."""

import asyncio
from collections import Counter

import pytest

from iriis.agent.context import Context, fit
from iriis.agent.policy import CHAT
from iriis.core.messages import Budget, ToolSpec
from iriis.core.mind import InMind
from iriis.core.turns import History
from iriis.memory.selection import select
from tests.agent.states import NOW, state
from tests.conversations.support import pages, tables_with
from tests.harness import eventually
from tests.memory.support import add, known
from tests.standins.openai import Reply
from tests.turns.test_chat import texts


@pytest.fixture
async def iriis(start):
    return await start()


async def test_a_repeat_reinforces_and_a_correction_replaces_with_history(iriis):
    first = await add(iriis, "Goes to the gym at 6.", importance=4)
    again = await add(iriis, "The owner goes to the gym at six", importance=4)
    assert again["id"] == first["id"] and again["importance"] > 4

    later = await add(iriis, "Goes to the gym at 7.")
    assert await known(iriis) == await known(iriis, q="gym") == ["Goes to the gym at 7."]
    versions = (await iriis.get(f"/api/memory/{later['id']}"))["versions"]
    assert [(e["id"], e["state"]) for e in versions] == [
        (later["id"], "active"),
        (first["id"], "replaced"),
    ]
    await iriis.post(f"/api/memory/{first['id']}/accept")
    assert await known(iriis) == ["Goes to the gym at 6."]


async def test_corrections_at_the_same_moment_leave_one_standing(iriis):
    await asyncio.gather(*(add(iriis, f"Gym at {hour}") for hour in range(1, 9)))
    [standing] = await iriis.items("/api/memory")
    assert len((await iriis.get(f"/api/memory/{standing['id']}"))["versions"]) == 8


async def test_an_edit_makes_a_version_and_deleting_takes_them_all(iriis):
    first = await add(iriis, "Has a quokka.")
    path = f"/api/memory/{first['id']}"
    assert (await iriis.http.patch(path, json={"importance": 2})).json()["id"] == first["id"]
    edited = (await iriis.http.patch(path, json={"text": "Feeds a quokka.", "kind": "loop"})).json()
    assert (edited["kind"], edited["importance"], edited["source"]) == ("loop", 2, "owner")
    assert (await iriis.http.patch(path, json={"text": "Other."})).status_code == 409

    assert (await iriis.http.delete(f"/api/memory/{edited['id']}")).status_code == 204
    assert await tables_with(iriis, "quokka") == set()
    assert (await iriis.http.delete(path)).status_code == 404


async def test_what_is_unfit_is_refused_with_its_cause(iriis, model):
    for body, cause in [
        ({"text": "My PIN is 4821"}, "password manager"),
        ({"text": "x" * 2001}, "2,000 characters"),
        ({"text": " "}, "blank"),
        ({"text": "Fine.", "kind": "gossip"}, "'fact'"),
    ]:
        refused = await iriis.http.post("/api/memory", json=body)
        assert refused.status_code == 422 and cause in refused.json()["detail"]
    model.script(Reply(calls=[("remember", {"text": "The PIN is 4821"})]), "I cannot keep that.")
    assert (await iriis.chat("Remember my PIN.")).receipts == [("remember", "failed")]
    assert await known(iriis) == []


async def test_a_prompt_has_each_kind_within_its_limit(iriis, model):
    kinds = ("fact", "person", "lesson", "rule", "skill", "loop", "goal", "growth")
    await add(iriis, "The boiler was serviced in spring.", importance=1)
    await add(iriis, "Answer in French.", "preference", importance=2)
    for kind in kinds:
        for number in range(14):
            await add(iriis, f"Some {kind} no{number} on sailing.", kind)
    await add(iriis, "Voice: dry", "persona")
    await add(iriis, "cheerful", "mood")
    assert len(await pages(iriis, "/api/memory", 50)) == 2 + 14 * len(kinds)

    async def given(message):
        await iriis.chat(message, conversation=message)
        system = texts(model.requests[-1], "system")[0]
        return system, Counter(e.split()[2] for e in system.splitlines() if e.startswith("- Some"))

    system, counts = await given("Any tips on sailing?")
    limits = {"person": 5, "lesson": 6, "rule": 8, "skill": 3, "loop": 8, "goal": 5, "growth": 3}
    assert counts == limits | {"fact": 11} and "boiler" not in system
    assert system.index("Voice: dry") < system.index("in French") < system.index("mood: cheerful")
    system, counts = await given("When was the boiler serviced?")
    assert "in spring" in system and "in French" in system and not counts["rule"]
    assert (await iriis.items("/api/memory", q="boiler"))[0]["uses"] == 1


async def test_a_mood_fades_and_is_gone_after_eight_hours(iriis, model):
    await add(iriis, "gloomy", "mood")
    await add(iriis, "cheerful", "mood")
    for hours, expected in ((5, ["Your mood, which is fading: cheerful"]), (3, [])):
        age = "UPDATE mind SET expires = expires - make_interval(hours => $1)"
        await iriis.backend.db.execute(age, hours)
        await iriis.chat("hi")
        lines = texts(model.requests[-1], "system")[0].splitlines()
        assert [each for each in lines if "mood" in each] == expected


async def test_the_agent_corrects_and_forgets(iriis, model):
    await add(iriis, "Drives a red Fiat.")
    await add(iriis, "Plays chess on Fridays.")
    await add(iriis, "Plays chess online.")
    model.script(
        Reply(calls=[("remember", {"text": "Rides a bike.", "replaces": "drives a Fiat"})]),
        Reply(calls=[("forget", {"fact": "plays chess"}), ("recall", {"query": "chess"})]),
        Reply(calls=[("forget", {"fact": "Plays chess on Fridays"})]),
        "I've saved the bike, and I've forgotten that.",
    )
    turn = await iriis.chat("Remember that I ride a bike now, and forget my Friday chess.")

    assert turn.text.startswith("I've saved the bike, and I've forgotten that.\n\nThis failed")
    assert "Several saved facts match" in texts(model.requests[-1], "tool")[1]
    assert await known(iriis) == ["Plays chess online.", "Rides a bike."]
    assert await known(iriis, state="retired") == ["Plays chess on Fridays."]


async def test_a_small_model_gets_less_and_gets_it_beside_the_message(iriis):
    for number in range(12):
        await add(iriis, f"Fact no{number}. " + "word " * 100)
    items, _ = await select(iriis.backend.db, iriis.backend.recall, "hi")
    context = Context(state("hi"), History("", ()), (), CHAT, NOW, InMind(tuple(items)))
    prompt = fit(context, Budget(2000, local=True)).prompt
    [asked] = prompt.messages
    assert "Fact" not in prompt.system and 0 < asked.text.count("Fact") < 4
    assert asked.text.endswith("\nhi")


async def test_a_tiny_model_is_told_its_notes_unless_it_has_a_tool_to_call(iriis):
    await add(iriis, "The owner keeps bees.")
    items, _ = await select(iriis.backend.db, iriis.backend.recall, "hi")
    tools, tiny = [ToolSpec("remember", "", {})], Budget(3000, local=True, tiny=True)

    def prompt_for(text, items=items):
        context = Context(state(text), History("", ()), tools, CHAT, NOW, InMind(tuple(items)))
        return fit(context, tiny).prompt

    question = prompt_for("What do I keep?")
    told, _, asked = question.messages
    assert "bees" in told.text and "bees" not in question.system
    assert asked.text == "What do I keep?"
    order = prompt_for("Remember that I keep hens.")
    assert "bees" in order.system and len(order.messages) == 1
    assert len(prompt_for("What do I keep?", items=()).messages) == 1


async def test_an_item_that_is_deleted_in_mid_turn_is_not_in_the_next_step(iriis, model):
    for number in range(14):  # More than fit, so that they are searched.
        await add(iriis, f"Owns the kite{number} of colour{number}.", importance=9)
    item = await add(iriis, "Keeps a tortoise called Quill.", importance=1)
    model.script(first := Reply(calls=[("calculate", {"expression": "1+1"})], pause_after=0))
    turn = iriis.chat("How old is my tortoise?")
    await eventually(first.paused)
    await iriis.http.delete(f"/api/memory/{item['id']}")
    first.resume.set()
    await turn
    assert ["Quill" in texts(each, "system")[0] for each in model.requests] == [True, False]
