"""Schemathesis, on every operation of the OpenAPI document."""

import asyncio
import socket
from itertools import count
from unittest import SkipTest
from urllib.parse import quote
from uuid import UUID

import httpx2
import pytest
from starlette.responses import HTMLResponse

from tests.harness import KEY, eventually
from tests.receipts.calls import questions, send
from tests.standins.mail import mail_server
from tests.standins.openai import Reply
from tests.standins.push import Device
from tests.standins.serve import serve

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

SEED = 1
EXAMPLES = 12  # For each operation: so many that fit its schema, and so many that do not.
FLOW = "clerk/wait"


@pytest.fixture
async def looked_up(monkeypatch):
    """The hosts of generated addresses would end up here, were a field left unpinned."""
    refused, resolve = [], socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            refused.append(host)
            raise socket.gaierror(socket.EAI_NONAME, "Not in this test")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    async with httpx2.AsyncClient(trust_env=False) as http:  # Proves that the guard is in the way.
        with pytest.raises(httpx2.ConnectError):
            await http.get("http://localhost:0")
    assert refused
    refused.clear()
    return refused


@pytest.fixture
async def confined(start, model, tmp_path):
    """Every outside service is a stand-in. Its key and its model are fixed by variables."""
    clerk = tmp_path / "experts" / "office" / "clerk"
    (clerk / "flows").mkdir(parents=True)
    (clerk.parent / "TEAM.md").write_text("---\nsources: {}\n---\n")
    (clerk / "capabilities.md").write_text("---\nservers: [flows]\n---\n")
    (clerk / "SKILL.md").write_text("---\nname: clerk\ndescription: Helps.\n---\nHelp.")
    (clerk / "flows" / "wait.py").write_text("def run(ctx, inp):\n    ctx.wait_for('never')\n")
    with serve(HTMLResponse("<title>A page</title>")) as site, mail_server() as mail:
        providers = ("GROQ_BASE_URL", "OPENROUTER_BASE_URL", "GOOGLE_GEMINI_BASE_URL")
        iriis = await start(
            {"mail": {"url": mail.url}},
            IRIIS_WEB_ALLOW=site.removeprefix("http://"),
            IRIIS_HEARING="openai",
            IRIIS_SPEAKING="openai",
            IRIIS_AUTONOMY="off",
            **dict.fromkeys(providers, model.url),
        )
        # Fields that name an address, or something that has addresses of its own.
        iriis.pinned = {"url": site, "endpoint": site, "base_url": model.url}
        iriis.pinned |= {"expert": "clerk", "flow": FLOW}
        yield iriis


async def add_rows(iriis, model):
    """Gives the id of a row for each route that begins so, and values that pass for each field."""
    model.script(Reply(calls=[("get_time", {})]), "It is noon.", Reply(calls=[send("dana")]))
    turn = (await iriis.chat("What time is it?")).turn
    asking = iriis.chat("Email Dana", conversation="asking")
    (question,) = await eventually(lambda: questions(iriis, "asking"))
    await asking.leave()
    upload = await iriis.http.post("/api/files", files={"file": ("pump.txt", b"Open the valve.")})
    fields = {
        "file": upload.json()["id"],
        "when": "in 3 days",
        "repeat": None,
        "conversation": "main",
        "keys": Device("", None).subscription["keys"],
        "timezone": "Pacific/Auckland",
    }
    made = {
        "memory": {"text": "Likes tea", "kind": "fact"},
        "calls": {"when": "in 3 days", "reason": "Wake up"},
        "reminders": {"when": "in 3 days", "reason": "Stretch"},
        "tasks": {"when": "in 3 days", "title": "Trains", "goal": "Find a train."},
        "jobs": {"flow": FLOW},
        "projects": {"title": "Birds"},
        "instruments": {"name": "Boiler", "unit": "bar", "minimum": 0, "maximum": 4},
        "procedures": {"title": "Bleed it", "steps": [{"instruction": "Open the valve"}]},
        "manuals": {"file": fields["file"]},
        "keys": {"name": "phone"},
        "webhooks": {"name": "Orders", "goal": "Note the order."},
        "push/subscriptions": {"endpoint": iriis.pinned["endpoint"], "keys": fields["keys"]},
    }
    ids = {"turns": turn, "conversations": "main", "confirmations": question["id"]}
    ids["files"] = fields["file"]
    for name, body in made.items():
        response = await iriis.http.post(f"/api/{name}", json=body)
        assert response.is_success, (name, response.text)
        ids[name] = (row := response.json())["id"]
        if name == "webhooks":
            hook, fields["key"] = row["id"], row["secret"]
    ids["deliveries"] = (await iriis.post("/api/deliveries/test"))["id"]
    ids["actions"] = (await iriis.items("/api/actions"))[0]["id"]
    ids["messages"] = (await iriis.items("/api/conversations/main/messages"))[0]["id"]
    return {f"/api/{name}/{{": id for name, id in ids.items()} | {"/hooks/{": hook}, fields


