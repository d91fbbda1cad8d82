"""A workflow that was running before an upgrade must replay after it."""

import json
import re
from pathlib import Path

import pytest
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer, UnsandboxedWorkflowRunner

from iriis.worker import WORKFLOWS
from tests.away.support import within
from tests.away.test_autonomy import Mind
from tests.harness import eventually
from tests.memory.conftest import LEARNING
from tests.memory.test_nights import night
from tests.standins.openai import Reply
from tests.turns.test_chat import NOTE, SUM

HISTORIES = Path(__file__).parent.parent / "histories"


async def replay(history):
    replayer = Replayer(workflows=WORKFLOWS, workflow_runner=UnsandboxedWorkflowRunner())
    await replayer.replay_workflow(history)


@pytest.mark.parametrize("path", sorted(HISTORIES.glob("*/*.json")), ids=lambda path: path.stem)
async def test_a_recorded_history_replays(path):
    await replay(WorkflowHistory.from_json(path.stem, path.read_text()))


async def test_fresh_histories_replay(iriis, model, request):
    held = Reply(calls=[SUM, SUM, NOTE], pause_after=0)
    model.script(held, "", "word " * 3000, "word " * 3000, "A summary.")
    first = iriis.chat("one")
    await eventually(held.paused)
    second = iriis.chat("two")
    await second.wait_for("session")
    held.resume.set()
    await second
    conversation = await iriis.backend.db.fetchval("SELECT id FROM conversations")

    for name, workflow in {
        "turn-with-tools": ("turn", first.turn),
        "turn-that-queued": ("turn", second.turn),
        "summary": ("summary", conversation),
    }.items():
        await handle_of(iriis, *workflow).result()
        await check(request, name, handle_of(iriis, *workflow))


async def test_fresh_histories_of_learning_replay(start, request):
    iriis = await start(**LEARNING)
    await iriis.chat("I row on Sundays.")
    await night(iriis)
    for kind in ("learning", "nightly"):
        await check(request, kind, handle_of(iriis, kind, iriis.backend.installation))


async def test_fresh_histories_of_later_work_replay(start, model, request):
    iriis = await start(IRIIS_RING_SECONDS="0.2", IRIIS_ROUND_PAUSE_SECONDS="0.05")
    model.script("One.\nSTATUS: continue", "Two.\nSTATUS: done")
    for kind, body in {
        "call": {"when": within(0.2), "reason": "Up"},
        "reminder": {"when": within(0.2), "reason": "Up"},
        "task": {"title": "Ferry", "goal": "Find one."},
    }.items():
        id = (await iriis.post(f"/api/{kind}s", **body))["id"]
        await iriis.backend.workflows.wake(kind, id)
        await handle_of(iriis, kind, id).result()
        await check(request, kind, handle_of(iriis, kind, id))
    await Mind(iriis, model).begin()
    await check(request, "wake", handle_of(iriis, "wake", iriis.backend.installation))


def handle_of(iriis, kind, row):
    workflows = iriis.backend.workflows
    return workflows.client.get_workflow_handle(workflows.id_of(kind, row))


async def check(request, name, handle):
    history = await handle.fetch_history()
    await replay(history)
    if release := request.config.getoption("--record-histories"):
        record(HISTORIES / release / f"{name}.json", history)


def record(path, history):
    path.parent.mkdir(parents=True, exist_ok=True)
    anonymous = re.sub(r"\d+@[\w.-]+", "worker", json.dumps(history.to_json_dict()))
    path.write_text(anonymous + "\n")
