"""Steps, timers and signals, and what becomes of a flow that breaks or is edited."""

import asyncio
from datetime import timedelta
from uuid import UUID

import psutil
import pytest

from iriis.activities import flow_runs
from iriis.activities.flow_attempt import Attempt, OvertakenError
from iriis.activities.sweep import sweep_jobs
from iriis.store import jobs
from tests.harness import eventually
from tests.turns.test_replay import check, handle_of

COUNT = """
def count(word):
    with open("runs", "a") as runs:
        print(word, file=runs)
    print("This disturbs nothing.")
    return {"z": word, "a": (1, 2)}
"""


def runs(flow):
    file = flow.file.parent.parent / "runs"
    words = file.read_text().split()
    file.unlink()
    return words


async def test_a_replay_gets_the_same_results_and_runs_no_step_twice(flow, request):
    job = await flow.start(
        """
        began = ctx.now()
        first = ctx.step("count", count, inp["word"])
        for _ in range(2):
            ctx.step("count", count, "loop")
            try:
                ctx.sleep(0.2)
            except BaseException:
                return "swallowed"
        ctx.sleep(began)
        ctx.tell(ctx.read("board"))
        return [list(first.items()), (ctx.now() - began).total_seconds() >= 0.4]
        """,
        COUNT,
        until="done",
        word="porcupine",
    )
    assert job["result"] == [[["z", "porcupine"], ["a", [1, 2]]], True]
    assert runs(flow) == ["porcupine", "loop", "loop"]
    told, ending = await flow.told()
    assert told.startswith("Nothing yet.")
    assert "porcupine" in ending

    handle = handle_of(flow.iriis, "flow", flow.id)
    await handle.result()
    events = (await handle.fetch_history()).events
    assert not any(b"porcupine" in each.SerializeToString() for each in events)
    await check(request, "flow", handle)


async def test_signals_are_kept_in_order_and_taken_once(flow):
    job = await flow.start(
        """
        ctx.wait_for("go")
        got = [ctx.wait_for("item"), ctx.wait_for("item")]
        try:
            got.append(ctx.wait_for("item", timeout=0.1))
        except TimeoutError:
            ctx.sleep(0.1)
        return got
        """
    )
    assert job["waits_for"] == {"kind": "signal", "name": "go", "until": None}
    for payload in (1, 1, None):
        sent = {"flow": "clerk/test", "name": "item", "payload": payload, "id": str(payload)}
        assert await flow.iriis.post("/api/flows/signal", **sent) == {"jobs": [flow.id]}
    assert (await flow.do("signal", "done", name="go"))["result"] == [1, None]
    late = await flow.iriis.http.post(f"/api/jobs/{flow.id}/signal", json={"name": "go"})
    assert late.status_code == 409


async def test_the_sweep_makes_up_for_a_lost_wake(flow):
    await flow.start('return ctx.wait_for("go")')
    backend = flow.iriis.backend
    await jobs.add_signal(backend.db, UUID(flow.id), "go", "found", False, 1)
    await sweep_jobs(backend.db, backend.workflows, timedelta(0))
    assert (await flow.until("done"))["result"] == "found"


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("x = 1\nreturn {}['key']", "test.py:3: KeyError: 'key'"),
        ("raise SystemExit(3)", "test.py:2: SystemExit: 3"),
        ("import os; os._exit(3)", "exited with 3 before its first step"),
        ("import os; ctx.step('die', os.abort)", "killed by signal 6 in the step “die”"),
        ("return {1, 2}", "must be JSON"),
        ("ctx.step('big', lambda: 'x' * 1_000_001)", "over 1,000,000 characters"),
        ("ctx.step('outer', lambda: ctx.now())", "Move this call into `run`"),
        ("ctx.read('diary')", "no source “diary”. It has: board"),
        ("ctx.ask_expert('nobody', 'Hello.')", "no expert “nobody”"),
        ("import datetime; ctx.sleep(datetime.datetime.max)", "has no zone"),
        ("import datetime as d; ctx.sleep(d.datetime.max.replace(tzinfo=d.UTC))", "2 to 9998"),
        ("ctx.effect('save', 'mail__svae_file', {})", "no tool “mail__svae_file”"),
    ],
)
async def test_a_flow_that_breaks_parks_and_says_where(flow, body, problem):
    job = await flow.start(body, until="parked")
    assert problem in job["problem"]
    assert "is parked" in (await flow.told())[0]


