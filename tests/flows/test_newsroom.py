"""The shipped example, with real processes."""

from tests.harness import eventually
from tests.receipts.calls import answer, questions
from tests.turns.test_chat import texts


async def test_the_newsroom_publishes_once_through_a_kill_while_it_waits(processes, model):
    client, team = processes.client, processes.home / "experts" / "newsroom"
    assert (await processes.run("flows", "example")).returncode == 0
    model.respond = lambda request: "AGREE. Both feeds give Monday."
    await processes.up()

    started = await processes.run("flows", "start", "bulletin", '{"topic": "pier"}')
    path = f"/api/jobs/{started.stdout.strip()}"

    async def is_now(status):
        job = await client.get(path)
        assert job["status"] != "parked", job["problem"]
        return job["status"] == status and job

    assert (await eventually(lambda: is_now("waiting")))["waits_for"]["name"] == "news"
    courier, story = team / "feeds" / "courier.xml", "<item><title>Pier to reopen</title></item>"
    courier.write_text(courier.read_text().replace("</channel>", f"{story}</channel>"))
    await client.post(f"{path}/signal", name="news")

    async def asked():
        job = await client.get(path)
        assert job["status"] in ("running", "waiting"), job
        return await questions(client)

    [question] = await eventually(asked)
    assert "The north pier reopens on Monday." in question["question"]

    processes.kill_all()
    await processes.up()
    assert not (team / "bulletins.md").exists()
    assert await questions(client) == [question]
    assert await answer(client, question) == 200

    job = await eventually(lambda: is_now("done"))
    [bulletin] = (team / "bulletins.md").read_text().splitlines()
    assert "The north pier reopens on Monday." in bulletin
    assert job["steps"][-1]["result"]["confirmed_by"] == "check"
    briefs = [e for e in model.requests if "Compare the claim" in "".join(texts(e, "system"))]
    assert len(briefs) == 1
    assert "Pier to reopen" in str(briefs[0])
    [(_, report)] = await client.messages()
    assert report.startswith("Published: The north pier")
