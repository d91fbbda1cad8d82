import asyncio
import json
from datetime import datetime, timedelta
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

import asyncpg

from iriis.store import calls, deliveries
from iriis.store.database import transaction
from tests.away.conftest import QUICK
from tests.away.support import crash, delivered, fall_due, heard, reaches, told, within
from tests.conversations.support import tables_with
from tests.harness import KEY
from tests.standins.openai import Reply
from tests.turns.test_chat import texts


async def call(iriis, when=0, **fields):
    fields = {"when": within(when), "reason": "Wake up"} | fields
    made = await iriis.post("/api/calls", **fields)
    return made["id"], f"/api/calls/{made['id']}"


async def taken_back(ntfy, id):
    await heard(ntfy, event="message_delete", sequence_id=id)
    events = [each["event"] for each in await ntfy.events() if each.get("sequence_id") == id]
    assert events[0] == "message" and events[-2:] == ["message_clear", "message_delete"]


async def test_a_call_rings_and_is_answered_declined_or_cancelled(iriis, ntfy, model):
    ends = {"answer": "answered", "decline": "declined", "cancel": "cancelled"}
    for verb, status in ends.items():
        id, path = await call(iriis, 0.2, opening="Good morning.")
        assert not (await reaches(iriis, path, "ringing"))["late"]
        [ring] = await heard(ntfy, sequence_id=id)
        assert ring["priority"] == 5 and id in ring["click"] and KEY not in json.dumps(ring)
        for _ in range(2):
            assert (await iriis.post(f"{path}/{verb}"))["status"] == status
        await taken_back(ntfy, id)
    assert await told(iriis) == ["Good morning."] and not model.requests

    id, path = await call(iriis, 3600)
    for verb in ("answer", "decline"):
        assert (await iriis.http.post(f"{path}/{verb}")).status_code == 409
    assert (await iriis.post(f"{path}/cancel"))["status"] == "cancelled"
    assert (await iriis.http.post(f"{path}/answer")).status_code == 409
    assert (await iriis.http.delete(path)).status_code == 204
    for gone in (path, "/api/calls/nonsense"):
        assert (await iriis.http.get(gone)).status_code == 404


async def test_a_missed_alarm_rings_once_more_and_can_be_called_back(start_away, ntfy):
    iriis = await start_away(IRIIS_RING_SECONDS="0.5")
    id, path = await call(iriis)
    await reaches(iriis, path, "missed")
    second, _ = await iriis.items("/api/calls")
    await reaches(iriis, f"/api/calls/{second['id']}", "missed", again=id)
    await heard(ntfy, 2, title="Missed call")
    first, last = await told(iriis)
    assert "Wake up" in first and "once more" in first and "once more" not in last
    assert len(await iriis.items("/api/calls")) == 2

    back = await iriis.post(f"{path}/answer")
    assert back["status"] == "missed" and back["answered"]
    assert (await told(iriis))[-1] == "I called about this: Wake up"


async def test_calling_back_spares_the_second_ring(start_away):
    iriis = await start_away(IRIIS_RING_SECONDS="0.1", IRIIS_RING_AGAIN_SECONDS="300")
    _, path = await call(iriis)
    await reaches(iriis, path, "missed")
    await iriis.post(f"{path}/answer")
    assert [each["status"] for each in await iriis.items("/api/calls")] == ["cancelled", "missed"]


async def test_a_late_call_rings_only_while_it_still_would_have(iriis, ntfy):
    id, path = await call(iriis, 3600)
    await fall_due(iriis, "call", id, timedelta(seconds=90))
    await reaches(iriis, path, "ringing", late=True)

    stale, path = await call(iriis, 3600, repeat="daily")
    await fall_due(iriis, "call", stale, timedelta(days=3))
    assert not (await reaches(iriis, path, "missed", late=True))["rang"]
    await delivered(iriis)
    assert [each["sequence_id"] for each in await heard(ntfy, priority=5)] == [id]
    [message] = await told(iriis)
    assert "It did not ring." in message
    [following] = await iriis.items("/api/calls", status="scheduled")

    await iriis.post(f"{path}/cancel")
    await reaches(iriis, f"/api/calls/{following['id']}", "cancelled")
    await iriis.post(f"{path}/answer")
    assert (await told(iriis))[-1] == "I was to call about this: Wake up"


async def test_a_ring_that_was_unsent_at_a_crash_is_not_sent_long_after(iriis, ntfy):
    async with transaction(iriis.backend.db) as db:
        await deliveries.add(db, "ring", "Iriis is calling", text="Wake up", call=uuid4())
        await db.execute("UPDATE deliveries SET created = now() - interval '1 h'")
    await delivered(iriis)
    assert not [each for each in await ntfy.events() if each["event"] == "message"]


async def test_a_call_that_is_cancelled_and_deleted_at_once_is_still_taken_back(iriis, ntfy):
    id, _ = await call(iriis)
    await heard(ntfy, sequence_id=id)
    async with transaction(iriis.backend.db) as db:
        await deliveries.withdraw(db, call=UUID(id))
        await calls.delete_series(db, UUID(id))
    await taken_back(ntfy, id)
    assert await tables_with(iriis, "Wake up") == set()


