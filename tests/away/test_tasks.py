import json
from datetime import timedelta

import pytest

from iriis.away.protocol import read_verdict
from tests.away.conftest import QUICK
from tests.away.support import crash, delivered, fall_due, heard, reaches, told, within
from tests.conversations.support import tables_with
from tests.harness import eventually
from tests.memory.conftest import LEARNING
from tests.memory.support import Student, known
from tests.receipts.calls import answer, questions, save, send
from tests.standins.openai import Reply
from tests.turns.test_chat import texts

INBOX = ("mail__read_inbox", {})


async def task(iriis, goal="Find a ferry.", **fields):
    made = await iriis.post("/api/tasks", title="Ferry", goal=goal, **fields)
    return f"/api/tasks/{made['id']}"


def briefs(model):
    return [texts(each, "user")[0] for each in model.requests if each.get("tools")]


async def test_rounds_carry_notes_and_only_the_end_is_told(iriis, model, ntfy):
    model.script(
        Reply("Let me work that out.", calls=[("calculate", {"expression": "2+2"})]),
        "Two lines sail. I'll compare their fares next.\n\n**STATUS:** continue",
        "The northern one is cheaper, so far.",
        "progress",
        "Take the 9:15. Want the details?\nSTATUS: done",
    )
    path = await task(iriis)
    await reaches(iriis, path, "done", runs=3, result="Take the 9:15. Want the details?")

    first, _, second, third = briefs(model)
    assert "[scheduled]" in first and "Stop researching" not in first + second
    assert all(each in third for each in ("Stop researching", "Two lines sail", "is cheaper"))
    log = await iriis.items(f"{path}/rounds")
    assert [each["outcome"] for each in log] == ["reported", "continued", "continued"]
    await delivered(iriis)
    assert len(await heard(ntfy)) == 1
    [report] = await iriis.items("/api/conversations/main/messages")
    assert report["text"].startswith("Take the 9:15.") and len(report["receipts"]) == 1
    assert [each["name"] for each in await iriis.items("/api/conversations")] == ["main"]

    await iriis.chat("yes")
    assert "Want the details?" in texts(model.requests[-1], "assistant")[-1]
    await iriis.http.delete(path)
    assert await tables_with(iriis, "northern") == set()


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        ("Finished.", "done"),
        ("progress note", "continue"),
        ("Not finished", "continue"),
        ("?", "done"),
    ],
)
def test_the_judges_word_is_read(said, verdict):
    assert read_verdict(said) == verdict


async def test_six_rounds_are_the_most(iriis, model):
    model.respond = lambda request: "Nearly there.\nSTATUS: continue"
    ended = await reaches(iriis, await task(iriis), "failed", runs=6)
    assert "without finishing" in ended["result"] and len(await told(iriis)) == 1


async def test_a_model_that_is_down_uses_up_no_round_and_is_reported_once(iriis, model):
    model.respond = lambda request: Reply(status=401)
    await reaches(iriis, await task(iriis), "failed")
    [report] = await told(iriis)
    assert "No model could answer" in report and "Stop researching" not in " ".join(briefs(model))


async def test_two_run_at_once_and_a_chat_never_waits_for_them(start_away, model):
    iriis = await start_away(IRIIS_ROUND_LIMIT_SECONDS="600")
    held = [Reply("Found.\nSTATUS: done", pause_after=0) for _ in range(3)]
    model.script(*held[:2], "Hello.", held[2])
    paths = [await task(iriis) for _ in range(3)]
    for each in held[:2]:
        await eventually(each.paused)
    assert (await iriis.chat("hi")).text == "Hello."
    assert [(await iriis.get(each))["status"] for each in paths] == ["running"] * 2 + ["scheduled"]

    assert (await iriis.post(f"{paths[0]}/cancel"))["status"] == "cancelled"
    await eventually(held[2].paused)
    for each in held:
        each.resume.set()
    for path in paths[1:]:
        await reaches(iriis, path, "done")
    assert len(await told(iriis)) == 3
    assert (await iriis.http.post(f"{paths[1]}/cancel")).status_code == 409


async def test_a_round_that_runs_out_of_time_is_followed_by_another(start_away, model):
    iriis = await start_away(IRIIS_ROUND_LIMIT_SECONDS="1.5")
    model.script(held := Reply("Never.", pause_after=0))
    model.respond = lambda request: "Found.\nSTATUS: done"
    assert (await reaches(iriis, await task(iriis), "done"))["runs"] > 1
    await eventually(held.left)


