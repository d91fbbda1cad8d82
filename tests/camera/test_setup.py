"""Instruments, procedures, runs and readings, through their routes and tools."""

from uuid import uuid4

import pytest
from mcp import Client

from iriis.core.tools import ACTION_KEY
from iriis.servers import workshop
from iriis.store import cameras
from iriis.tools.config import load_servers
from tests.api.conftest import shared  # noqa: F401
from tests.files.sending import offered
from tests.standins.openai import Reply

GAUGE = {"name": "Boiler", "unit": "bar", "minimum": 0, "maximum": 4, "low": 1, "high": 2}


@pytest.fixture
def iriis(shared):  # noqa: F811
    return shared


async def open_camera(db, conversation="camera"):
    return (await cameras.open(db, uuid4(), conversation, uuid4())).id


async def told(db, camera, *types):
    events = await cameras.events(db, camera, uuid4(), 0)
    return [event for _, event in events if event["type"] in types]


async def add_run(db, title, steps, outcomes=(), readings=(), instrument=None, ended=True):
    """Outcomes are (how, note, photo); readings, (step, name, value, unit, in_range)."""
    run = await db.fetchval(
        """
        INSERT INTO runs (title, steps, step, began, ended) VALUES ($1, $2, $3,
            '2026-03-01 09:00Z', CASE WHEN $4 THEN '2026-03-01 09:20Z'::timestamptz END)
        RETURNING id
        """,
        *(title, steps, len(outcomes), ended),
    )
    await db.executemany(
        "INSERT INTO run_steps VALUES ($1, $2, $3, $4, $5, '2026-03-01 09:05Z')",
        [(run, step, *outcome) for step, outcome in enumerate(outcomes)],
    )
    await db.executemany(
        """
        INSERT INTO measurements (run, instrument, step, name, value, unit, in_range, source, at)
        VALUES ($1, $2, $3, $4, $5, $6, $7, 'dial', '2026-03-01 09:04Z')
        """,
        [(run, instrument, *reading) for reading in readings],
    )
    return run


async def test_an_open_camera_follows_changes_to_its_instrument(iriis):
    db, gauge = iriis.backend.db, await iriis.post("/api/instruments", **GAUGE)
    path, camera = f"/api/instruments/{gauge['id']}", await open_camera(db)
    await cameras.change(db, camera, {"instrument": gauge["id"]})
    steps = [{"instruction": "Read it", "instrument": gauge["id"]}, {"instruction": "Close it"}]
    procedure = await iriis.post("/api/procedures", title="Check", steps=steps)
    assert str(camera) in [each["id"] for each in await iriis.items("/api/cameras")]

    changed = (await iriis.http.put(path, json=gauge | {"high": 2.5})).json()
    assert changed == gauge | {"high": 2.5} == await iriis.get(path)
    assert (await iriis.items("/api/instruments"))[0] == changed
    await iriis.http.delete(path)

    assert [state["instrument"] for state in await told(db, camera, "state")] == [changed, None]
    assert (await iriis.http.put(path, json=gauge)).status_code == 404
    left = (await iriis.get(f"/api/procedures/{procedure['id']}"))["steps"]
    assert [(s["instruction"], s["instrument"]) for s in left] == [
        ("Read it", None),
        ("Close it", None),
    ]


async def test_procedures_are_paged_replaced_and_deleted(iriis):
    steps = [{"instruction": " Öffnen\x00 ", "criteria": 'It\'s "open"'}]
    one, two = [await iriis.post("/api/procedures", title=t, steps=steps) for t in ("a\nb", "c")]
    assert (one["title"], one["steps"][0]["instruction"]) == ("a b", "Öffnen\ufffd")
    first = await iriis.get("/api/procedures", limit=1)
    second = await iriis.items("/api/procedures", limit=1, cursor=first["next"])
    assert first["items"] + second == [two, one]

    path = f"/api/procedures/{one['id']}"
    await iriis.http.put(path, json=one | {"title": "Drain"})
    assert await iriis.get(path) == one | {"title": "Drain"}
    assert [(await iriis.http.delete(path)).status_code for _ in range(2)] == [204, 404]


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("instruments", {"name": " "}, "`name`"),
        ("instruments", {"name": "a", "minimum": 0}, "two ends"),
        ("instruments", GAUGE | {"minimum": 4}, "below `maximum`"),
        ("instruments", GAUGE | {"low": 3}, "above `high`"),
        ("instruments", GAUGE | {"low": "nan"}, "finite"),
        ("procedures", {"title": "a", "steps": []}, "at least 1"),
        ("procedures", {"title": "a", "steps": [{"instruction": "b"}] * 101}, "at most 100"),
        ("procedures", {"title": "a", "steps": [{"instruction": "b" * 1001}]}, "at most 1000"),
        (
            "procedures",
            {"title": "a", "steps": [{"instruction": "b", "instrument": "0" * 31 + "1"}]},
            "instrument of step 1",
        ),
        ("manuals", {"file": 999}, "no file 999"),
        ("reviews", {"file": 999}, "no file 999"),
        ("runs/nothing/report", {}, "no such run"),
    ],
)
async def test_bad_input_is_refused_with_its_cause(iriis, path, body, cause):
    answer = await iriis.http.post(f"/api/{path}", json=body)
    assert answer.status_code in (404, 422)
    assert cause in answer.json()["detail"]


