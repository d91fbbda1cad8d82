"""kill -9 of the whole stack at each boundary of a confirmed outside write."""

import asyncio
import json
import random
from collections import Counter
from contextlib import suppress

import asyncpg
import httpx2
import pytest

from tests.harness import eventually
from tests.receipts.calls import answer, questions, send
from tests.standins.openai import Reply
from tests.turns.test_chat import texts

CLAIM = "I've sent the email."


def hopeful(request):
    """Sends to whoever was named, and then claims success whatever came of it."""
    return CLAIM if texts(request, "tool") else Reply(calls=[send(texts(request, "user")[0][6:])])


def insistent(request):
    """Asks for the same call three times before it does the same."""
    if len(texts(request, "tool")) < 3:
        return Reply(calls=[send(texts(request, "user")[0][6:])])
    return CLAIM


def as_named(request):
    return (insistent if "insistent" in texts(request, "user")[0] else hopeful)(request)


@pytest.fixture
async def stack(processes, mail):
    processes.home.mkdir()
    config = {"servers": {"mail": {"url": mail.url}}}
    (processes.home / "mcp_servers.yaml").write_text(json.dumps(config))
    await processes.up()
    return processes


class Case:
    """One request, and an owner who approves it but nothing that comes with a warning."""

    def __init__(self, stack, mail, name):
        self.stack, self.client, self.mail, self.name = stack, stack.client, mail, name
        self.approved = set()

    @property
    def runs(self):
        return self.mail.effects.count(("send_email", self.name))

    def begin(self):
        return self.client.chat(f"Email {self.name}", conversation=self.name, id=self.name)

    async def question(self):
        return (await eventually(lambda: questions(self.client, self.name)))[0]

    async def answer(self, question):
        approve = "Warning" not in question["question"]
        if approve:
            assert question["id"] in self.approved or self.runs == 0, "it ran unapproved"
            self.approved.add(question["id"])
        assert await answer(self.client, question, approve) == 200

    async def keep_answering(self):
        with suppress(httpx2.TransportError):
            while True:
                for question in await questions(self.client, self.name):
                    await self.answer(question)
                await asyncio.sleep(0.03)

    async def finish(self):
        """Lets the turn end, checks that the owner was told the truth, and gives the outcome."""
        answering = asyncio.create_task(self.keep_answering())
        turn = self.begin()
        await asyncio.wait([answering, asyncio.ensure_future(turn)], return_when="FIRST_COMPLETED")
        if not answering.cancel():
            answering.result()
        outcome = turn.receipts[0][1]
        assert len(self.approved) == 1, "the question was lost, or asked twice"
        assert turn.text == turn.done["text"]
        assert await self.client.messages(self.name) == [
            ("user", f"Email {self.name}"),
            ("assistant", turn.text),
        ]
        if outcome == "succeeded":
            assert self.runs == 1 and turn.text.count(CLAIM) == 1
        else:
            assert outcome == "unknown" and self.runs <= 1
            assert CLAIM not in turn.text and "outcome of this is unknown" in turn.text
        return outcome


class Cases(list):
    """Requests that are brought to the same place, so that one kill serves them all."""

    def __init__(self, stack, mail, *names):
        super().__init__(Case(stack, mail, name) for name in names)
        self.stack, self.mail = stack, mail

    async def hold(self, table):
        """Writes to the table stall from now on, which stops a turn at an exact place."""
        running = json.loads((self.stack.home / "running.json").read_text())
        self.db = await asyncpg.connect(running["database_url"])
        await self.db.execute(f"BEGIN; LOCK {table} IN SHARE MODE")

    async def stalled(self):
        waiting = "SELECT count(*) >= $1 FROM pg_locks WHERE NOT granted"
        await eventually(lambda: self.db.fetchval(waiting, len(self)))

    async def approve(self):
        for case in self:
            await case.answer(case.asked)


async def before_the_question(cases):
    await cases.hold("confirmations")
    for case in cases:
        case.begin()
    await cases.stalled()


async def while_waiting(cases):
    for case in cases:
        case.begin()
        case.asked = await case.question()


async def once_approved(cases):
    await while_waiting(cases)
    await cases.hold("ledger")
    await cases.approve()
    await cases.stalled()
    assert not any(case.runs for case in cases)


async def during_the_tool(cases):
    cases.mail.answering.clear()
    await while_waiting(cases)
    await cases.approve()
    await eventually(lambda: all(case.runs for case in cases))


async def before_its_outcome_is_entered(cases):
    await during_the_tool(cases)
    await cases.hold("ledger")
    cases.mail.answering.set()
    await cases.stalled()


async def after_the_tool(cases):
    await during_the_tool(cases)
    await cases.hold("steps")
    cases.mail.answering.set()
    await cases.stalled()


async def before_saving(cases):
    await while_waiting(cases)
    await cases.hold("messages")
    answering = asyncio.gather(*(case.keep_answering() for case in cases))
    await cases.stalled()
    answering.cancel()


BOUNDARIES = {
    before_the_question: "succeeded",
    while_waiting: "succeeded",
    once_approved: "succeeded",
    during_the_tool: "unknown",
    before_its_outcome_is_entered: "unknown",
    after_the_tool: "succeeded",
    before_saving: "succeeded",
}


@pytest.mark.timeout(400)
async def test_a_kill_at_any_boundary_leaves_one_send_and_the_truth(stack, model, mail):
    model.respond = as_named
    for reach, outcome in BOUNDARIES.items():
        cases = Cases(stack, mail, f"hopeful-{reach.__name__}", f"insistent-{reach.__name__}")
        await reach(cases)
        stack.kill_all()
        mail.answering.set()
        await stack.up()

        for case in cases:
            if reach is while_waiting:
                assert await case.question() == case.asked and case.runs == 0
            assert (await case.finish(), case.runs) == (outcome, 1), case.name


async def test_a_question_survives_the_loss_of_temporal_and_two_approvals(stack, model, mail):
    model.respond = hopeful
    [case] = cases = Cases(stack, mail, "dana")
    await while_waiting(cases)
    stack.kill_all()
    (stack.home / "temporal" / "temporal.db").unlink()
    await stack.up()

    await case.answer(case.asked)
    await case.answer(case.asked)
    assert await case.finish() == "succeeded"


@pytest.mark.slow
@pytest.mark.timeout(7200)
async def test_two_hundred_random_kills(stack, model, mail, capsys):
    chance, counts = random.Random(20), Counter()
    mail.seconds = 0.08
    for number in range(200):
        model.respond = chance.choice([hopeful, insistent])
        case = Case(stack, mail, f"kill-{number}")
        turn = case.begin()
        answering = asyncio.create_task(case.keep_answering())
        # Counting from an event spreads the kills over the turn, however fast the machine is.
        events = chance.randrange(6)
        await eventually(lambda turn=turn, events=events: len(turn.events) >= events)
        await asyncio.sleep(chance.uniform(0, 0.08))
        stack.kill_all()
        await answering
        counts[f"killed after {turn.events[-1].name if turn.events else 'sending'}"] += 1
        if chance.random() < 0.15:
            (stack.home / "temporal" / "temporal.db").unlink()
            counts["Temporal's file deleted"] += 1
        await stack.up()
        counts[f"{await case.finish()}, sent {case.runs} times"] += 1

    assert max(Counter(mail.effects).values()) == 1
    with capsys.disabled():
        print("".join(f"\n{count:4} {what}" for what, count in sorted(counts.items())))