def with_values(value, fixed):
    """At any depth. What has the wrong shape for its field is replaced too."""
    if isinstance(value, dict):
        return {k: fixed[k] if k in fixed else with_values(v, fixed) for k, v in value.items()}
    return [with_values(each, fixed) for each in value] if isinstance(value, list) else value


def crashes_of(operation, mode, url, pinned, ids, fields):
    import requests
    from hypothesis import HealthCheck, Phase, given, seed, settings
    from hypothesis.errors import Unsatisfiable

    crashes, numbers = [], count()
    row = next((id for start, id in ids.items() if operation.path.startswith(start)), None)

    @seed(SEED)
    @settings(
        max_examples=EXAMPLES,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(operation.as_strategy(generation_mode=mode))
    def attempt(case):
        is_plausible = next(numbers) % 3 > 0
        fixed = fields | pinned if is_plausible else pinned
        case.query = with_values(case.query, fixed)
        is_upload = case.media_type == "multipart/form-data"
        case.body = with_values(case.body, pinned if is_upload else fixed)
        if is_plausible and row:
            case.path_parameters = dict.fromkeys(case.path_parameters, quote(str(row)))
        request = case.as_transport_kwargs(url, headers={"Authorization": f"Bearer {KEY}"})
        # Some streams never end. A fault within one shows in the log.
        with requests.request(**request, stream=True, timeout=120) as response:
            status = response.status_code
        if status >= 500 and status != 503:
            crashes.append(f"{operation.label} {case.path_parameters} {case.query} {case.body!r}")

    try:
        attempt()
    except (SkipTest, Unsatisfiable):  # It takes nothing that could be wrong.
        assert mode.is_negative
    return crashes[:1]


async def test_no_request_ends_in_a_500(confined, model, looked_up, caplog):
    import schemathesis  # Slow to load, and no ordinary test needs it.

    ids, fields = await add_rows(confined, model)
    schema = schemathesis.openapi.from_dict(await confined.get("/openapi.json"))
    operations = [each.ok() for each in schema.get_all_operations()]
    operations.sort(key=lambda each: (each.method == "delete", each.path.endswith("/cancel")))
    crashes = []
    for operation in operations:
        for mode in schemathesis.GenerationMode:
            crashes += await asyncio.to_thread(
                crashes_of, operation, mode, confined.url, confined.pinned, ids, fields
            )

    logged = caplog.get_records("call")
    faults = {
        each.getMessage() for each in logged if each.name.startswith("iriis") and each.exc_info
    }
    assert not crashes and not faults, "\n".join([*crashes, *faults])
    assert not looked_up
    assert (await confined.chat("Still there?", conversation="after")).done["text"] == "Okay."


async def test_no_number_or_time_at_the_end_of_its_range_ends_in_a_500(confined):
    """Chance seldom finds these, least of all in a string."""
    requests = []
    for path, operations in (await confined.get("/openapi.json"))["paths"].items():
        for method, operation in operations.items():
            names = {each["name"]: each for each in operation.get("parameters", ())}
            if names.get("id", {}).get("schema", {}).get("type") == "integer":
                requests += [(method, path.format(id=id), {}) for id in (2**31, 2**63)]
            elif "cursor" in names:
                time, url = "9" * 17, path.format(name="main", id="1")
                cursors = ("9" * 18, f"-{time}_{'9' * 18}", f"{time}_{UUID(int=0)}")
                requests += [(method, url, {"params": {"cursor": each}}) for each in cursors]
    for at in ("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00"):
        new = {"when": at, "repeat": "daily", "reason": "Up", "title": "Up", "goal": "Get up."}
        requests += [("post", f"/api/{each}", {"json": new}) for each in ("calls", "tasks")]
        requests += [
            ("get", f"/api/journal/{at[:10]}", {}),
            ("get", "/api/journal", {"params": {"cursor": at[:10]}}),
            ("get", "/api/when", {"params": {"text": "tomorrow at 9am", "now": at}}),
            ("get", "/api/when", {"params": {"text": at}}),
            ("get", "/api/search", {"params": {"q": f"on {at[:10]}"}}),
        ]

    answers = [await confined.http.request(method, url, **more) for method, url, more in requests]
    assert [str(each.url) for each in answers if each.status_code == 500] == []
