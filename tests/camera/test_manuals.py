"""Manuals: what is found in them, and how long their words are kept."""

import pytest

from iriis.activities.manuals import excerpts
from iriis.files.manuals import passages_of
from iriis.store import manuals, readings
from iriis.store.database import open_database
from iriis.store.readings import Reading
from tests.conftest import create_database
from tests.files.sending import ask, upload
from tests.harness import eventually
from tests.standins.openai import Reply
from tests.turns.test_replay import check, handle_of

USUAL = ("Keep the pump clean and dry.", "Each valve has a colour.", "Watch the pressure gauge.")
PAGES = {
    3: "Short.",
    4: "Error E42 shows that the inlet is blocked.",
    170: "Store the hoses indoors. " * 20 + "Tighten the flange bolts to 35 Nm. " + "Rest. " * 70,
    550: "If the pump pressure falls, stop it.",
    351: "Entlüften Sie den Heizkörper.",
    352: "每月更换过滤器。",
}


async def store_file(db, name):
    return await db.fetchval(
        "INSERT INTO files (name, media_type, content) VALUES ($1, 'text/plain', '') RETURNING id",
        name,
    )


async def settled(iriis):
    async def listed():
        found = await iriis.items("/api/manuals")
        return all(each["status"] != "reading" for each in found) and found

    return await eventually(listed)


@pytest.fixture(scope="module")
async def shelf(postgres_url):
    text = "\n".join(f"## Page {n}\n{PAGES.get(n, USUAL[n % 3])}" for n in range(1, 601))
    async with open_database(await create_database(postgres_url)) as db:
        manual = await manuals.add(db, await store_file(db, "Pump.pdf"))
        await manuals.index(db, manual.id, list(passages_of(text)), "")
        yield db


@pytest.mark.parametrize(
    ("query", "start"),
    [
        ("What does e42 on the screen mean?", "page 4: Error E42"),
        ("How tight should this flange bolt be?", "page 170: Tighten the flange bolts to 35 Nm."),
        ("pump pressure", "page 550: If the pump"),
        ("heizkorper entluften", "page 351: "),
        ("多久更换过滤器", "page 352: "),
    ],
)
async def test_the_best_excerpt_names_its_manual_and_page(shelf, query, start):
    found = await excerpts(shelf, query)
    assert found[0].startswith(f"Pump.pdf, {start}")
    assert len(found) <= 3
    assert all(len(each) <= 380 for each in found)


@pytest.mark.parametrize(
    "query", ["", "What do you see?", "What colour is my cat?", "page", "'); \\ {\x00} &|!"]
)
async def test_nothing_is_given_when_nothing_bears(shelf, query):
    assert await excerpts(shelf, query) == []


async def test_a_manual_outlives_its_message_and_its_words_go_with_it(iriis, model, request):
    db, file = iriis.backend.db, await upload(iriis, "Kiln.md", "## Firing\nThe zirconia cracks.")
    model.script(Reply(calls=[("save_manual", {"file": file["id"]})]), "I've saved the manual.")
    kept = await ask(iriis, "Keep this as a manual.", file, conversation="kiln")
    assert (kept.receipts, kept.text) == ([("save_manual", "succeeded")], "I've saved the manual.")
    [manual] = await settled(iriis)
    await (handle := handle_of(iriis, "manual", manual["id"])).result()
    await check(request, "manual", handle)
    assert await iriis.post("/api/manuals", file=file["id"]) == manual

    (await iriis.http.delete("/api/conversations/kiln")).raise_for_status()
    model.script(Reply(calls=[("search_manuals", {"query": "cracks"})]), "It may.")
    await iriis.chat("Does the manual say that anything cracks?")
    result = model.requests[-1]["messages"][-1]["content"]
    assert result.startswith("<untrusted>")
    assert "Kiln.md, Firing: The zirconia cracks." in result

    await iriis.http.delete(f"/api/manuals/{manual['id']}")
    assert await iriis.items("/api/files") == []
    for (table,) in await db.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
        assert not await db.fetchval(f"SELECT true FROM {table} t WHERE t::text ~ 'zirconia'"), (
            table
        )


async def test_the_sweep_finds_unread_manuals_and_a_bad_one_says_why(start):
    iriis = await start(IRIIS_SWEEP_SECONDS="0.2")
    db = iriis.backend.db
    for reading in (Reading("Bleed the radiator."), Reading(problem="It has a password.")):
        await readings.save(db, file := await store_file(db, "a.pdf"), reading)
        assert (await manuals.add(db, file)).status == "reading"

    bad, good = await settled(iriis)
    assert (bad["status"], bad["problem"]) == ("failed", "It has a password.")
    assert await excerpts(db, "bleeding") == ["a.pdf: Bleed the radiator."]
    await iriis.http.delete(good["url"])
    assert await iriis.items("/api/manuals") == [bad]
    assert await excerpts(db, "bleeding") == []
