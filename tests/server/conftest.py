import pytest

from tests.conftest import create_database
from tests.harness import environment_for, in_process
from tests.standins.mail import mail_server
from tests.standins.openai import OpenAIServer


@pytest.fixture(scope="package")
async def running(tmp_path_factory, postgres_url, temporal_address):
    """One Iriis for all these tests. Saving a file needs no confirmation; sending mail does."""
    home = tmp_path_factory.mktemp("server")
    with OpenAIServer() as model, mail_server() as mail:
        servers = f"servers: {{mail: {{url: '{mail.url}', tools: {{save_file: auto}}}}}}"
        (home / "mcp_servers.yaml").write_text(servers)
        environment, url = environment_for(home, model), await create_database(postgres_url)
        async with in_process(environment, url, temporal_address) as iriis:
            iriis.model, iriis.mail = model, mail
            yield iriis


@pytest.fixture
def iriis(running):
    running.model.requests.clear()
    running.mail.effects.clear()
    return running


@pytest.fixture
def model(iriis):
    return iriis.model


@pytest.fixture
def mail(iriis):
    return iriis.mail