async def test_a_run_is_shown_with_its_outcomes_and_deleted_with_its_readings(iriis):
    db, gauge = iriis.backend.db, (await iriis.post("/api/instruments", **GAUGE))["id"]
    readings = [(0, "Boiler", 1.5, "bar", True), (0, "Boiler", 3, "bar", False)]
    steps = [{"instruction": "Read it"}]
    run = await add_run(db, "Check", steps, [("seen", "", b"jpeg")], readings, gauge)
    await add_run(db, "Other", steps, readings=[(0, "Tank", 7, "l", None)])

    [outcome] = (await iriis.get(f"/api/runs/{run}"))["outcomes"]
    assert (outcome["how"], outcome["has_photo"]) == ("seen", True)
    assert (await iriis.http.get(f"/api/runs/{run}/steps/0/photo")).content == b"jpeg"
    for which in ({"run": str(run)}, {"instrument": gauge}):
        assert [r["value"] for r in await iriis.items("/api/readings", **which)] == [3, 1.5]

    await iriis.http.delete(f"/api/runs/{run}")
    assert [each["title"] for each in await iriis.items("/api/runs")] == ["Other"]
    assert [each["name"] for each in await iriis.items("/api/readings")] == ["Tank"]


async def test_a_call_that_runs_again_saves_nothing_twice(iriis):
    backend, turn = iriis.backend, uuid4()
    steps = ["Open it", {"instruction": "Read it", "criteria": None, "instrument": "oven  PROBE"}]
    calls = [
        ("save_instrument", {"name": "Oven probe", "unit": "°C", "high": 200}),
        ("save_instrument", {"name": "oven probe", "low": 0}),
        ("save_procedure", {"title": "Bake", "steps": steps}),
    ]
    async with Client(workshop.build(backend.settings, backend.db, backend.workflows)) as client:
        for position, (tool, arguments) in enumerate(calls):
            for _ in range(2):
                meta = {ACTION_KEY: f"{turn}.0.{position}"}
                assert not (await client.call_tool(tool, arguments, meta=meta)).is_error
        refused = await client.call_tool("list_readings", {"instrument": "Kiln"})

    [probe] = [i for i in await iriis.items("/api/instruments") if "probe" in i["name"]]
    assert (probe["name"], probe["unit"], probe["low"], probe["high"]) == (
        "Oven probe",
        "°C",
        0,
        200,
    )
    [bake] = [p for p in await iriis.items("/api/procedures") if p["title"] == "Bake"]
    assert [step["instrument"] for step in bake["steps"]] == [None, probe["id"]]
    assert refused.is_error
    assert "Oven probe" in refused.content[0].text


async def test_the_tools_are_offered_when_called_for_and_list_readings(start, model):
    iriis = await start(IRIIS_TIMEZONE="Asia/Tokyo")
    await add_run(iriis.backend.db, "Check", [], readings=[(0, "Boiler", 3.25, "bar", False)])
    model.script("Hello.", Reply(calls=[("list_readings", {})]), "It was high.")
    await iriis.chat("hi")
    assert not offered(model.requests[0]) & {"list_readings", "save_procedure", "search_manuals"}

    await iriis.chat("What were the last readings?")
    assert "list_readings" in offered(model.requests[1])
    result = model.requests[2]["messages"][-1]["content"]
    assert "2026-03-01 18:04 Boiler: 3.25 bar, OUT OF RANGE" in result


def test_a_server_of_the_owner_may_have_the_name(tmp_path):
    (tmp_path / "mcp_servers.yaml").write_text("servers: {workshop: {command: lathe}}")
    assert load_servers(tmp_path)["workshop"].command == "lathe"