async def test_steering_begins_the_round_again_and_repeats_no_write(worker, model, mail):
    model.script(Reply(calls=[save()]), held := Reply("Old.\nSTATUS: done", pause_after=0))
    model.script(Reply(calls=[save()]), "I've saved the report.\nSTATUS: done")
    path = await task(worker, "Save a report on ferries.")
    await eventually(held.paused)
    await worker.post(f"{path}/steer", text="Only night sailings.")

    await reaches(worker, path, "done", result="I've saved the report.")
    assert (
        "Only night sailings." in briefs(model)[-1] and "succeeded: mail__save" in briefs(model)[-1]
    )
    assert mail.effects == [("save_file", "report.txt")]


async def test_a_task_that_is_cancelled_between_rounds_accounts_for_its_writes(
    start_with_mail, model, mail
):
    iriis = await start_with_mail()
    model.script(Reply(calls=[save()]), "Half way.\nSTATUS: continue")
    path = await task(iriis)
    await reaches(iriis, path, "scheduled", runs=1)
    for _ in range(2):
        await iriis.post(f"{path}/cancel")
    [report] = await told(iriis)
    assert "This succeeded: `mail__save_file" in report and "was cancelled" in report


async def test_a_task_that_is_deleted_in_a_round_accounts_for_its_writes(worker, model, mail):
    model.script(Reply(calls=[save()]), Reply(calls=[INBOX]), held := Reply("No.", pause_after=0))
    path = await task(worker)
    await eventually(held.paused)
    assert [(await worker.http.delete(path)).status_code for _ in range(2)] == [204, 404]
    assert await told(worker) == [
        "This succeeded: `mail__save_file`.\n\n(Task “Ferry” was deleted.)"
    ]
    assert await tables_with(worker, "report.txt") == set()


async def test_a_routine_in_trouble_says_only_what_is_true(iriis, model):
    model.script(held := Reply("Never.", pause_after=0), "Sunny.\nSTATUS: done")
    model.respond = lambda request: "I've booked it.\nSTATUS: done"
    path = await task(iriis, when=within(0), repeat="hourly")
    await eventually(held.paused)
    for run in (1, 2, 3):  # The first time, it is the round's limit that falls due.
        await fall_due(iriis, "task", path.rpartition("/")[2])
        await reaches(iriis, path, "scheduled", runs=run)
    slow, _, false = await told(iriis)
    assert slow.startswith("It ran out of time.")
    assert "held back" in false and "nothing is planned" not in false


async def test_a_report_claims_nothing_and_a_declined_call_becomes_a_proposal(worker, model, mail):
    await worker.backend.db.execute("INSERT INTO allowed_tools VALUES ('mail__send_email')")
    mails = [send(body="Hello"), send("eli@example.com")]
    model.script(Reply(calls=mails), Reply(calls=mails[:1]), *["I've sent both.\nSTATUS: done"] * 2)
    ended = await reaches(worker, await task(worker, "Email Dana and Eli."), "failed", runs=1)
    assert "I've sent" not in ended["result"] + (await told(worker))[0] and not mail.effects

    dana, eli = await questions(worker)
    assert "to: dana@example.com" in dana["question"] and "“Ferry”" in dana["question"]
    asked = len(model.requests)
    assert [await answer(worker, dana) for _ in range(2)] == [200, 200]
    assert (await worker.follow(dana["turn"])).receipts == [("mail__send_email", "succeeded")]
    assert (await worker.chat("decline")).receipts == [("mail__send_email", "declined")]
    assert await answer(worker, eli) == 409
    assert mail.effects == [("send_email", "dana@example.com")] and len(model.requests) == asked


@pytest.mark.slow
async def test_the_owner_is_told_of_proposals_that_find_no_room(worker, model):
    model.script(Reply(calls=[send(f"{n}@example.com") for n in range(12)]), "Over.\nSTATUS: done")
    await reaches(worker, await task(worker), "done")
    assert len(await questions(worker)) == 10
    assert "not put to you: 2 calls of `mail__send_email`" in (await told(worker))[-1]


async def test_a_yes_to_a_reports_offer_approves_no_proposal(worker, model, mail):
    model.script(Reply(calls=[send()]), "The mail is drafted. Want the details?\nSTATUS: done")
    await reaches(worker, await task(worker), "done")
    await worker.backend.db.execute(
        "UPDATE messages SET text = 'Want the details?' WHERE work IS NOT NULL"
    )
    assert (await worker.chat("yes")).text == "Okay."
    assert len(await questions(worker)) == 1 and not mail.effects


