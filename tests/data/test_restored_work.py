"""Work that comes back from a backup cannot know what it went on to do."""

import pytest

from iriis.store import restored
from iriis.store.database import transaction
from tests.conftest import create_database
from tests.data.living import Model, calls, furnish, reached
from tests.harness import environment_for, eventually, in_process
from tests.receipts.calls import answer, questions, save

FLOWS = {
    "waits": 'ctx.wait_for("go")',
    "sleeps": "ctx.sleep(86400)",
}
DELEGATE = ("delegate", {"expert": "clerk", "brief": "File it."})


@pytest.mark.parametrize(
    ("status", "step", "hours", "in_doubt"),
    [("waiting", "sleep", 1, 0), ("waiting", "sleep", -1, 1), ("waiting", "signal", 1, 1),
     ("parked", "sleep", 1, 1), ("done", "sleep", -1, 0)],
)  # fmt: skip
async def test_only_a_flow_that_could_have_moved_is_in_doubt(db, status, step, hours, in_doubt):
    async with transaction(db) as restoring:
        await restoring.execute(
            """
            WITH job AS (
                INSERT INTO jobs VALUES (gen_random_uuid(), 'a/b', NULL, 'main', '{}', 'flow',
                    false, $1, 0, NULL, NULL, NULL, NULL, now(), now()) RETURNING id)
            INSERT INTO job_steps SELECT id, id, 0, $2, '', '', NULL, 'waiting', NULL,
                now() + make_interval(hours => $3), false, now() FROM job
            """,
            *(status, step, hours),
        )
        assert await restored._doubt_work(restoring) == in_doubt


@pytest.mark.slow
async def test_it_asks_before_a_write_that_needs_no_leave(
    tmp_path, postgres_url, temporal_address, model, mail
):
    scripted, url = Model(model), await create_database(postgres_url)
    environment = environment_for(furnish(tmp_path), model) | {"MAIL_URL": mail.url}
    for name, wait in FLOWS.items():
        (tmp_path / f"experts/office/clerk/flows/{name}.py").write_text(
            f"def run(ctx, inp):\n    {wait}\n    ctx.effect('save', *{save(name)!r})\n"
        )

    async def warned(conversation):
        [question] = await eventually(lambda: questions(iriis, conversation))
        assert "restored from a backup" in question["question"]
        return question

    async with in_process(environment, url, temporal_address) as iriis:
        db, jobs, tasks = iriis.backend.db, {}, {}
        for name in FLOWS:
            jobs[name] = await iriis.post("/api/jobs", flow=f"clerk/{name}", conversation=name)
        for name in ("due", "later"):
            task = {"title": name, "goal": "Save it.", "when": "in 9 days", "conversation": name}
            tasks[name] = (await iriis.post("/api/tasks", **task))["id"]
        for job in jobs.values():
            await reached(iriis, f"/api/jobs/{job['id']}", "waiting")
        scripted.script(iriis=[held := calls(DELEGATE)], clerk=[calls(save("expert"))])
        held.pause_after = 0
        turn = iriis.chat("Have it filed.")
        await eventually(held.paused)

        fall_due = "UPDATE tasks SET at = now(), due = now() WHERE title = $1 RETURNING id"
        async with transaction(db) as restoring:
            due = await restoring.fetchval(fall_due, "due")
            assert (await restored.settle(restoring, renamed=False)).work == 3

        held.resume.set()
        assert await answer(iriis, await warned("main"), approve=False) == 200
        await turn

        await iriis.post(f"/api/jobs/{jobs['waits']['id']}/signal", name="go")
        question = await warned("waits")
        scripted.script(task=[calls(save("due"))])
        await iriis.backend.workflows.wake("task", due)
        assert "Proposed by" in (await warned("due"))["question"] and mail.effects == []
        await answer(iriis, question)
        await reached(iriis, f"/api/jobs/{jobs['waits']['id']}", "done")

        # Neither new work nor what was still waiting for its time is held up.
        scripted.script(iriis=[calls(save("new"))], task=[calls(save("later"))])
        await iriis.chat("Save this too.")
        await iriis.backend.workflows.wake("task", await db.fetchval(fall_due, "later"))
        await eventually(lambda: len(mail.effects) == 3)
    assert [path for _, path in mail.effects] == ["waits", "new", "later"]
