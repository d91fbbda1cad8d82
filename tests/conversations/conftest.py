"""One Iriis for the whole folder, since starting it costs more than most of these tests do."""

import json
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from tests.conftest import create_database
from tests.conversations.sites import Site, camera_server
from tests.harness import environment_for, in_process
from tests.standins.mail import mail_server
from tests.standins.openai import OpenAIServer, Reply
from tests.standins.serve import serve


@pytest.fixture(scope="package")
async def shared(tmp_path_factory, postgres_url, temporal_address):
    home, site = tmp_path_factory.mktemp("conversations"), Site()
    with ExitStack() as stack:
        model, mail = stack.enter_context(OpenAIServer()), stack.enter_context(mail_server())
        site.url = stack.enter_context(serve(site))
        servers = {
            "mail": {"url": mail.url, "tools": {"save_file": "auto"}},
            "hasty": {"url": mail.url, "tier": "auto", "timeout": 0.5},
            "camera": {"url": stack.enter_context(camera_server())},
        }
        (home / "mcp_servers.yaml").write_text(json.dumps({"servers": servers}))
        environment = environment_for(home, model) | {
            "IRIIS_WEB_ALLOW": urlsplit(site.url).netloc,
            "TEMPORAL_UI_URL": f"{site.url}/temporal/",
        }
        database_url = await create_database(postgres_url)
        async with in_process(environment, database_url, temporal_address) as iriis:
            yield SimpleNamespace(iriis=iriis, model=model, mail=mail, site=site)


@pytest.fixture
async def iriis(shared):
    yield shared.iriis
    for each in await shared.iriis.items("/api/conversations", limit=1000):
        (await shared.iriis.http.delete(f"/api/conversations/{each['name']}")).raise_for_status()
    shared.mail.answering.set()
    shared.mail.effects.clear()
    shared.model.requests.clear()
    shared.model._replies.clear()
    shared.model.respond = lambda request: Reply("Okay.")
    assert shared.model.refusals == []


@pytest.fixture
def model(shared):
    return shared.model


@pytest.fixture
def mail(shared):
    return shared.mail


@pytest.fixture
def site(shared):
    shared.site.visits.clear()
    return shared.site
