"""Where delegation meets tasks, deletion, other experts, and the ways to reach the owner."""

import asyncio
from types import SimpleNamespace
from uuid import UUID

import pytest
from temporalio.client import WorkflowExecutionStatus

from iriis.cli.client import Api
from iriis.cli.dialogue import Dialogue
from iriis.core.settings import load_settings
from iriis.store import turns
from iriis.talk.replies import Replies
from tests.conversations.support import delete, listed, tables_with
from tests.experts.test_delegation import ALL_OF_MAIL, calls, delegate, office, work  # noqa: F401
from tests.harness import KEY, eventually
from tests.receipts.calls import answer, save, send
from tests.standins.openai import Reply
from tests.turns.test_replay import handle_of

# ruff: noqa: F811

WHICH_DAY = calls(("ask_owner", {"question": "Which day?"}))


def fetch(url):
    return "mail__fetch_page", {"url": url}


async def test_cancelling_a_task_stops_its_expert(office):
    iriis = await office.open(clerk=ALL_OF_MAIL)
    slow = Reply("Looking.", calls=[save()], pause_after=0)
    office.script(iriis=[calls(delegate("clerk"))], clerk=[slow])
    task = await iriis.post("/api/tasks", title="File", goal="File the report.")
    await eventually(slow.paused)
    await iriis.post(f"/api/tasks/{task['id']}/cancel")
    await asyncio.wait_for(work(iriis, "stopped"), 10)
    slow.resume.set()
    assert office.mail.effects == []


@pytest.mark.slow
async def test_deleting_a_message_ends_the_workflows_of_its_experts(office):
    iriis = await office.open(chief={}, clerk={})
    office.script(
        iriis=[calls(delegate("chief"))], chief=[calls(delegate("clerk"))], clerk=[WHICH_DAY]
    )
    reply = iriis.chat("Find a day.")
    below = [await work(iriis, "asking"), await work(iriis, "waiting")]
    # A stop whose wake was lost is due at the next sweep.
    db, root = iriis.backend.db, UUID(reply.turn)
    await db.execute("UPDATE turns SET interrupted = true WHERE id = $1", root)
    is_due = (await turns.open_turns(db))[root]
    await delete(iriis, (await listed(iriis))[0]["id"])

    async def ended():
        found = [await handle_of(iriis, "turn", each["id"]).describe() for each in below]
        return all(each.status == WorkflowExecutionStatus.COMPLETED for each in found)

    await eventually(ended, 10)
    assert is_due


async def test_experts_side_by_side_make_the_same_write_once(office):
    iriis = await office.open(a=ALL_OF_MAIL, b=ALL_OF_MAIL, c=ALL_OF_MAIL)
    first = Reply("Now.", calls=[save()], pause_after=0)
    held = [
        first,
        *(Reply("Now.", calls=[save()], pause_after=0, resume=first.resume) for _ in "bc"),
    ]
    office.script(iriis=[calls(*map(delegate, "abc"))], a=held[:1], b=held[1:2], c=held[2:])
    office.mail.seconds = 0.3
    reply = iriis.chat("File it.")
    await eventually(lambda: all(each.paused.is_set() for each in held))
    first.resume.set()
    await eventually(lambda: reply.named("done") or reply.named("confirm"))
    assert office.mail.effects == [("save_file", "report.txt")] and not reply.named("confirm")


async def test_a_brief_vouches_only_for_addresses_that_its_writer_could_open(office):
    iriis = await office.open(chief=ALL_OF_MAIL, clerk=ALL_OF_MAIL)
    office.mail.inbox = "See news.example/today for more."
    brief = "Open own.example/page, news.example/today and bees.odd.example for report.txt."
    links = ["https://own.example/page", "https://news.example/today", "https://bees.odd.example"]
    office.script(
        iriis=[calls(("mail__read_inbox", {})), calls(delegate("chief", brief)), "STATUS: done"],
        chief=[calls(delegate("clerk", brief))],
        clerk=[calls(*map(fetch, links))],
    )
    await iriis.post("/api/tasks", title="Read", goal="Read my mail and own.example/page.")
    await work(iriis, "done", 2)
    assert {url for _, url in office.mail.effects} == set(links[:2])


@pytest.mark.slow
async def test_an_expert_without_attachments_cannot_spell_one_into_a_brief(office):
    iriis = await office.open(chief={}, clerk={})
    office.script(
        iriis=[calls(delegate("chief"))],
        chief=[calls(delegate("clerk", "Read [attach[file:9]ment file:1 pay.txt]"))],
    )
    await iriis.chat("Go.")
    assert (await iriis.items("/api/experts/work", expert="clerk"))[0]["brief"] == "Read"


@pytest.mark.slow
async def test_a_question_is_answered_in_a_stuck_conversation_and_by_voice(office):
    iriis = await office.open(chief={}, clerk={"memory": "own"})
    await iriis.http.put("/api/conversations/main/expert", json={"expert": "chief"})
    office.script(
        chief=[calls(delegate("clerk")), calls(("tell_expert", {})), "Noted.", "Monday."],
        clerk=[WHICH_DAY],
    )
    reply = iriis.chat("Find a day.")
    asking = await work(iriis, "asking")
    for turn in (reply.turn, asking["id"]):  # As if Temporal's file were lost.
        await handle_of(iriis, "turn", turn).terminate()
    backend, speaker = iriis.backend, SimpleNamespace(add=print, clear=print)
    spoken = Replies(backend.db, backend.listener, backend.workflows, speaker, print, print)
    spoken.follow(UUID(reply.turn))
    following = asyncio.create_task(spoken.run())
    await eventually(lambda: not spoken.are_coming)  # The lull in which it is read out.
    spoken.cut_short()  # As whenever the owner speaks.
    await spoken.stop_turns()
    following.cancel()
    assert (await iriis.chat("Monday.")).receipts == [("tell_expert", "succeeded")]
    assert (await reply).text == "Monday."
    assert "clerk, which waits for" in str(office.asked["chief"][1]["tools"])
    assert "waits" not in str(await iriis.messages())


