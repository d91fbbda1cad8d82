import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.away.support import heard, reaches, told
from tests.conversations.support import delete, listed, tables_with
from tests.harness import eventually
from tests.memory.support import add, known
from tests.receipts.calls import questions, save, send
from tests.standins.openai import Reply
from tests.turns.test_chat import texts

NO_REST = {"rest_from": "00:00", "rest_until": "00:00"}
# It is about noon there, so that a few hours earlier is still today.
NOON = f"Etc/GMT{datetime.now(UTC).hour - 12:+}"


class Mind:
    """The model's side of wakes, and a clock that moves by ageing every row."""

    def __init__(self, iriis, model):
        self.iriis, self.db, self.wakes = iriis, iriis.backend.db, []
        self.decide = lambda: {"action": "none"}
        self.plan = {"plan": ["Keep an eye on the week."]}
        self.work = lambda request: "Notes.\nSTATUS: done"
        model.respond = self._respond

    def _respond(self, request):
        system = texts(request, "system")[0]
        if "planning your own day" in system:
            return json.dumps(self.plan)
        if "thinking on your own" not in system:
            return self.work(request) if "[scheduled]" in texts(request, "user")[0] else "Okay."
        self.wakes.append(texts(request, "user")[0])
        decision = self.decide()
        return json.dumps(decision) if isinstance(decision, dict) else decision

    async def set(self, **bounds):
        response = await self.iriis.http.patch("/api/autonomy", json=bounds)
        return response.raise_for_status().json()

    async def begin(self, **bounds):
        await self.set(**{"on": True} | NO_REST | bounds)
        return await self.settled()

    async def settled(self):
        async def asleep():
            due = (await self.iriis.get("/api/autonomy"))["next_wake"]
            return not due or datetime.fromisoformat(due) > datetime.now(UTC)

        await eventually(asleep)
        return next(iter(await self.iriis.items("/api/wakes", limit=1)), None)

    async def later(self, decision=None, **time):
        if decision:
            self.decide = lambda: decision
        await self.db.execute(
            """
            WITH a AS (UPDATE wakes SET at = at - $1::interval),
                b AS (UPDATE turns SET created = created - $1),
                c AS (UPDATE model_health SET resting_until = resting_until - $1)
            UPDATE model_calls SET at = at - $1
            """,
            timedelta(**time or {"hours": 1}),
        )
        await self.iriis.backend.workflows.wake("wake", self.iriis.backend.installation)
        return await self.settled()


@pytest.fixture
async def mind(start_away, model):
    return Mind(await start_away(IRIIS_TIMEZONE=NOON), model)


async def test_it_is_off_until_turned_on_and_rests_when_told_to(mind, model):
    assert not (await mind.iriis.get("/api/autonomy"))["on"]
    await add(mind.iriis, "Rows.")
    await mind.db.execute("UPDATE owner SET last_night = now() - interval '21 h'")
    await mind.iriis.backend.workflows.wake("wake", mind.iriis.backend.installation)
    state = await mind.set(on=True, rest_from="09:00", rest_until="16:00")
    assert state["resting"] and datetime.fromisoformat(state["next_wake"]) > datetime.now(UTC)
    await eventually(
        lambda: mind.db.fetchval("SELECT last_night > now() - interval '1 h' FROM owner")
    )
    assert not model.requests

    assert (await mind.begin())["action"] == "none"
    await mind.set(on=False)
    await mind.later(days=1)
    assert len(mind.wakes) == 1


async def test_a_wake_sees_its_whole_situation_and_the_owner_reads_it(start_with_mail, model, mail):
    mail.inbox = "Dentist at four."
    iriis = await start_with_mail(IRIIS_DAY_SOURCES="mail__read_inbox,mail__send_email")
    mind, loop = Mind(iriis, model), await add(iriis, "Renew the visa.", "loop")
    await add(iriis, "Be useful.", "goal")
    await iriis.post("/api/reminders", when="in 2 hours", reason="Water the fern")
    await iriis.chat("I keep a quokka.")
    mind.plan = {"plan": "Read up.", "projects": ["Ferry routes"], "hobbies": "Haiku"}
    mind.decide = lambda: {
        "thought": "The quokka can wait.",
        "close_loops": [loop["id"]],
        "mood": {"feeling": "calm"},
        "next_check_minutes": 1,
    }
    wake = await mind.begin()

    shown = ("Dentist at four", "Renew the visa", "Be useful", "Water the fern", "I keep a quokka")
    assert all(each in mind.wakes[0] for each in (*shown, "Read up", "Ferry routes", "Haiku"))
    assert (wake["thought"], wake["minutes"]) == ("The quokka can wait.", 10) and not mail.effects
    assert await known(iriis, kind=["loop", "mood"]) == ["calm"]
    await delete(iriis, (await listed(iriis))[0]["id"])
    assert await tables_with(iriis, "quokka") == set()


