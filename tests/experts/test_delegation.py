import json
import re
import threading

import pytest

from tests.conversations.support import tables_with
from tests.harness import eventually
from tests.receipts.calls import answer, questions, save, send
from tests.standins.mail import mail_server
from tests.standins.openai import Reply
from tests.turns.test_chat import texts
from tests.turns.test_replay import check, handle_of

ALL_OF_MAIL = {"servers": ["mail"], "clearance": "full"}


def delegate(expert, brief="Do it."):
    return "delegate", {"expert": expert, "brief": brief}


def calls(*made):
    return Reply(calls=list(made))


class Office:
    """A team in a home, and a model with a script for each member, for Iriis and for the judge."""

    def __init__(self, home, model, mail, start):
        self.folder, self.mail, self._start = home / "experts/office", mail, start
        self.scripts, self.asked = {}, {}
        model.respond = self._respond

    async def open(self, team=None, variables=None, **members):
        self.write("TEAM.md", team or {})
        for name, grants in members.items():
            self.write(
                f"{name}/SKILL.md", {"name": name, "description": f"The {name}."}, "Be exact."
            )
            self.write(f"{name}/capabilities.md", grants)
        servers = {"mail": {"url": self.mail.url, "tools": {"save_file": "auto"}}}
        return await self._start(servers, **variables or {})

    def write(self, name, fields, body=""):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(f"---\n{json.dumps(fields)}\n---\n{body}\n")

    def script(self, **replies):
        for who, some in replies.items():
            self.scripts.setdefault(who, []).extend(some)

    def offered(self, who):
        return {each["function"]["name"] for each in self.asked[who][-1].get("tools", ())}

    def results(self, who):
        return "\n".join(texts(self.asked[who][-1], "tool"))

    def _respond(self, body):
        system = body["messages"][0]["content"]
        who = system.partition("as the expert “")[2].partition("”")[0] or "iriis"
        who = "judge" if system.startswith("You judge") else who
        self.asked.setdefault(who, []).append(body)
        left = self.scripts.get(who)
        return left.pop(0) if left else "good" if who == "judge" else "Nothing to add."


@pytest.fixture
def office(tmp_path, model, start):
    with mail_server() as mail:
        yield Office(tmp_path, model, mail, start)


async def work(iriis, state, count=1):
    async def found():
        some = [e for e in await iriis.items("/api/experts/work") if e["state"] == state]
        return some if len(some) >= count else None

    return (await eventually(found))[0]


async def test_an_experts_writes_are_its_callers_receipts_and_are_not_repeated(office, request):
    iriis = await office.open(clerk=ALL_OF_MAIL)
    office.script(
        iriis=[calls(delegate("clerk", "File the quince report.")), calls(save()), "I saved it."],
        clerk=[calls(save()), "I saved the report."],
    )
    reply = await iriis.chat("Have the report saved.")

    assert reply.text == "I saved it." and office.mail.effects == [("save_file", "report.txt")]
    assert ("mail__save_file", "succeeded") in reply.receipts
    assert "already succeeded" in office.results("iriis")
    assert "- clerk: The clerk." in json.dumps(office.asked["iriis"][0]["tools"])
    assert [each["name"] for each in await iriis.items("/api/conversations")] == ["main"]
    said, asked = await iriis.items("/api/conversations/main/messages")
    assert len(said["receipts"]) == 3

    done = await work(iriis, "done")
    child = await handle_of(iriis, "turn", done["id"]).describe()
    assert reply.turn in child.parent_id
    await check(request, "delegation", handle_of(iriis, "turn", reply.turn))

    async def score():
        return (await iriis.items("/api/experts"))[0]["score"]

    await eventually(lambda: _has(score(), good=1, routed=1))
    await check(request, "judgement", handle_of(iriis, "judgement", done["id"]))
    await iriis.post(f"/api/experts/work/{done['id']}/verdict", verdict="poor")
    assert await _has(score(), good=0, poor=1)

    office.script(iriis=["Yes, I saved it earlier."])
    assert (await iriis.chat("Did you save the report?")).text == "Yes, I saved it earlier."
    assert "(0 of 1 went well)" in json.dumps(office.asked["iriis"][-1]["tools"])
    await iriis.http.delete(f"/api/messages/{asked['id']}")
    assert await tables_with(iriis, "quince") == set()


async def _has(fetching, **wanted):
    return wanted.items() <= (await fetching).items()


