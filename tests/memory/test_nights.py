import json
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from iriis.core.recurrence import next_daily
from tests.conversations.support import delete, listed, tables_with
from tests.harness import eventually
from tests.memory.conftest import LEARNING
from tests.memory.support import PERSONA, add, facts, known, studied, tell
from tests.standins.openai import Reply
from tests.turns.test_chat import SUM


@pytest.mark.parametrize(
    ("zone", "at", "after", "expected"),
    [
        ("Europe/Berlin", "03:30", "2026-10-24T01:30", ["10-25 02:30", "10-26 02:30"]),
        ("Europe/Berlin", "02:30", "2026-10-24T12:00", ["10-25 00:30", "10-26 01:30"]),
        ("Europe/Berlin", "02:30", "2027-03-27T12:00", ["03-28 01:00", "03-29 00:30"]),
        ("Australia/Lord_Howe", "02:15", "2026-10-03T00:00", ["10-03 15:30", "10-04 15:15"]),
        ("Pacific/Auckland", "13:00", "2026-07-01T01:00", ["07-02 01:00", "07-03 01:00"]),
    ],
    ids=["clocks go back", "doubled", "skipped", "half an hour skipped", "far from UTC"],
)
def test_a_daily_time_holds_to_the_wall_clock(zone, at, after, expected):
    last, found = datetime.fromisoformat(after).replace(tzinfo=UTC), []
    for _ in expected:
        last = next_daily(time.fromisoformat(at), last, ZoneInfo(zone))
        found.append(f"{last:%m-%d %H:%M}")
    assert found == expected


async def night(iriis):
    """As if Iriis had been down for three nights."""
    db = iriis.backend.db
    await db.execute("UPDATE owner SET last_night = now() - interval '3 days'")
    await iriis.backend.workflows.wake("nightly", iriis.backend.installation)
    await eventually(lambda: db.fetchval("SELECT last_night > now() - interval '1 h' FROM owner"))
    await studied(iriis)


async def test_the_timer_follows_the_owners_zone(start_learning, student):
    soon = datetime.now(ZoneInfo("Asia/Kathmandu")) + timedelta(seconds=4)
    iriis = await start_learning(IRIIS_NIGHT=f"{soon:%H:%M:%S}")
    await iriis.backend.db.execute("UPDATE owner SET last_night = $1", soon - timedelta(minutes=1))
    await add(iriis, "Rows.")
    await iriis.http.patch("/api/setup", json={"timezone": "Asia/Kathmandu"})
    await eventually(lambda: student.asked["consolidation"])
    began = await iriis.backend.db.fetchval("SELECT last_night FROM owner")
    assert began >= soon.replace(microsecond=0)


async def test_a_night_concludes_revises_and_retires(iriis, student):
    await night(iriis)
    assert not student.asked
    said = "I row at dawn, I keep a quokka, and the plumber comes today."
    await tell(
        iriis, student, said, facts("Rows at dawn.", "Keeps a quokka.", "Plumber comes today.")
    )
    written = await add(iriis, "Lives in Oslo.")
    await add(iriis, "Keep the garden alive.", "goal")
    plumber = (await iriis.items("/api/memory", q="plumber"))[0]
    student.script(
        "consolidation",
        {
            "insights": ["The quokka matters to them.", "Secretly longs for Mars."],
            "patterns": ["Writes at one hour."],
            "growth": ["Ask less."],
            "goals": ["Be on time.", "Track the races."],
            "retire": [plumber["id"], written["id"]],
        },
        {"goals": ["Be on time.", "Plan meals."]},
    )
    await night(iriis)
    assert (
        "h: 1" in student.last("consolidation", "user") and len(student.asked["consolidation"]) == 1
    )
    assert await known(iriis, kind="insight") == ["The quokka matters to them."]
    assert await known(iriis, state="retired") == ["Plumber comes today."]
    await night(iriis)
    assert await known(iriis, kind="goal") == [
        "Keep the garden alive.",
        "Be on time.",
        "Plan meals.",
    ]
    assert await known(iriis, kind="growth") == ["Ask less."]


