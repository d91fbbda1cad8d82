"""A monitor's probe is answered, and leaves no trace in what Iriis knows of its owner."""

from datetime import UTC, datetime
from uuid import uuid4

import pytest

from iriis.core.turns import is_health_check
from iriis.store import studies, turns, wakes


@pytest.mark.parametrize("name", ["health-check", "HealthCheck", "healthz", "health_check:eu-1"])
def test_the_names_of_a_probe(name):
    assert is_health_check(name)


@pytest.mark.parametrize("name", ["health", "health-checkup", "my-health-check", "health check"])
def test_a_conversation_about_health_is_the_owners(name):
    assert not is_health_check(name)


async def test_a_probe_and_its_retry_teach_nothing_and_are_not_the_owners_activity(iriis, student):
    db, began = iriis.backend.db, datetime.now(UTC)
    probe = await iriis.chat("I am a monitor, and I call every 5 minutes.", conversation="healthz")
    assert probe.done["text"] == "Okay."
    (await iriis.http.post(f"/api/turns/{probe.turn}/retry")).raise_for_status()

    assert (await iriis.messages("healthz"))[-1] == ("assistant", "Okay.")
    assert await db.fetchval("SELECT count(*) FROM studies") == 0
    assert student.asked.keys() == {"chat"}
    assert await iriis.items("/api/conversations") == []
    assert await wakes.owner_last_active(db) is None
    assert await wakes.last_said(db, 12, 100) == []
    assert not await studies.any_news(db, began)


async def test_a_conversation_that_the_owner_already_has_stays_theirs(db):
    await db.execute("INSERT INTO conversations (name) VALUES ('health-check-mum')")
    modes = []
    for name in ("health-check-mum", "health-check-eu", "health-check-eu"):
        await turns.enqueue(db, turn := uuid4(), name, "Hello.")
        modes.append((await turns.read(db, turn)).turn.mode)
    assert modes == ["chat", "guest", "guest"]
