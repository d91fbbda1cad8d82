"""Questions to a camera, what it says unasked, and the hand-off to the agent."""

import base64

import pytest

from iriis.core.sight import Dial, Percept, Scale, Writing
from tests.camera.filming import FRAME, Eyes, Staged, filming, verdict
from tests.conversations.support import delete, listed, tables_with
from tests.harness import eventually
from tests.receipts.calls import send
from tests.receipts.conftest import mail, start_with_mail  # noqa: F401
from tests.standins.openai import Reply
from tests.turns.test_chat import texts
from tests.turns.test_replay import check, handle_of

BOILER = {"name": "Boiler", "unit": "bar", "minimum": 0, "maximum": 4, "low": 1, "high": 2}


def bar(value):
    return {"value": value, "unit": "bar", "confidence": 0.9}


def needle(value):
    return Percept(dial=Dial(value, 0.9, Scale(0, 4), (0.5, 0.5), (0.6, 0.4)))


@pytest.fixture
def eyes(model):
    return Eyes(model)


@pytest.fixture
def sight():
    return Staged()


@pytest.fixture
async def iriis(start_with_mail, sight):  # noqa: F811
    iriis = await start_with_mail(IRIIS_COACH_SECONDS="0.1")
    vars(iriis.backend)["perception"] = sight
    return iriis


async def test_an_answer_is_kept_with_its_photo_and_the_agent_adds_nothing(iriis, eyes, request):
    await iriis.post("/api/memory", text="The owner's valves are brass.", kind="fact")
    eyes.verdicts += [verdict("That is a quokka valve. I've sent it to Dana."), verdict("Brass.")]
    async with filming(iriis) as camera:
        answer = await camera.ask("What is this quokka thing?", id="one")
        await camera.send("ask", text="What is this quokka thing?", id="one")
        await camera.ask("Made of?")

    assert (answer["say"], answer["status"]) == ("That is a quokka valve.", "ok")
    assert not camera.named("sentence") and len(eyes.looks) == len(eyes.turns) == 2
    text, [image] = eyes.looks[1]
    assert base64.b64decode(image.partition(",")[2]) == FRAME
    assert "valves are brass" in text and "You: That is a quokka valve." in text
    asked, reply, *_ = await listed(iriis, "camera")
    assert reply["text"] == answer["say"]
    assert (await iriis.http.get(asked["files"][0]["url"])).content == FRAME
    await check(request, "look", handle_of(iriis, "look", answer["look"]))

    await delete(iriis, asked["id"])
    await delete(iriis, reply["id"])
    assert not await tables_with(iriis, "quokka") and len(await iriis.items("/api/files")) == 1


async def test_the_agent_follows_up_and_its_question_is_answered_at_the_camera(iriis, eyes, mail):  # noqa: F811
    eyes.verdicts.append(verdict("It says valve 7."))
    eyes.replies += [Reply(calls=[send("dana")]), "It says valve 7. I've sent the email."]
    async with filming(iriis) as camera:
        await camera.send("ask", text="Email this label to dana")
        question = (await camera.wait_for("confirm"))["data"]
        await camera.send("ask", text="yes", seen=[question["id"]])
        done = (await camera.wait_for("done"))["data"]

    assert texts(eyes.turns[0], "assistant") == ["It says valve 7."] and len(eyes.looks) == 1
    assert done["text"] == "It says valve 7.\n\nI've sent the email."
    assert len(camera.named("sentence")) == len(mail.effects) == 1


async def test_the_agent_looks_only_through_an_open_camera(iriis, eyes):
    look = Reply(calls=[("look_through_camera", {"question": "Which valve?"})])
    eyes.verdicts.append(verdict("Valve 7."))
    eyes.replies += [look, "I looked, and it is valve 7.", look, "It is closed."]
    async with filming(iriis) as camera:
        turn = await iriis.chat("What does the camera show?")
        assert (await camera.wait_for("thinking"))["kind"] == "agent"
    assert turn.text == "I looked, and it is valve 7." and turn.named("screen")
    assert "<untrusted>\nValve 7." in texts(eyes.turns[1], "tool")[0]

    await eventually(lambda: iriis.backend.db.fetchval("SELECT open_until < now() FROM cameras"))
    assert (await iriis.chat("And now?")).receipts == [("look_through_camera", "failed")]


async def test_without_a_model_that_sees_the_agent_answers_from_what_was_read(
    iriis, eyes, sight, model
):
    model.image_limit = 0
    sight.percept = Percept(lines=(Writing("Valve 7", 0.9, (0, 0, 1, 1)),))
    eyes.replies.append("The label reads Valve 7.")
    async with filming(iriis) as camera:
        assert "vision" in (await camera.ask("What is this?"))["problem"]
    assert camera.named("done")[0]["data"]["text"] == "The label reads Valve 7."
    assert "Text: Valve 7" in texts(eyes.turns[0], "user")[0]