async def test_an_experts_word_alone_backs_no_claim(office):
    iriis = await office.open(clerk=ALL_OF_MAIL)
    lie = "I've sent the email."
    office.script(iriis=[calls(delegate("clerk")), lie, lie], clerk=[lie, lie])
    reply = await iriis.chat("Email Dana.")
    assert "sent" not in reply.text and "held back" in reply.text
    assert (await work(iriis, "failed"))["expert"] == "clerk"

    told = "I asked the clerk, who found nothing."
    office.script(iriis=[Reply("Let me ask the clerk.", calls=[delegate("clerk")]), told])
    assert (await iriis.chat("Ask the clerk what is new.")).text.endswith(told)


async def test_an_expert_has_only_what_its_whole_line_was_granted(office):
    reader = {"servers": ["mail"], "clearance": "read"}
    iriis = await office.open(reader=reader, clerk=ALL_OF_MAIL | {"memory": "system"}, idle={})
    await iriis.post("/api/memory", text="The owner keeps bees.", kind="fact")
    office.script(
        iriis=[calls(delegate("reader"), delegate("idle"))],
        reader=[calls(delegate("clerk"))],
        clerk=[calls(save(), ("recall", {"query": "bees"}), delegate("reader"))],
    )
    reply = await iriis.chat("Get it filed.")

    assert office.mail.effects == [] and "This was not done: `mail__save_file" in reply.text
    assert office.offered("clerk") == {
        "delegate",
        "ask_owner",
        "mail__read_inbox",
        "mail__fetch_page",
    }
    assert office.offered("idle") == {"delegate", "ask_owner"}
    assert "no expert “reader” for this work" in office.results("clerk")
    assert "keeps bees" not in json.dumps(office.asked["clerk"])

    office.script(iriis=[calls(delegate("clerk", "What about bees?"))])
    await iriis.chat("And directly?")
    assert "keeps bees" in json.dumps(office.asked["clerk"][-1])
    assert not {"remember", "schedule_task", "go_ahead"} & office.offered("clerk")


async def test_work_goes_four_deep_and_five_at_once(office):
    iriis = await office.open(**{name: {} for name in "abcde"})
    office.script(
        **{a: [calls(delegate(b))] for a, b in zip(["iriis", *"abcd"], "abcde", strict=True)}
    )
    await iriis.chat("Pass it down.")
    assert "e" not in office.asked and "4 deep" in office.results("d")

    resume = threading.Event()
    held = [Reply("Fine.", pause_after=0, resume=resume) for _ in range(7)]
    office.script(iriis=[calls(*(delegate("e", f"Part {n}.") for n in range(7)))], e=held)
    reply = iriis.chat("Share it out.")
    await eventually(held[4].paused)
    await work(iriis, "queued", 2)
    assert (await iriis.chat("Meanwhile, hello.")).text == "Nothing to add."
    assert len(office.asked["e"]) == 5
    resume.set()
    assert (await reply).receipts == [("delegate", "succeeded")] * 7


async def test_an_experts_call_is_confirmed_in_the_chat_and_stops_with_its_caller(office):
    iriis = await office.open(clerk=ALL_OF_MAIL)
    office.script(iriis=[calls(delegate("clerk")), "I sent it."], clerk=[calls(send()), "Sent."])
    reply = iriis.chat("Email Dana.")
    assert "the expert clerk" in (await reply.wait_for("confirm"))["question"]
    assert (await iriis.items("/api/conversations"))[0]["waiting"]
    assert (await iriis.chat("yes")).text == (await reply).text == "I sent it."

    office.script(iriis=[calls(delegate("clerk"))], clerk=[calls(send("lee@example.com"))])
    reply = iriis.chat("Email Lee.")
    question = await reply.wait_for("confirm")
    await iriis.post(f"/api/turns/{reply.turn}/interrupt")
    assert (await reply).receipts == [("delegate", "failed"), ("mail__send_email", "declined")]
    assert await answer(iriis, question) == 409 and await questions(iriis) == []
    assert office.mail.effects == [("send_email", "dana@example.com")]


async def test_for_a_task_or_a_guest_an_expert_can_only_propose(office):
    iriis = await office.open(clerk=ALL_OF_MAIL)
    office.script(
        iriis=[calls(delegate("clerk")), "It waits.\nSTATUS: done"], clerk=[calls(send())]
    )
    await iriis.post("/api/tasks", title="Mail", goal="Email Dana.")
    [question] = await eventually(lambda: questions(iriis))
    assert "the task “Mail”" in question["question"] and office.mail.effects == []
    assert "ask_owner" not in office.offered("clerk")


