"""A notification has a report's first sentence. The conversation has all of it."""

import pytest

from iriis.activities.delivery import first_sentence
from iriis.core.flatten import flatten
from tests.channels.support import subscribe
from tests.harness import eventually
from tests.standins.openai import Reply


@pytest.mark.parametrize(
    ("report", "shown"),
    [
        ("Dr. Lee charges $4.50 a visit. Others ask more.", "Dr. Lee charges $4.50 a visit."),
        ("## Flights\n\n**The 9:05 is best. Book soon.**", "Flights The 9:05 is best."),
        (r"Run `a*b*c` in \_tmp\_. Then wait.", "Run a*b*c in _tmp_."),
        ("明天下雨。带伞。", "明天下雨。"),
        ("", ""),
    ],
)
def test_the_first_sentence_reads_as_it_did_in_the_report(report, shown):
    assert flatten(first_sentence(report)) == shown


async def test_a_finished_task_is_announced_by_its_first_sentence(start, model, service, ntfy):
    iriis = await start(IRIIS_WEB_ALLOW=service.host, NTFY_URL=ntfy.url)
    phone = await subscribe(iriis, service)
    model.script("The ferry is cheapest. The train costs twice as much.\nSTATUS: done")
    await iriis.post("/api/tasks", title="Fares", goal="Compare the fares.")

    [alert], push = await ntfy.wait_for(1), await phone.wait_for(1)
    assert alert["title"] == "Task “Fares”"
    assert alert["message"] == push.data["body"] == "The ferry is cheapest."
    [(_, report)] = await iriis.messages()
    assert "The train costs twice as much." in report


async def test_a_deleted_task_is_announced_with_every_write(start, model, ntfy, monkeypatch):
    lines = ["This succeeded: `save`.", "The outcome of this is unknown: `send`."]
    monkeypatch.setattr("iriis.activities.tasks.account_of", lambda *_, **__: lines)
    iriis = await start(NTFY_URL=ntfy.url)
    model.script(held := Reply("Never.", pause_after=0))
    task = await iriis.post("/api/tasks", title="Fares", goal="Compare the fares.")
    await eventually(held.paused)
    (await iriis.http.delete(f"/api/tasks/{task['id']}")).raise_for_status()

    [alert] = await ntfy.wait_for(1)
    assert "unknown: send" in alert["message"]
