"""Questions that overlap, readings that waver, and what is deleted or lost on the way."""

import pytest

from iriis.activities import procedures
from iriis.store import camera_jobs, cameras, messages
from iriis.store.database import transaction
from tests.camera.filming import filming, verdict
from tests.camera.test_asking import BOILER, bar, eyes, iriis, sight  # noqa: F401
from tests.conversations.support import delete, listed, retry, tables_with
from tests.harness import eventually
from tests.receipts.conftest import mail, start_with_mail  # noqa: F401
from tests.standins.openai import Reply

# ruff: noqa: F811


async def begin(iriis, camera):
    steps = [{"instruction": "Close the valve"}]
    procedure = await iriis.post("/api/procedures", title="Shut down", steps=steps)
    await camera.send("begin", procedure=procedure["id"])
    await camera.until(lambda state: state["run"])


async def test_two_looks_at_one_moment_are_one_verdict_and_the_report_needs_no_start(iriis, eyes):
    held = [verdict("It is closed.", complete=True, pause_after=0) for _ in range(2)]
    eyes.verdicts += [*held, verdict(complete=True, pause_after=0)]
    async with filming(iriis) as camera:
        await begin(iriis, camera)
        for text in ("Is it closed?", "Is it, though?"):
            await camera.send("ask", text=text)
        for each in held:
            await eventually(each.paused)
        for each in held:
            each.resume.set()
        await camera.wait_for("done", 2)
        assert (camera.state["run"]["step"], camera.state["run"]["streak"]) == (0, 1)

        class Crashed:
            async def start_or_retry(self, kind, row):
                pass

        db = iriis.backend.db
        [open_camera] = await cameras.all_open(db)
        await procedures.move(db, Crashed(), open_camera, "skip", 0, None)
        [job] = (await camera_jobs.listed(db, None, 5)).items
    assert (job.kind, str(job.run)) == ("report", camera.state["run"]["id"])


async def test_a_wavering_reading_alerts_once_and_deletion_leaves_no_words(iriis, eyes):
    boiler = await iriis.post("/api/instruments", **BOILER)
    eyes.verdicts += [verdict(reading=bar(value)) for value in (3.1, 3.2, 3.0)]
    async with filming(iriis) as camera:
        await camera.send("set", coach=True, instrument=boiler["id"], goal="Feed the quokka")
        await camera.until(lambda state: len(state["readings"]) == 3)
        await camera.send("set", coach=False)
        await camera.until(lambda state: not state["coach"])
        assert len(camera.named("alert")) == len(camera.named("coach")) == 1

        await eventually(
            lambda: iriis.backend.db.fetchval("SELECT bool_and(status = 'done') FROM looks")
        )
        eyes.verdicts.append(verdict("A wombat."))
        assert (await camera.ask("What is this?"))["say"] == "A wombat."
        await delete(iriis, (await listed(iriis, "camera"))[-1]["id"])
        assert not await tables_with(iriis, "wombat")

        eyes.verdicts.append(held := verdict("Late.", pause_after=0))
        await camera.send("ask", text="Is that a quokka?")
        await eventually(held.paused)
        assert (await iriis.http.delete("/api/conversations/camera")).status_code == 204
        await eventually(held.left)
        await camera.until(lambda state: not state["goal"])
    assert not await tables_with(iriis, "quokka")


async def test_a_question_while_the_coach_speaks_does_not_deadlock(iriis, eyes):
    pool = iriis.backend.db
    waits = "SELECT true FROM pg_locks WHERE NOT granted AND $1 = ANY(pg_blocking_pids(pid))"
    async with filming(iriis) as camera:
        async with transaction(pool) as db:
            await cameras.lock(db, camera.hello["camera"])
            eyes.verdicts.append(verdict("A pan."))
            await camera.send("ask", text="What is this?")
            await eventually(lambda: pool.fetchval(waits, db.get_server_pid()))
            await messages.add_own(db, "camera", "Mind your sleeve.")
        assert (await camera.wait_for("answer"))["say"] == "A pan."


async def test_a_range_that_a_picture_may_have_dictated_needs_confirmation(iriis, eyes):
    await iriis.post("/api/instruments", **BOILER)
    eyes.verdicts.append(verdict("A label."))
    eyes.replies.append(Reply(calls=[("save_instrument", {"name": "Boiler", "high": 4})]))
    async with filming(iriis) as camera:
        await camera.send("ask", text="Save the instrument as this label says")
        assert "alerts depend" in str(await camera.wait_for("confirm"))
    assert [each["high"] for each in await iriis.items("/api/instruments")] == [2]


async def test_a_look_ends_with_its_turn_which_can_be_retried_with_the_photo(iriis, eyes):
    eyes.verdicts.append(held := verdict("Late.", pause_after=0))
    eyes.replies.append("A valve.")
    async with filming(iriis) as camera:
        await camera.send("ask", text="What is this?")
        turn = (await camera.wait_for("thinking"))["turn"]
        await eventually(held.paused)
        await iriis.post(f"/api/turns/{turn}/interrupt")
        await camera.wait_for("done")
        assert (await camera.wait_for("answer"))["say"] == ""
    assert (await retry(iriis, turn)).text == "A valve."
    assert len(eyes.looks) == len(eyes.turns) == 1 and "image_url" in str(eyes.turns[0])


@pytest.mark.slow
async def test_a_question_without_frames_is_told_so(iriis, eyes):
    async with filming(iriis, frame=None) as camera:
        assert "not sending pictures" in (await camera.ask("What is this?"))["say"]
    assert not eyes.looks


@pytest.mark.slow
async def test_a_look_survives_kill_9_and_is_answered_once(processes, eyes):
    eyes.verdicts += [held := verdict("Lost.", pause_after=0), verdict("A valve.")]
    await processes.up()
    async with filming(processes.client) as camera:
        await camera.wait_for("perception")
        await camera.send("ask", text="What is this?")
        turn = (await camera.wait_for("thinking"))["turn"]
        await eventually(held.paused)
        processes.kill_all()
    await processes.up()
    assert (await processes.client.follow(turn)).done["text"] == "A valve."
    assert len(await processes.client.messages("camera")) == 2
