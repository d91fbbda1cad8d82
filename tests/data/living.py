"""A little of an owner's life with Iriis, and the check that it all came back.

The backups in `fixtures` hold this life, so what `find_it_all` looks for must stay in it.
"""

import json
from collections import defaultdict, deque
from pathlib import Path

from iriis.core.prompts import prompt
from iriis.memory import reflection
from tests.files.sending import ask, upload
from tests.harness import eventually
from tests.receipts.calls import answer, questions, save, send
from tests.standins.openai import Reply

FIXTURES = Path(__file__).parent / "fixtures"

_FLOW = """
def run(ctx, inp):
    first = ctx.step("double", lambda: inp["n"] * 2)
    return [first, ctx.wait_for("go"), ctx.wait_for("early")]
"""
_MAIL = {"url": "${MAIL_URL}", "tools": {"save_file": "auto"}}
_GRANTS = {"servers": ["mail"], "clearance": "full", "memory": "own", "sources": ["board"]}
_HOME = {
    "mcp_servers.yaml": json.dumps({"servers": {"mail": _MAIL}}),
    "experts/office/TEAM.md": "---\nsources:\n  board:\n    file: board.txt\n---\n",
    "experts/office/board.txt": "Nothing yet.",
    "experts/office/clerk/SKILL.md": "---\nname: clerk\ndescription: Files.\n---\nBe exact.\n",
    "experts/office/clerk/capabilities.md": f"---\n{json.dumps(_GRANTS)}\n---\n",
    "experts/office/clerk/flows/count.py": _FLOW,
}
_SIGNS = {
    "as the expert": "clerk",
    "You judge": "judge",
    "step_complete": "look",
    "planning your own day": "plan",
    "thinking on your own": "wake",
}
_STUDIES = ("reflection", "playbook", "consolidation", "persona", "digest", "summary")


def furnish(home):
    for name, text in _HOME.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    return home


def calls(*made):
    return Reply(calls=list(made))


class Model:
    """Answers each request by whose it is, so that their order does not matter."""

    def __init__(self, server):
        self._scripts = defaultdict(deque)
        self.usual = {
            "iriis": "Okay.",
            "clerk": "It is in the blue folder.",
            "task": "The ferry leaves at nine.\nSTATUS: done",
            "judge": "good",
            "summary": "We talked.",
            "plan": {"plan": ["Keep an eye on the week."]},
            "wake": {"action": "none"},
        }
        server.respond = self._respond

    def script(self, **replies):
        for who, some in replies.items():
            self._scripts[who].extend(some)

    def _respond(self, body):
        system = body["messages"][0]["content"]
        studies = (each for each in _STUDIES if system == prompt(reflection.__file__, each))
        signs = (who for sign, who in _SIGNS.items() if sign in system)
        who = next(studies, None) or next(signs, None)
        who = who or ("task" if "[scheduled]" in str(body["messages"][1:]) else "iriis")
        reply = self._scripts[who].popleft() if self._scripts[who] else self.usual.get(who, {})
        return json.dumps(reply) if isinstance(reply, dict) else reply


async def live(iriis, model):
    """Gives a stored key."""
    model.script(iriis=[calls(save()), "I saved the report. It is short."])
    await iriis.chat("Save the report on the marmalade.", id="first", conversation="kitchen")
    await iriis.post("/api/memory", text="The quince tree is by the gate.", kind="fact")
    await ask(iriis, "Keep this.", await upload(iriis, "list.txt", "Sugar, lemons, jars."))
    return (await iriis.post("/api/keys", name="laptop"))["key"]


async def leave_work_open(iriis, model):
    await iriis.post("/api/calls", when="in 300 days", reason="Renew the mooring")
    await iriis.post("/api/calls", repeat="every day at 7am", reason="Wake up")
    await iriis.post("/api/tasks", title="Ferry", goal="Find the ferry.", when="in 300 days")

    job = await iriis.post("/api/jobs", flow="clerk/count", input={"n": 21}, conversation="flows")
    await reached(iriis, f"/api/jobs/{job['id']}", "waiting")
    await iriis.post(f"/api/jobs/{job['id']}/signal", name="early", payload="bird", id="once")

    model.script(iriis=[calls(send("dana@example.com"))])
    asking = iriis.chat("Mail Dana.", id="asking", conversation="mail")
    await asking.wait_for("confirm")
    await asking.leave()

    model.script(
        iriis=[calls(("delegate", {"expert": "clerk", "brief": "Find the deed."}))],
        clerk=[
            calls(("keep_note", {"text": "Deeds are blue."})),
            calls(("ask_owner", {"question": "Which house?"})),
            calls(send("eli@example.com")),
        ],
    )
    waiting = iriis.chat("Have the deed found.", id="waiting", conversation="office")
    await waiting.wait_for("ask")
    [work] = await iriis.items("/api/experts/work")
    await iriis.post(f"/api/experts/work/{work['id']}/steer", text="The old one.")
    await waiting.wait_for("confirm")
    await waiting.leave()


async def reached(iriis, path, status):
    async def found():
        return (row := await iriis.get(path))["status"] == status and row

    return await eventually(found, 90)


async def find_it_all(iriis, db, mail):
    """Reads what `live` left, and finishes what `leave_work_open` did."""
    mail.effects.clear()
    again = await iriis.chat("Save it.", id="first", conversation="kitchen")
    assert again.text == "I saved the report. It is short."
    assert again.receipts == [("mail__save_file", "succeeded")]
    assert [e["status"] for e in await iriis.items("/api/actions", conversation="kitchen")] == [
        "succeeded"
    ]
    assert "marmalade" in str(await iriis.items("/api/search", q="marmalade", limit=1))
    assert "quince" in (await iriis.items("/api/memory", q="quince"))[0]["text"]
    [file] = [each for each in await iriis.items("/api/files") if each["name"] == "list.txt"]
    assert (await iriis.http.get(file["url"])).text == "Sugar, lemons, jars."
    assert "laptop" in [each["name"] for each in await iriis.items("/api/keys")]

    for conversation, id in {"mail": "asking", "office": "waiting"}.items():
        [question] = await questions(iriis, conversation)
        assert "restored from a backup" in question["question"]
        assert await answer(iriis, question) == 200
        turn = await iriis.chat("Again.", id=id, conversation=conversation)
        assert ("mail__send_email", "succeeded") in turn.receipts
    assert mail.effects == [("send_email", "dana@example.com"), ("send_email", "eli@example.com")]

    [job] = await iriis.items("/api/jobs")
    await iriis.post(f"/api/jobs/{job['id']}/signal", name="go", payload="now")
    assert (await reached(iriis, f"/api/jobs/{job['id']}", "done"))["result"] == [42, "now", "bird"]

    # Their time comes. Nothing but the sweep can tell Temporal of them.
    task = await db.fetchval(
        "UPDATE tasks SET at = now(), due = now() WHERE title = 'Ferry' RETURNING id"
    )
    call = await db.fetchval("UPDATE calls SET at = now() WHERE reason ~ 'mooring' RETURNING id")
    await reached(iriis, f"/api/calls/{call}", "ringing")
    assert "nine" in (await reached(iriis, f"/api/tasks/{task}", "done"))["result"]
