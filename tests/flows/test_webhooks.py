import httpx2

from iriis.store import jobs


async def test_a_webhook_wakes_a_waiting_flow_with_outside_text(office, flow):
    await flow.start('return ctx.wait_for("story")["title"]')
    new = {"name": "Wire", "flow": "clerk/tset", "signal": "story"}
    refused = await office.http.post("/api/webhooks", json=new)
    assert refused.status_code == 404 and "clerk/test" in refused.text

    hook = await office.post("/api/webhooks", **new | {"flow": "clerk/test"})
    async with httpx2.AsyncClient(base_url=office.url, params={"key": hook["secret"]}) as sender:
        assert (await sender.post(hook["path"], json={"title": "Floods"})).status_code == 202
    assert (await flow.until("done"))["result"] == "Floods"
    assert (await jobs.find(office.backend.db, flow.id)).outside
