"""One Iriis for all of these tests. Each has a flow and a conversation of its own."""

import json
from textwrap import dedent, indent
from uuid import uuid4

import pytest

from tests.conftest import create_database
from tests.harness import environment_for, eventually, in_process
from tests.receipts.calls import questions
from tests.standins.mail import mail_server
from tests.standins.openai import OpenAIServer

EXPERTS = {
    "clerk": "servers: [mail, hasty, flows]\nclearance: full\nsources: [board]",
    "reader": "servers: [flows]\nclearance: full",
}


@pytest.fixture(scope="package")
async def office(tmp_path_factory, postgres_url, temporal_address):
    home = tmp_path_factory.mktemp("office")
    team = home / "experts" / "office"
    for name, grants in EXPERTS.items():
        (team / name / "flows").mkdir(parents=True)
        (team / name / "SKILL.md").write_text(f"---\nname: {name}\ndescription: Helps.\n---\nHelp.")
        (team / name / "capabilities.md").write_text(f"---\n{grants}\n---\n")
    (team / "TEAM.md").write_text("---\nsources:\n  board:\n    file: board.txt\n---\n")
    (team / "board.txt").write_text("Nothing yet.")
    (team / "clerk" / "flows" / "test.py").write_text("def run(ctx, inp): pass")
    with OpenAIServer() as model, mail_server() as mail:
        config = {"url": mail.url, "tools": {"save_file": "auto"}}
        servers = {"mail": config, "hasty": config | {"timeout": 2}}
        (home / "mcp_servers.yaml").write_text(json.dumps({"servers": servers}))
        url = await create_database(postgres_url)
        async with in_process(environment_for(home, model), url, temporal_address) as iriis:
            iriis.team, iriis.model, iriis.mail = team, model, mail
            yield iriis


class Flow:
    """A flow's file, and its latest job."""

    def __init__(self, iriis):
        self.iriis, self.conversation = iriis, uuid4().hex
        self.expert, self.id = "clerk", None

    @property
    def file(self):
        return self.iriis.team / self.expert / "flows" / "test.py"

    def write(self, body, top=""):
        self.file.write_text(f"def run(ctx, inp):\n{indent(dedent(body).strip(), '    ')}\n{top}")

    def edit(self, old, new):
        assert old in self.file.read_text()
        self.file.write_text(self.file.read_text().replace(old, new))

    async def start(self, body, top="", until="waiting", **input):
        self.write(body, top)
        new = {"flow": f"{self.expert}/test", "input": input, "conversation": self.conversation}
        self.id = (await self.iriis.post("/api/jobs", **new))["id"]
        return await self.until(until)

    async def until(self, status, waiting_for=None):
        async def reached():
            job = await self.iriis.get(f"/api/jobs/{self.id}")
            assert job["status"] in (status, "running", "waiting"), job
            is_there = not waiting_for or (job["waits_for"] or {}).get("name") == waiting_for
            return job["status"] == status and is_there and job

        return await eventually(reached)

    async def do(self, verb, until=None, **body):
        answer = await self.iriis.post(f"/api/jobs/{self.id}/{verb}", **body)
        return await self.until(until) if until else answer

    async def questions(self):
        return await questions(self.iriis, self.conversation)

    async def question(self):
        return (await eventually(self.questions))[0]

    async def told(self):
        return [text for _, text in await self.iriis.messages(self.conversation)]


@pytest.fixture
async def flow(office):
    office.mail.effects.clear()
    yield (flow := Flow(office))
    office.mail.answering.set()
    for job in await office.items("/api/jobs"):
        await office.http.delete(f"/api/jobs/{job['id']}")
    flow.write("pass")
