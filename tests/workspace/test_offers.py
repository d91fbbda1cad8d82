"""Through a real turn and the API."""

import asyncio
from pathlib import Path

import pytest
from mcp import Client

from iriis.activities import notices
from iriis.activities.offers import tidy_workspaces
from iriis.core.tools import ACTION_KEY
from iriis.servers import workspace
from iriis.store import changes
from iriis.workspace import disk
from tests.harness import eventually
from tests.standins.openai import Reply
from tests.workspace.repositories import LINES, put, running, settings_for, snapshot

EDIT = "sed -i 's/^line 5$/five/; s/^line 30$/thirty/' a.txt; echo new >> b.txt"


@pytest.fixture
async def app(start, tmp_path_factory):
    root, variables = settings_for(tmp_path_factory, {"a.txt": LINES})
    iriis = await start(**variables)
    iriis.root, iriis.copies = root, Path(variables["IRIIS_WORKSPACES"])
    return iriis


async def offered(app, model, command=EDIT, conversation="main"):
    model.script(*running(command), Reply("It is ready for your review."))
    turn = await app.chat("Tidy up my repo", conversation=conversation)
    assert {status for _, status in turn.receipts} == {"succeeded"}, turn.text
    return (await app.items("/api/changes"))[0]


def decide(app, offer, approved, **more):
    body = {"digest": offer["digest"], "approved": approved} | more
    return app.http.post(f"/api/changes/{offer['id']}/decision", json=body)


async def tidy(app):
    await tidy_workspaces(app.backend.db, app.backend.settings)
    return list(app.copies.glob("*/*"))


async def test_only_what_was_reviewed_and_approved_is_applied_and_only_once(app, model):
    model.script(Reply("Hello."))
    await app.chat("hi")
    assert "workspace" not in str(model.requests[-1])

    before = snapshot(app.root, with_git=True)
    model.script(*running(EDIT), Reply("I've applied it."), Reply("It awaits your review."))
    turn = await app.chat("Tidy up my repo")
    assert turn.text == "It awaits your review."
    [offer] = await app.items("/api/changes")
    assert any(f"(#/changes/{offer['id']})" in text for _, text in await app.messages())
    assert snapshot(app.root, with_git=True) == before

    put(next(app.copies.glob("*/*/files")), {"b.txt": b"changed after the offer"})
    assert (await decide(app, offer, [0], digest="0" * 64)).status_code == 409
    assert (await decide(app, offer, [3])).status_code == 422
    clicks = await asyncio.gather(*(decide(app, offer, [2, 1]) for _ in range(3)))
    assert [each.json()["status"] for each in clicks] == ["applied"] * 3
    assert (await decide(app, offer, [0])).status_code == 409
    assert snapshot(app.root) == {
        "a.txt": (LINES.replace(b"line 30", b"thirty"), False),
        "b.txt": (b"new\n", False),
    }
    assert sum("I applied 2 of 3" in text for _, text in await app.messages()) == 1
    entry, earlier = (await app.items("/api/actions", conversation="main"))[:2]
    assert (entry["tool"], entry["status"], entry["confirmed"]) == (
        "apply_changes",
        "succeeded",
        True,
    )
    assert earlier["tool"] == "offer_changes"
    assert await tidy(app) == []

    model.script(Reply("Yes, I applied the changes."))
    assert (await app.chat("Did that go in?")).text == "Yes, I applied the changes."

    await app.http.delete("/api/conversations/main")
    for table in ("offers", "workspace_calls", "action_details"):
        assert await app.backend.db.fetchval(f"SELECT count(*) FROM {table}") == 0


async def test_offers_that_are_replaced_stale_rejected_or_abandoned_change_nothing(app, model):
    first, second = await offered(app, model), await offered(app, model, "echo c > c.txt")
    assert "replaced" in (await decide(app, first, [0])).json()["detail"]
    put(app.root, {"a.txt": LINES.replace(b"line 30", b"mine")})
    before = snapshot(app.root)
    assert (await decide(app, second, [0, 1, 2, 3])).json()["status"] == "stale"
    assert "a.txt has changed since" in (await app.messages())[-1][1]
    kind = "SELECT kind FROM deliveries WHERE title = 'Changes not applied'"
    assert await app.backend.db.fetchval(kind) == "message"  # Its notification is not cut short.

    third = await offered(app, model, "mkdir d; touch d/e f; chmod 0 d", "other")
    assert (await decide(app, third, [])).json()["status"] == "rejected"
    assert snapshot(app.root) == before

    assert len(await tidy(app)) == 2
    await app.http.delete("/api/conversations/main")
    assert len(await tidy(app)) == 1
    await app.backend.db.execute("UPDATE workspaces SET used = now() - interval '8 days'")
    assert await tidy(app) == []