async def test_a_repeat_is_in_the_owners_zone_and_follows_it(iriis, model):
    await iriis.http.patch("/api/setup", json={"timezone": "Pacific/Auckland"})
    model.script(
        Reply(calls=[("set_reminder", {"text": "Lunch", "when": "every day at 1 pm"})]),
        "I'll remind you every day at 1 pm.",
    )
    turn = await iriis.chat("Remind me of lunch every day at 1 pm.")
    assert turn.text == "I'll remind you every day at 1 pm."
    assert "13:00 (Pacific/Auckland), then every day" in texts(model.requests[-1], "tool")[0]
    await iriis.post("/api/tasks", title="News", goal="Sum it up.", repeat="every day at 1 pm")
    once = await iriis.post("/api/calls", when="tomorrow at 1 pm", reason="Once")

    for zone in ("Pacific/Auckland", "Europe/Berlin", "America/Los_Angeles"):
        await iriis.http.patch("/api/setup", json={"timezone": zone})
        for each in await iriis.items("/api/reminders") + await iriis.items("/api/tasks"):
            local = datetime.fromisoformat(each["at"]).astimezone(ZoneInfo(zone))
            assert (f"{local:%H:%M}", each["status"]) == ("13:00", "scheduled")
    assert (await iriis.items("/api/calls")) == [once]


async def test_a_reminder_needs_no_model_and_can_be_answered(iriis, model, ntfy):
    def eager(request):
        if texts(request, "tool") or "remind" not in texts(request, "user")[-1]:
            return "Very well."
        return Reply(calls=[("set_reminder", {"text": "remind: stretch", "when": "in 1 second"})])

    model.respond = eager
    await iriis.chat("In a second remind me to stretch.", conversation="desk")
    assert "stretch" in (await heard(ntfy))[0]["message"]
    assert len(model.requests) == 2 and len(await iriis.items("/api/reminders")) == 1

    await iriis.chat("yes", conversation="desk")
    assert "Reminder: remind: stretch" in texts(model.requests[-1], "assistant")[-1]


async def test_missed_reminders_come_once_and_say_when_they_were_due(iriis):
    made = await iriis.post("/api/reminders", when="every day at 9am", reason="Pills")
    await fall_due(iriis, "reminder", made["id"], timedelta(days=3))
    late = await reaches(iriis, f"/api/reminders/{made['id']}", "delivered", late=True)
    due = datetime.fromisoformat(late["at"]).astimezone(ZoneInfo(late["zone"]))

    [message] = await told(iriis)
    assert f"{due:%B %Y, %H:%M}" in message and "late" in message and "missed too" in message
    assert [e["at"] for e in await iriis.items("/api/reminders", status="scheduled")] == [
        made["at"]
    ]


async def test_a_promise_needs_its_own_kind_of_row(iriis, model):
    reminder = ("set_reminder", {"text": "Up", "when": "tomorrow 7am"})
    model.script(Reply(calls=[reminder]), *["I'll call you at 7."] * 2)
    assert "I'll call" not in (await iriis.chat("Call me tomorrow at 7am.")).text
    unclear = ("schedule_call", {"reason": "Up", "when": "at 7"})
    model.script(Reply(calls=[unclear]), *["I'll call you at 7."] * 2)
    assert "I'll call" not in (await iriis.chat("Call me at 7.")).text
    alarm = ("schedule_call", {"reason": "Up", "when": "tomorrow 7am"})
    model.script(Reply(calls=[alarm]), "Your alarm is set. I'll call you at 7.")
    assert (await iriis.chat("Wake me at 7am.")).text == "Your alarm is set. I'll call you at 7."

    def cancel_both(request):
        if request["messages"][-1]["content"].startswith("Cancelled"):
            return "I've cancelled both."
        ids = [line[1:9] for line in request["messages"][-1]["content"].splitlines()]
        return Reply(calls=[("cancel_scheduled", {"id": id}) for id in ids])

    model.script(Reply(calls=[("list_scheduled", {})]))
    model.respond = cancel_both
    assert (await iriis.chat("Cancel the alarm and the reminder.")).text == "I've cancelled both."
    rows = await iriis.items("/api/calls") + await iriis.items("/api/reminders")
    assert [each["status"] for each in rows] == ["cancelled"] * 2


async def test_a_bad_time_is_refused_with_its_cause(iriis):
    times = ({"when": "at 7"}, {"when": "2020-01-01T00:00:00Z"}, {})
    for body in (*times, {"repeat": "sometimes"}, {"repeat": "once"}):
        refused = await iriis.http.post("/api/calls", json={"reason": "Up"} | body)
        assert refused.status_code == 422 and len(refused.json()["detail"]) > 20
    assert await iriis.items("/api/calls") == []


async def test_no_kill_loses_a_call_or_a_reminder_or_doubles_one(processes, ntfy):
    processes.environment |= QUICK | {"NTFY_URL": ntfy.url, "IRIIS_RING_SECONDS": "600"}
    await processes.up()
    iriis = processes.client
    url = json.loads((processes.home / "running.json").read_text())["database_url"]
    db = await asyncpg.connect(url)
    await db.execute("BEGIN; LOCK sends IN SHARE MODE")  # Claimed, and not yet sent.
    reminder = await iriis.post("/api/reminders", when=within(0), reason="Stretch")
    await reaches(iriis, f"/api/reminders/{reminder['id']}", "delivered")
    first, path = await call(iriis, 1)
    await crash(processes)  # While scheduled.
    db.terminate()
    await reaches(iriis, path, "ringing")
    await heard(ntfy, sequence_id=first)

    second, other = await call(iriis, 1)
    await asyncio.sleep(0.2)
    await crash(processes, lose_temporal=True)  # While one rings, and one is scheduled.
    await reaches(iriis, other, "ringing")
    await heard(ntfy, sequence_id=second)
    assert (await iriis.post(f"{path}/answer"))["status"] == "answered"
    await taken_back(ntfy, first)

    processes.environment["IRIIS_RING_SECONDS"] = "1"
    await crash(processes)  # While it rings, and until it has rung out.
    await reaches(iriis, other, "missed")
    await taken_back(ntfy, second)
    await heard(ntfy, title="Missed call")
    assert len(await heard(ntfy, message="Reminder: Stretch")) == 1
    assert (await told(iriis)).count("Reminder: Stretch") == 1