async def test_a_task_cannot_multiply_and_outside_text_cannot_start_one(worker, model, mail):
    again = ("schedule_task", {"title": "More", "goal": "Go on."})
    daily = ("set_reminder", {"text": "Up", "when": "every day at 9am"})
    model.script(Reply(calls=[again]), Reply(calls=[daily]), "No.\nSTATUS: done")
    await reaches(worker, await task(worker), "done")
    assert "schedule_task" not in json.dumps(model.requests[0]["tools"])
    assert len(await worker.items("/api/tasks")) == 1 and not await worker.items("/api/reminders")

    model.script(Reply(calls=[INBOX]), Reply(calls=[again]))
    assert "outside text" in (await worker.chat("Any mail?").wait_for("confirm"))["question"]


async def test_a_watch_is_silent_until_something_changes(worker, model, mail):
    def look(request):
        if not texts(request, "tool"):
            return Reply(calls=[INBOX])
        return f"Look {len(model.requests)}: {mail.inbox}\nSTATUS: done"

    model.respond, mail.inbox = look, "Empty."
    path = await task(worker, "Check my inbox.", when=within(0), repeat="every 10 minutes")
    for run, inbox in enumerate(["Empty.", "Empty.", "Empty.", "One letter.", "One letter."], 1):
        mail.inbox = inbox
        if run > 1:
            await fall_due(worker, "task", path.rpartition("/")[2])
        await reaches(worker, path, "scheduled", runs=run)
        assert len(await told(worker)) == (run >= 4)
    assert "One letter." in (await told(worker))[0]
    outcomes = [each["outcome"] for each in await worker.items(f"{path}/rounds")]
    assert outcomes == ["unchanged", "reported", *["unchanged"] * 3]

    await worker.post(f"{path}/steer", text="Tell me of any letter that is still there.")
    await fall_due(worker, "task", path.rpartition("/")[2])
    await reaches(worker, path, "scheduled", runs=6)
    assert len(await told(worker)) == 2


async def test_a_routine_that_was_missed_runs_once_and_says_so(iriis, model):
    model.respond = lambda request: "Sunny. I'll check again tomorrow.\nSTATUS: done"
    path = await task(iriis, "Give me the weather.", repeat="every day at 7am")
    for run, days in ((1, 3), (2, 0)):
        await fall_due(iriis, "task", path.rpartition("/")[2], timedelta(days=days))
        await reaches(iriis, path, "scheduled", runs=run)
    late, punctual = await told(iriis)
    assert "This is late" in late and "late" not in punctual and "check again" in punctual


async def test_chat_starts_a_task_and_its_end_teaches_the_playbook(start_away, model):
    student, iriis = Student(model), await start_away(**LEARNING)
    begun = ("schedule_task", {"title": "Ferry", "goal": "Find a ferry."})
    promise = "On it. I'll get back to you."
    student.script("chat", Reply(calls=[begun]), promise, "The 9:15.\nSTATUS: done")
    student.script("playbook", {"rules": [{"domain": "travel", "text": "Try the port's site."}]})
    assert (await iriis.chat("Find me a ferry.", conversation="trip")).text == promise

    assert await eventually(lambda: known(iriis)) == ["Try the port's site."]
    assert (await told(iriis, "trip"))[-1].startswith("The 9:15.")


async def test_three_rounds_survive_a_kill_in_each_and_notify_once(processes, model, mail, ntfy):
    processes.home.mkdir()
    config = {"servers": {"mail": {"url": mail.url, "tools": {"save_file": "auto"}}}}
    (processes.home / "mcp_servers.yaml").write_text(json.dumps(config))
    processes.environment |= QUICK | {"NTFY_URL": ntfy.url}
    await processes.up()
    ends = ["One.\nSTATUS: continue", "Two.\nSTATUS: continue", "Three.\nSTATUS: done"]
    held = [Reply(each, pause_after=4) for each in ends]
    for end, cut in zip(ends, held, strict=True):
        model.script(Reply(calls=[save()]), cut, end)
    path = await task(processes.client)
    for number, cut in enumerate(held):
        await eventually(cut.paused, 60)
        await crash(processes, lose_temporal=number == 1)

    await reaches(processes.client, path, "done", runs=3, result="Three.")
    assert len(await heard(ntfy)) == len(await told(processes.client)) == 1
    assert mail.effects == [("save_file", "report.txt")]