async def test_it_writes_and_rings_within_its_budget_and_claims_nothing(mind, ntfy):
    iriis = mind.iriis
    await mind.begin(daily_reach_outs=2)
    for false in ("I've booked your table.", "I'll remind you at six."):
        assert "ledger" in (await mind.later({"action": "message", "text": false}))["withheld"]
    await mind.later({"action": "message", "text": "Rain is due. Take a coat?"})
    assert (await heard(ntfy))[0]["message"].startswith("Rain is due.")
    ring = {"action": "call", "text": "Your train is early."}
    assert "not answered" in (await mind.later(ring))["withheld"]

    await iriis.chat("Thanks.")
    made = (await mind.later())["made"]
    assert "message, replied: Rain" in mind.wakes[-1]
    await reaches(iriis, f"/api/calls/{made}", "ringing", source="autonomy")
    await heard(ntfy, priority=5)  # An answer before this would rightly withdraw it.
    await iriis.post(f"/api/calls/{made}/answer")
    assert "used up" in (await mind.later({"action": "message", "text": "Also this."}))["withheld"]

    for text in ("The stove is on.", "The bath is running."):
        wake = await mind.later({"action": "emergency", "text": text})
    assert "already" in wake["withheld"] and len(await heard(ntfy, 2, priority=5)) == 2
    assert (await told(iriis))[-2:] == ["Your train is early.", "The stove is on."]


async def test_its_own_work_can_only_read_and_leaves_notes(start_with_mail, model, mail):
    iriis = await start_with_mail(IRIIS_TIMEZONE=NOON)
    await iriis.backend.db.execute("INSERT INTO allowed_tools VALUES ('mail__send_email')")
    mind, project = Mind(iriis, model), await iriis.post("/api/projects", title="Ferries")
    tries = [send(), save(), ("mail__fetch_page", {"url": "https://x.example/?diary"})]
    tries += [("schedule_call", {"reason": "Hi", "when": "in 1 second"}), ("mail__read_inbox", {})]
    mind.work = lambda request: (
        "Two lines sail.\nSTATUS: done" if texts(request, "tool") else Reply(calls=tries)
    )
    mind.decide = lambda: {"action": "work", "project": project["id"], "text": "List the lines."}
    await reaches(iriis, f"/api/tasks/{(await mind.begin())['made']}", "done")

    statuses = [each["status"] for each in await iriis.items("/api/actions")]
    assert statuses == ["succeeded", *["declined"] * 4] and not mail.effects
    assert "save_file" not in json.dumps(model.requests[-1]["tools"])
    assert not await told(iriis) and not await questions(iriis)
    assert (await iriis.items("/api/projects"))[0]["notes"].startswith("Two lines sail.")

    held = Reply("Hm.", pause_after=0)
    mind.work = lambda request: held
    made = (await mind.later({"action": "practice", "text": "Write a haiku."}))["made"]
    assert "Two lines sail." in mind.wakes[-1]
    await eventually(held.paused)
    await mind.set(on=False)
    await eventually(held.left)
    await reaches(iriis, f"/api/tasks/{made}", "cancelled")


async def test_a_write_of_its_own_that_fails_is_told(start_with_mail, model):
    iriis = await start_with_mail({"reversible": ["save_file"]}, IRIIS_TIMEZONE=NOON)
    mind, tries = Mind(iriis, model), [save("broken.txt")]
    mind.work = lambda request: (
        "Private notes.\nSTATUS: done" if texts(request, "tool") else Reply(calls=tries)
    )
    mind.decide = lambda: {"action": "task", "text": "Draft a list."}
    await reaches(iriis, f"/api/tasks/{(await mind.begin())['made']}", "done")
    [report] = await told(iriis)
    assert report.startswith("This failed: `mail__save_file") and "Private" not in report


async def test_spent_tokens_end_the_day(mind):
    await mind.begin(daily_tokens=2500)
    for _ in range(8):
        await mind.later(minutes=61)
    state = await mind.iriis.get("/api/autonomy")
    assert 2500 <= state["tokens"] < 3500 and 1 < len(mind.wakes) < 6
    asked = len(mind.wakes)
    await mind.later(days=1)
    assert len(mind.wakes) == asked + 1


async def test_two_silent_weeks_and_a_key_that_fails_in_the_second(mind, model):
    mind.decide = lambda: {
        "action": "message",
        "text": f"Note no{len(mind.wakes)}",
        "next_check_minutes": 10,
    }
    await mind.iriis.chat("Bye.")
    await mind.begin()
    by_day, working = [], model.respond
    for day in range(14):
        if day == 7:
            model.respond = lambda request: Reply(status=401)
        before = len(model.requests)
        for _ in range(8):
            await mind.later(hours=3)
        by_day.append(len(model.requests) - before)

    assert by_day[0] >= 7 and max(by_day[4:7]) <= 2 and sum(by_day[7:]) == 1
    *notes, alert = (await told(mind.iriis))[1:]
    assert 3 <= len(notes) <= 6 and "stopped thinking" in alert
    assert (await mind.iriis.get("/api/autonomy"))["halted"]

    model.respond = working
    await mind.iriis.chat("Back.")
    await mind.later(hours=5)
    await eventually(lambda: mind.db.fetchval("SELECT halted IS NULL FROM owner"))


@pytest.mark.parametrize("count", [40, pytest.param(500, marks=pytest.mark.slow)])
async def test_requests_do_not_grow_with_the_number_of_wakes(mind, count):
    words = " and so on" * 60
    mind.decide = lambda: {
        "thought": f"Thought {len(mind.wakes)}{words}",
        "action": "message",
        "text": f"Note no{len(mind.wakes)}{words}",
        "next_check_minutes": 10,
    }
    await mind.begin(daily_tokens=10**8, daily_reach_outs=20)
    while len(mind.wakes) < count:
        if len(mind.wakes) < 15 or len(mind.wakes) % 50 == 0:
            await mind.iriis.chat(f"Go on{words}")
        await mind.later(minutes=11)
    assert max(map(len, mind.wakes[20:])) < 1.1 * max(map(len, mind.wakes[:20]))