async def test_a_crash_neither_repeats_a_command_nor_leaves_half_a_change(app, model, monkeypatch):
    offer, backend = await offered(app, model), app.backend
    actions = {each["tool"]: each for each in await app.items("/api/actions")}

    async def again(tool):
        async with Client(
            workspace.build(lambda: backend.settings, backend.db, notices.tell)
        ) as mcp:
            arguments = {k: v for k, v in actions[tool]["arguments"].items() if k != "purpose"}
            result = await mcp.call_tool(tool, arguments, meta={ACTION_KEY: actions[tool]["id"]})
        return result.content[0].text

    assert await again("run_in_workspace") == "Exit status 0.\n"
    await backend.db.execute("UPDATE workspace_calls SET result = NULL")
    assert "cut off" in await again("run_in_workspace")
    assert next(app.copies.glob("*/*/files/b.txt")).read_text() == "new\n"
    assert "Offered" in await again("offer_changes")
    assert await app.items("/api/changes") == [offer]

    write = disk.write

    def write_and_die(*arguments):
        write(*arguments)
        raise RuntimeError

    with monkeypatch.context() as patch:
        patch.setattr(disk, "write", write_and_die)
        assert (await decide(app, offer, [0, 2])).status_code == 500
    assert snapshot(app.root) == {"a.txt": (LINES.replace(b"line 5\n", b"five\n"), False)}
    assert (await app.items("/api/actions"))[0]["status"] == "started"
    await tidy(app)
    assert (await app.get(f"/api/changes/{offer['id']}"))["status"] == "applied"
    assert snapshot(app.root) == {
        "a.txt": (LINES.replace(b"line 5\n", b"five\n"), False),
        "b.txt": (b"new\n", False),
    }


async def test_it_is_off_until_a_repository_is_named_and_then_reaches_only_that(
    iriis, model, tmp_path, tmp_path_factory
):
    async def offers_tools():
        return "open_workspace" in [e["name"] for e in await iriis.items("/api/tools", limit=1000)]

    assert not await offers_tools()
    root, variables = settings_for(tmp_path_factory, {"a.txt": b"teh\n"})
    (tmp_path / ".env").write_text("".join(f"{k}={v}\n" for k, v in variables.items()))
    await eventually(offers_tools)
    calls = [
        ("list_workspace", {}, "No workspace is open"),
        ("open_workspace", {"repository": str(tmp_path)}, f"must be one of: {root}"),
        ("open_workspace", {"repository": "App"}, "a.txt"),
        ("offer_changes", {"title": "Nothing"}, "Nothing has changed"),
        ("edit_workspace_file", {"path": "a.txt", "old_text": "eh", "new_text": "he"}, "Wrote"),
        ("write_workspace_file", {"path": "a.txt/b", "content": ""}, "not a folder"),
        ("read_workspace_file", {"path": "a.txt"}, "the\n"),
        ("open_workspace", {"fresh": True}, "as the owner's files are now"),
        ("read_workspace_file", {"path": "a.txt"}, "teh\n"),
    ]
    model.script(*(Reply(calls=[each[:2]]) for each in calls), Reply("That is all."))
    await iriis.chat("Look at my repo")
    for action, (*_, told) in zip(reversed(await iriis.items("/api/actions")), calls, strict=True):
        assert told in action["result"]


async def test_a_command_that_was_cut_off_is_unknown(app, model, monkeypatch):
    claim = changes.claim_call

    async def after_a_dead_attempt(db, action):
        await claim(db, action)
        return await claim(db, action)

    monkeypatch.setattr(changes, "claim_call", after_a_dead_attempt)
    model.script(*running(EDIT)[:2], Reply("I cannot tell."))
    turn = await app.chat("Tidy up my repo")
    assert turn.receipts[-1] == ("run_in_workspace", "unknown")
    assert "The outcome of this is unknown: `run_in_workspace" in turn.text
    assert not list(app.copies.glob("*/*/files/b.txt"))


async def test_a_reply_makes_plain_that_the_owners_files_are_unchanged(app, model):
    for steps, added in [(2, "Your own files are unchanged."), (3, "changes in the app.")]:
        model.script(*running(EDIT)[:steps], Reply("I fixed the typo."))
        turn = await app.chat("Fix the typo in my repo", conversation=f"{steps} steps")
        assert turn.text.startswith("I fixed the typo.\n\n") and turn.text.endswith(added)


async def test_work_done_after_an_offer_outlasts_its_applying(app, model):
    first = await offered(app, model)
    model.script(running("rm b.txt; sed -i 's/^line 6$/six/' a.txt")[1], Reply("There."))
    await app.chat("One more thing in my repo")
    put(app.root, {"a.txt": (mine := LINES.replace(b"line 18", b"mine"))})
    assert (await decide(app, first, [0, 2])).json()["status"] == "applied"
    assert "stays open" in (await app.messages())[-1][1] and len(await tidy(app)) == 1

    second = await offered(app, model, "true")
    assert second["hunks"] == 3  # Line 6, line 30 again, and the removal.
    assert (await decide(app, second, [0, 2])).json()["status"] == "applied"
    assert snapshot(app.root) == {"a.txt": (mine.replace(b"line 5\nline 6", b"five\nsix"), False)}
    assert await tidy(app) == []