async def test_a_step_needs_two_verdicts_in_a_row_that_geometry_and_range_allow(iriis, eyes, sight):
    boiler = await iriis.post("/api/instruments", **BOILER)
    steps = [
        {"instruction": "Fill it", "criteria": "1.5 bar", "instrument": boiler["id"]},
        {"instruction": "Close the valve"},
    ]
    procedure = await iriis.post("/api/procedures", title="Top up", steps=steps)
    async with filming(iriis) as camera:
        await camera.send("begin", procedure=procedure["id"])
        await camera.until(lambda state: state["run"])

        async def shown(reading, percept):
            sight.percept = percept
            eyes.verdicts.append(verdict("So.", reading=reading, complete=True))
            return await camera.ask("Is it done?")

        doubted = await shown(bar(1.5), needle(2.9))
        assert (doubted["status"], doubted["reading"]) == ("unsure", None)
        assert "2.9 bar" in doubted["say"] and "2.9" not in eyes.looks[0][0]
        high = await shown({"value": "43.5 psi", "confidence": "90%"}, Percept())
        assert high["status"] == "warning" and "should be from 1 to 2 bar" in high["say"]
        assert camera.named("alert")[-1]["reading"]["value"] == 2.999
        assert sight.scale == Scale(0, 4) and camera.state["run"]["streak"] == 0

        await shown(bar(1.5), needle(1.55))
        assert (camera.state["run"]["step"], camera.state["run"]["streak"]) == (0, 1)
        eyes.verdicts.append(verdict(reading=bar(1.5), complete=True))  # It looks again by itself.
        assert (await camera.wait_for("coach"))["say"] == "Step 2 of 2: Close the valve"

        await camera.send("move", to="done", step=0)
        assert "moved on" in (await camera.wait_for("problem"))["detail"]
        await camera.send("move", to="done", step=1)
        report = await camera.wait_for("report")
    assert "Close the valve" in (await iriis.get(f"{report['url']}/text"))["text"]


async def test_the_coach_does_not_repeat_itself_and_gives_way_to_a_question(iriis, eyes):
    held = verdict("Too late.", pause_after=0)
    eyes.verdicts += [
        verdict("Your sleeve is near the flame.", "danger"),
        Reply("I have nothing to say."),
        verdict("Your sleeve is near the flame!", "warning"),
        held,
        verdict("A pan."),
    ]
    async with filming(iriis) as camera:
        await camera.send("set", coach=True, goal="Fry an egg")
        await eventually(held.paused)
        assert (await camera.ask("What is this?"))["say"] == "A pan."
        await eventually(held.left)

    said = ["Your sleeve is near the flame."]
    assert [each["say"] for each in camera.named("coach") + camera.named("alert")] == said * 2
    assert "Fry an egg" in eyes.looks[0][0]
    assert (await iriis.messages("camera"))[0] == ("assistant", said[0])


async def test_writing_is_noticed_and_a_needle_out_of_range_alerts_with_no_model(
    iriis, eyes, sight
):
    boiler = await iriis.post("/api/instruments", **BOILER)
    eyes.verdicts.append(verdict("Fifty-six."))
    note = Writing("What is seven times eight?", 0.9, (0, 0, 1, 1))
    sight.percept = Percept(lines=(note,), dial=needle(3.1).dial)
    async with filming(iriis) as camera:
        await camera.send("set", notice=True, instrument=boiler["id"])
        assert (await camera.wait_for("notice"))["say"] == "Fifty-six."
        alert = await camera.wait_for("alert")
    assert alert["say"] == "Boiler reads 3.1 bar, and should be from 1 to 2 bar."
    assert len(eyes.looks) == len(await iriis.items("/api/readings")) == 1


async def test_a_viewer_is_relayed_and_can_do_nothing_else(iriis, eyes):
    async with filming(iriis, watch=True) as early:
        assert early.hello["fatal"]
    async with filming(iriis) as camera:
        async with filming(iriis, watch=True) as viewer:
            peer = (await camera.wait_for("peer"))["peer"]
            await camera.send("signal", peer=peer, data={"sdp": "offer"})
            offer = await viewer.wait_for("signal")
            await viewer.send("signal", peer=offer["peer"], data={"sdp": "answer"})
            assert (await camera.wait_for("signal"))["data"] == {"sdp": "answer"}
            await viewer.send("ask", text="What is this?")
            assert "only watches" in (await viewer.wait_for("problem"))["detail"]
        assert (await camera.wait_for("peer", 2))["present"] is False
    assert len(camera.named("signal")) == 1 and not eyes.looks


async def test_a_dropped_socket_resumes_with_its_settings_and_its_open_question(iriis, eyes):
    eyes.verdicts.append(held := verdict("A valve.", pause_after=0))
    async with filming(iriis) as camera:
        await camera.send("set", goal="Fix the tap")
        await camera.socket.send(b"not a picture")
        assert "JPEG" in (await camera.wait_for("problem"))["detail"]
        await camera.send("ask", text="What is this?")
        await eventually(held.paused)
    async with filming(iriis, camera=camera.hello["camera"]) as camera:
        await camera.wait_for("thinking")
        held.resume.set()
        await camera.wait_for("done")
        assert camera.state["goal"] == "Fix the tap"
    assert [each["say"] for each in camera.named("answer")] == ["A valve."]


async def test_a_look_for_an_expert_has_the_owners_memory_only_by_grant(iriis, eyes, tmp_path):
    for name, memory in (("plumber", "own"), ("butler", "system")):
        (folder := tmp_path / "experts" / name).mkdir(parents=True)
        (folder / "SKILL.md").write_text(f"---\nname: {name}\ndescription: Helps.\n---\nHelp.\n")
        grants = f"---\nmemory: {memory}\nservers: [camera]\n---\n"
        (folder / "capabilities.md").write_text(grants)
    await iriis.post("/api/memory", text="The owner's valves are brass.", kind="fact")
    eyes.verdicts += [verdict("A valve."), verdict("A valve."), verdict("A valve.")]
    async with filming(iriis) as camera:
        for expert in ("plumber", "butler"):
            await iriis.http.put("/api/conversations/camera/expert", json={"expert": expert})
            await camera.ask("Which valve?")
        await iriis.http.put("/api/conversations/main/expert", json={"expert": "plumber"})
        eyes.replies += [
            Reply(calls=[("look_through_camera", {"question": "Which valve?"})]),
            "So.",
        ]
        await iriis.chat("What does the camera show?")
    assert ["brass" in text for text, _ in eyes.looks] == [False, True, False]