async def test_a_flow_that_never_returns_is_ended(flow, monkeypatch):
    monkeypatch.setattr(flow_runs, "_SECONDS_BETWEEN_STEPS", 0.3)
    assert "ran for over 0.3 s" in (await flow.start("while True: pass", until="parked"))["problem"]


async def test_a_failed_step_is_taken_anew_by_a_resume_unless_the_flow_caught_it(flow):
    job = await flow.start(
        """
        try:
            ctx.step("caught", lambda: count("caught") / 0)
        except Exception:
            return ctx.step("read", lambda: open("later").read())
        """,
        COUNT,
        until="parked",
    )
    assert "test.py:5: FileNotFoundError" in job["problem"]
    (flow.file.parent.parent / "later").write_text("here")
    assert (await flow.do("resume", "done"))["result"] == "here"
    assert runs(flow) == ["caught"]


A, B = 'ctx.step("a", count, "a")\n', 'ctx.step("b", count, "b")\n'
WAIT = 'ctx.wait_for("go")\n'


@pytest.mark.parametrize(
    ("edited", "problem", "run_again"),
    [
        (A + B.replace('"b")', '"c")') + WAIT, "the step “b” has other code or arguments", ["c"]),
        (B + A + WAIT, "the step “a” was removed, or moved to after the step “b”", []),
        (A + B, "now ends before the wait for “go”", []),
    ],
)
async def test_a_change_under_a_waiting_job_parks_it(flow, edited, problem, run_again):
    await flow.start(A + B + WAIT, COUNT)
    flow.write(edited, COUNT)
    assert problem in (await flow.do("signal", "parked", name="go"))["problem"]
    await flow.do("resume", "done")
    assert runs(flow) == ["a", "b", *run_again]


async def test_cancelling_ends_a_long_step_and_fences_off_its_attempt(flow):
    await flow.start('import time; ctx.step("long", time.sleep, 60)', until="running")
    await eventually(lambda: jobs.steps(flow.iriis.backend.db, UUID(flow.id)))
    stale = Attempt(flow.iriis.backend, await jobs.find(flow.iriis.backend.db, UUID(flow.id)))
    [child] = [e for e in psutil.Process().children() if "iriis.flows.child" in e.cmdline()]
    job = await flow.do("cancel", "cancelled")
    await eventually(lambda: not child.is_running())
    assert job["steps"][0]["status"] == "stopped"
    with pytest.raises(OvertakenError):
        await stale.save((await stale.load())[0].ended_as("done", None))


async def test_starting_is_idempotent_and_bad_requests_are_refused(flow):
    flow.write('ctx.wait_for("go")')
    new, post = {"flow": "clerk/test", "id": "once"}, flow.iriis.http.post
    first, second = await asyncio.gather(*(flow.iriis.post("/api/jobs", **new) for _ in range(2)))
    assert first["id"] == second["id"]
    assert (await flow.iriis.items("/api/flows"))[0]["open_jobs"] == 1
    assert (await post("/api/jobs", json=new | {"input": 1})).status_code == 409
    assert "clerk/test" in (await post("/api/jobs", json={"flow": "tset"})).json()["detail"]
    assert (await post(f"/api/jobs/{first['id']}/resume")).status_code == 409
    assert (await post("/api/jobs/none/cancel")).status_code == 404
    headers, body = {"content-type": "application/json"}, '{"flow": "clerk/test", "input": NaN}'
    assert (await post("/api/jobs", content=body, headers=headers)).status_code == 422