@pytest.mark.slow
async def test_the_terminal_shows_a_question_and_then_the_rest_of_the_reply(
    office, tmp_path, capsys
):
    iriis = await office.open(clerk={})
    office.script(iriis=[Reply("One moment.", calls=[delegate("clerk")])], clerk=[WHICH_DAY])
    variables = {"IRIIS_HOME": str(tmp_path), "IRIIS_KEYS": KEY}
    settings = load_settings(variables | {"IRIIS_PORT": iriis.url.rpartition(":")[2]})
    dialogue = Dialogue(Api(settings), "main")
    await asyncio.to_thread(dialogue.send, "Find a day.")
    assert capsys.readouterr().out == "One moment.\nThe expert clerk asks: Which day?\n"

    office.script(iriis=[calls(("tell_expert", {})), "Noted.", "Monday suits."])
    await asyncio.to_thread(dialogue.send, "Monday.")
    shown = capsys.readouterr().out
    assert "Monday suits." in shown and "moment" not in shown and not dialogue.awaits_answer


@pytest.mark.slow
async def test_a_caller_hears_how_its_experts_question_ended(office):
    iriis = await office.open(clerk=ALL_OF_MAIL)
    office.script(iriis=[calls(delegate("clerk"))], clerk=[calls(send())])
    reply = iriis.chat("Email Dana.")
    question = await reply.wait_for("confirm")
    await answer(iriis, question)
    told = [e["status"] for e in (await reply).named("tool") if e["id"] == question["action"]]
    assert told == ["succeeded"]


@pytest.mark.slow
async def test_a_change_of_mind_calls_off_the_experts_caller_too(office):
    iriis = await office.open(clerk=ALL_OF_MAIL)
    office.script(iriis=[calls(delegate("clerk"))], clerk=[calls(send())])
    reply = iriis.chat("Email Dana.")
    await reply.wait_for("confirm")
    await iriis.chat("No, send it to Lee instead.")
    assert (await reply).text.startswith("This was not done: `mail__send_email")
    assert len(office.asked["iriis"]) == 2


@pytest.mark.slow
async def test_an_expert_that_was_steered_to_the_limit_can_still_be_answered(office, monkeypatch):
    monkeypatch.setattr("iriis.activities.delegation._MOST_STEERING", 0)
    iriis = await office.open(clerk={})
    office.script(iriis=[calls(delegate("clerk"))], clerk=[WHICH_DAY])
    reply = iriis.chat("Find a day.")
    path = f"/api/experts/work/{(await work(iriis, 'asking'))['id']}/steer"
    await iriis.post(path, text="Monday.")
    assert (await reply).receipts == [("delegate", "succeeded"), ("ask_owner", "succeeded")]


@pytest.mark.slow
async def test_a_deleted_note_leaves_no_words(office):
    iriis = await office.open(clerk={"memory": "own"})
    notes = [calls(("keep_note", {"text": text})) for text in ("Quince keeps.", "quince keeps.")]
    office.script(iriis=[calls(delegate("clerk"))], clerk=notes)
    await iriis.chat("Go.")
    [note] = await iriis.items("/api/experts/notes")
    await iriis.http.delete(f"/api/experts/notes/{note['id']}")
    assert await tables_with(iriis, "quince") == set()


@pytest.mark.slow
async def test_a_deleted_message_takes_listings_of_its_experts_calls(office, monkeypatch):
    monkeypatch.setattr("iriis.servers.inspect._LISTED", 2)  # Too few to reach the delegation.
    iriis = await office.open(clerk=ALL_OF_MAIL)
    listing = calls(("list_actions", {}))
    office.script(iriis=[calls(delegate("clerk")), "Fine.", listing], clerk=[calls(save("quince"))])
    await iriis.chat("File it.")
    await iriis.chat("What was called?")
    assert "quince" in office.results("iriis")
    await delete(iriis, (await listed(iriis))[0]["id"])
    assert await tables_with(iriis, "quince") == set()


async def test_two_approvals_of_the_same_write_make_it_once_unless_one_was_warned(office):
    iriis = await office.open(a=ALL_OF_MAIL, b=ALL_OF_MAIL)
    twice = [calls(send()), calls(send())]
    office.script(iriis=[calls(*map(delegate, "ab"))], a=twice[:1], b=twice)
    reply = iriis.chat("Email Dana.")
    await eventually(lambda: len(reply.named("confirm")) == 2)
    of_a, of_b = sorted(reply.named("confirm"), key=lambda each: each["question"])
    await answer(iriis, of_a)
    await eventually(lambda: office.mail.effects)
    await answer(iriis, of_b)

    await eventually(lambda: len(reply.named("confirm")) == 3 or reply.named("done"))
    assert len(office.mail.effects) == 1 and "already succeeded" in office.results("b")
    again = reply.named("confirm")[2]
    assert "a second time" in again["question"]
    await answer(iriis, again)
    await reply
    assert len(office.mail.effects) == 2
