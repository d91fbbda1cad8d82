import httpx2
import pytest

from tests.conftest import create_database
from tests.harness import environment_for, in_process
from tests.standins.openai import OpenAIServer


@pytest.fixture(scope="module")
async def shared(request, tmp_path_factory, postgres_url, temporal_address):
    """One Iriis for a whole file, with that file's VARIABLES."""
    with OpenAIServer() as model:
        environment = environment_for(tmp_path_factory.mktemp("api"), model)
        environment |= getattr(request.module, "VARIABLES", {})
        database_url = await create_database(postgres_url)
        async with in_process(environment, database_url, temporal_address) as client:
            yield client


@pytest.fixture
async def stranger(shared):
    async with httpx2.AsyncClient(base_url=shared.url) as http:
        yield http