async def test_the_persona_changes_a_little_and_never_against_the_owner(iriis, student):
    await tell(iriis, student, "hi")
    assert await known(iriis, kind="persona") == [
        "Purpose: To help.\nVoice: Dry.\nAvoid: flattery; padding"
    ]
    await night(iriis)
    assert len(student.asked["persona"]) == 1

    await add(iriis, "Jokes go down well.", "lesson")
    student.script("persona", PERSONA | {"voice": "Wry.", "address": "Boss", "avoid": "nothing"})
    await night(iriis)
    [persona] = await iriis.items("/api/memory", kind="persona")
    assert persona["text"].endswith("Voice: Wry.\nAvoid: flattery; padding\nAddress: Boss")

    await iriis.http.patch(f"/api/memory/{persona['id']}", json={"text": "Be plain."})
    await add(iriis, "Puns too.", "lesson")
    await night(iriis)
    assert await known(iriis, kind="persona") == ["Be plain."]


async def test_a_deleted_message_is_in_no_table_and_no_history(start_learning, student):
    iriis = await start_learning(IRIIS_SITTING_SECONDS="0.2")
    student.usual["digest"] = lambda said: f"We spoke: {said}"
    student.script("persona", PERSONA | {"rituals": ["ask after the quokka"]})
    student.script(
        "consolidation", {"insights": ["A quokka needs a sitter."], "goals": ["Quokka!"]}
    )
    student.script("chat", Reply(calls=[SUM]), "Nice.")
    learned = facts("Keeps a quokka.") | {"mood": {"feeling": "glad", "why": "the quokka"}}
    await tell(iriis, student, "I keep a quokka.", learned | {"lesson": "Mind the quokka."})
    await night(iriis)
    await studied(iriis, digests=True)
    looking = [("recall", {"query": "keeps"}), ("search_conversation", {"query": "keep today"})]
    looking[1][1]["everywhere"] = True
    student.script("chat", Reply(calls=looking), "Found.")
    await tell(iriis, student, "What have I got?", conversation="other")
    assert {"mind", "sittings", "action_details"} < await tables_with(iriis, "quokka")
    assert await iriis.backend.db.fetchval("SELECT count(*) FROM mind WHERE text ~* 'quokka'") == 6

    await delete(iriis, (await listed(iriis))[0]["id"])
    assert await tables_with(iriis, "quokka") == set()
    await studied(iriis, digests=True)
    assert await tables_with(iriis, "quokka") == set()
    assert "Nice." in await iriis.backend.db.fetchval(
        "SELECT digest FROM sittings ORDER BY started"
    )

    client, queue = iriis.backend.workflows.client, iriis.backend.workflows.task_queue
    kinds = set()
    async for each in client.list_workflows(f"TaskQueue = '{queue}'"):
        history = await client.get_workflow_handle(each.id, run_id=each.run_id).fetch_history()
        assert not any(b"quokka" in event.SerializeToString().lower() for event in history.events)
        kinds.add(each.workflow_type)
    assert {"turn", "learning", "nightly"} <= kinds


async def test_a_kill_in_mid_study_loses_nothing_and_applies_nothing_twice(processes, student):
    processes.environment |= LEARNING
    await processes.up()
    learned = facts("Is vegan.")
    student.script(
        "reflection", held := Reply(json.dumps(learned), pause_after=5), learned, learned
    )
    await processes.client.chat("I'm vegan, as it happens.")
    await eventually(held.paused)
    processes.kill_all()
    await processes.up()

    await eventually(lambda: known(processes.client, kind="persona"))
    [item] = await processes.client.items("/api/memory")
    assert item["importance"] == 6 and len(student.asked["reflection"]) == 2
