"""Each send is on its own, and the owner can see how it fared."""

import asyncio

from temporalio.client import WorkflowExecutionStatus

from iriis.store import deliveries
from iriis.workflows import delivery
from tests.channels.support import channel, outcomes, ring, say, settled, stop_ringing, subscribe
from tests.harness import eventually
from tests.turns.test_replay import check, handle_of


async def test_one_that_stalls_or_fails_holds_up_no_other(start, service, ntfy):
    iriis = await start(IRIIS_WEB_ALLOW=service.host, NTFY_URL=ntfy.url)
    stalled, failing, well = [await subscribe(iriis, service) for _ in range(3)]
    stalled.open.clear()
    failing.failures.extend([503, 429])
    await say(iriis, "Hello")

    [troubled] = await eventually(lambda: iriis.items("/api/deliveries", failed=True))
    assert troubled["sends"][1]["status"] == "pending"
    assert "(Scripted)" in troubled["sends"][1]["error"]
    await asyncio.gather(well.wait_for(1), ntfy.wait_for(1), failing.wait_for(1))
    assert stalled.pushes == []
    stalled.open.set()
    await settled(iriis)
    assert [each.tries for each in (stalled, failing, well)] == [1, 3, 1]
    assert len(await ntfy.events()) == 1
    assert await outcomes(iriis) == [("sent", None)] * 4
    assert await iriis.items("/api/deliveries", failed=True) == []


async def test_a_ring_that_is_withdrawn_in_flight_is_taken_back_after_it(
    start, service, ntfy, request
):
    iriis = await start(IRIIS_WEB_ALLOW=service.host, NTFY_URL=ntfy.url)
    slow, failing = [await subscribe(iriis, service) for _ in range(2)]
    slow.open.clear()
    failing.failures.extend([503] * 50)
    call = await ring(iriis)
    await eventually(lambda: slow.tries and failing.tries >= 2)
    await ntfy.wait_for(1)

    await stop_ringing(iriis, call)
    assert (await ntfy.wait_for(3))[-1]["event"] == "message_delete"
    assert slow.tries == 1
    failing.failures.clear()
    slow.open.set()
    await settled(iriis)
    assert slow.kinds == ["call", "ended"]
    # A ring that never got through stays on show as a failure.
    sends = await outcomes(iriis)
    assert [status for status, _ in sends] == ["withdrawn"] * 3
    assert [bool(error) for _, error in sends] == [False, True, False]

    [row] = await iriis.items("/api/deliveries")
    await handle_of(iriis, "delivery", row["id"]).result()
    await check(request, "delivery", handle_of(iriis, "delivery", row["id"]))


async def test_a_withdrawal_just_as_a_send_ends_does_not_wait_for_the_others(
    iriis, service, monkeypatch
):
    well, stalled = [await subscribe(iriis, service) for _ in range(2)]
    stalled.open.clear()
    ending, may_end, open_send = asyncio.Event(), asyncio.Event(), deliveries.open_send

    async def slow_to_end(db, id):
        if (send := await open_send(db, id)) is None:
            ending.set()
            await may_end.wait()
        return send

    monkeypatch.setattr(deliveries, "open_send", slow_to_end)
    call = await ring(iriis)
    await ending.wait()
    await stop_ringing(iriis, call)
    [row] = await iriis.items("/api/deliveries")

    async def has_looked_again():
        events = (await handle_of(iriis, "delivery", row["id"]).fetch_history()).events
        return sum(each.HasField("marker_recorded_event_attributes") for each in events) > 1

    await eventually(has_looked_again)
    may_end.set()
    await eventually(lambda: well.kinds == ["call", "ended"], seconds=10)
    stalled.open.set()
    await settled(iriis)


async def test_a_long_history_is_left_behind_and_a_lost_workflow_is_replaced(
    start, service, monkeypatch
):
    monkeypatch.setattr(delivery, "_LONGEST_HISTORY", 15)
    iriis = await start(IRIIS_WEB_ALLOW=service.host, IRIIS_SWEEP_SECONDS="0.5")
    failing, well = [await subscribe(iriis, service) for _ in range(2)]
    failing.failures.extend([503] * 50)
    await say(iriis, "Hello")
    await eventually(lambda: failing.tries)
    [row] = await iriis.items("/api/deliveries")
    handle = handle_of(iriis, "delivery", row["id"])

    async def has_continued():
        first = (await handle.fetch_history()).events[0]
        return first.workflow_execution_started_event_attributes.continued_execution_run_id

    await eventually(has_continued)
    monkeypatch.undo()
    assert (await handle.describe()).status != WorkflowExecutionStatus.FAILED
    await handle.terminate()
    failing.failures.clear()
    await settled(iriis)
    assert (failing.kinds, well.kinds) == (["message"], ["message"])


async def test_a_test_is_tried_once_and_deliveries_are_paged(iriis, service):
    nowhere = await iriis.post("/api/deliveries/test")
    await settled(iriis)
    assert await iriis.get(f"/api/deliveries/{nowhere['id']}") == nowhere | {"planned": True}

    device = await subscribe(iriis, service)
    device.failures.append(503)
    await iriis.post("/api/deliveries/test", channels=["push"])
    await settled(iriis)
    assert await outcomes(iriis) == [("failed", "127.0.0.1 answered 503 (Scripted).")]
    assert "503" in (await channel(iriis, "push"))["detail"]
    first = await iriis.get("/api/deliveries", limit=1)
    rest = await iriis.items("/api/deliveries", cursor=first["next"])
    assert [each["id"] for each in rest] == [nowhere["id"]]