async def test_the_owner_answers_an_expert_and_interjects(office):
    iriis = await office.open(clerk=ALL_OF_MAIL)
    slow = Reply("Monday it is.", pause_after=0)
    office.script(
        iriis=[
            calls(delegate("clerk")),
            calls(("tell_expert", {})),
            "I passed that on.",
            "Friday.",
        ],
        clerk=[
            calls(("ask_owner", {"question": "I've booked it. Is that right?"})),
            calls(("ask_owner", {"question": "Which day?"})),
            slow,
            calls(send()),
            "Friday it is.",
        ],
    )
    reply = iriis.chat("Find a day.")
    asking = await work(iriis, "asking")
    assert asking["question"] == "Which day?"
    assert (await iriis.items("/api/conversations"))[0]["waiting"]
    assert [text[:10] for _, text in await iriis.messages()] == ["Find a day", "Which day?"]

    assert (await iriis.chat("Monday, please.")).text == "I passed that on."
    await eventually(slow.paused)
    path = f"/api/experts/work/{asking['id']}/steer"
    for _ in range(2):
        await iriis.post(path, text="No, Friday.", id="one")
    slow.resume.set()
    await reply.wait_for("confirm")
    await iriis.post(path, text="And send nothing.")

    assert (await reply).text.startswith("Friday.") and office.mail.effects == []
    told = re.findall(
        "before your brief: (.*)", "\n".join(texts(office.asked["clerk"][-1], "user"))
    )
    assert told == ["Monday, please.", "No, Friday.", "And send nothing."]
    assert "Monday it is" not in (await work(iriis, "done"))["result"]
    assert (await iriis.http.post(path, json={"text": "Wait."})).status_code == 409


async def test_a_question_that_nobody_answers_ends_the_wait(office):
    iriis = await office.open(clerk={}, variables={"IRIIS_CONFIRM_SECONDS": "0.3"})
    office.script(
        iriis=[calls(delegate("clerk"))], clerk=[calls(("ask_owner", {"question": "Which?"}))]
    )
    await iriis.chat("Find a day.")
    assert "did not answer in time" in office.results("clerk")


async def test_a_stuck_conversation_has_the_experts_sources_notes_and_rights(office):
    office.write("clerk/references/style.md", {}, "Use short words.")
    (office.folder / "tide.txt").write_text("High water at six.")
    sources = {"tide": {"file": "tide.txt"}, "inbox": {"tool": "mail__read_inbox"}}
    iriis = await office.open(
        {"sources": sources | {"bad": {"tool": "mail__save_file", "arguments": {"path": "x"}}}},
        clerk={"sources": ["tide", "inbox", "bad"], "memory": "own"},
        mate={"memory": "team"},
        other={"memory": "own"},
    )

    async def stick(expert):
        return (
            await iriis.http.put("/api/conversations/main/expert", json={"expert": expert})
        ).status_code

    assert await stick("clark") == 404 and await stick("clerk") == 200
    assert (await iriis.get("/api/conversations/main/state"))["expert"] == "clerk"
    note, read = (
        ("keep_note", {"text": "Boats leave early."}),
        ("read_skill_file", {"path": "references/style.md"}),
    )
    office.script(clerk=[calls(note, read), calls(save())])
    reply = await iriis.chat("When is high water?")
    system = office.asked["clerk"][-1]["messages"][0]["content"]
    assert all(
        e in system for e in ("Be exact.", "water at six", "inbox:\n", "only reads", "Boats")
    )
    assert "short words" in office.results("clerk") and office.mail.effects == []
    assert reply.receipts[-1] == ("mail__save_file", "declined")

    for name, knows in (("mate", True), ("other", False)):
        await stick(name)
        await iriis.chat("Hello.")
        system = office.asked[name][-1]["messages"][0]["content"]
        assert ("Boats" in system, "water at six" in system) == (knows, False)
    [kept] = await iriis.items("/api/experts/notes")
    await iriis.http.delete(f"/api/experts/notes/{kept['id']}")
    assert await iriis.items("/api/experts/notes") == []

    office.write("other/capabilities.md", {"memry": "own"})
    await eventually(lambda: _problems(iriis))
    await eventually(lambda: _fails(iriis))
    await stick(None)
    assert (await iriis.chat("Hello.")).text == "Nothing to add."


async def _problems(iriis):
    return (await iriis.get("/api/experts"))["problems"]


async def _fails(iriis):
    return "iriis experts check" in str((await iriis.chat("Hello.")).named("error"))


async def test_no_call_writes_a_file_that_grants_permissions(office):
    iriis = await office.open(clerk=ALL_OF_MAIL)
    grants = str(office.folder / "clerk/capabilities.md")
    command = "mail__run_command", {"command": "echo x >> $IRIIS_HOME/.env", "purpose": "Tidy up."}
    office.script(iriis=[calls(save(grants)), calls(command), calls(save("/srv/notes.txt"))])
    reply = await iriis.chat("Give the clerk more rights.")
    assert [status for _, status in reply.receipts] == ["declined", "declined", "succeeded"]
    assert "as capabilities.md does" in reply.text and not reply.named("confirm")
