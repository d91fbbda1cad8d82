from contextlib import AsyncExitStack

import pytest

from iriis.core.settings import Settings
from iriis.models import local, routing
from iriis.models.router import Router
from iriis.store.database import open_database
from tests.conftest import create_database
from tests.standins.gemini import GeminiServer
from tests.standins.openai import OpenAIServer


@pytest.fixture(scope="session")
async def _database_url(postgres_url):
    return await create_database(postgres_url)


@pytest.fixture
async def db(_database_url):
    """One database, emptied: making a new one takes longer than most of these tests."""
    async with open_database(_database_url) as pool:
        for table in ("model_health", "model_calls", "local_model_claim"):
            await pool.execute(f"DELETE FROM {table}")
        yield pool


@pytest.fixture(scope="session")
def _servers():
    with OpenAIServer() as first, OpenAIServer() as second, GeminiServer() as gemini:
        yield first, second, gemini


def _reset(server):
    """As good as new, without the wait for a server to stop."""
    vars(server).update(vars(type(server)()), _stack=server._stack)
    return server


@pytest.fixture
def server(_servers):
    """Stands at OPENAI_BASE_URL."""
    return _reset(_servers[0])


@pytest.fixture
def backup(_servers):
    """Stands for Groq, OpenRouter and the local model."""
    return _reset(_servers[1])


@pytest.fixture
def gemini(_servers):
    return _reset(_servers[2])


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(routing, "_RETRY_PAUSES", (0.01, 0.01))
    monkeypatch.setattr(local, "_POLL_SECONDS", 0.01)
    monkeypatch.setattr(local, "_CLAIM_SECONDS", 0.5)


@pytest.fixture
async def start(db, tmp_path, server, backup, gemini):
    """Starts a router for a value of IRIIS_MODELS. Every provider's address is a stand-in's."""
    async with AsyncExitStack() as stack:

        async def start(models="openai:a", local=None, **changes):
            values = {
                "openai_url": server.url,
                "openai_key": "sk-openai-secret",
                "groq_url": backup.url,
                "groq_key": "gsk-groq-secret",
                "openrouter_url": backup.url,
                "openrouter_key": "sk-or-secret",
                "gemini_url": gemini.url,
                "gemini_key": "AIza-gemini-secret",
            }
            settings = Settings(home=tmp_path, models=models, **values | changes)
            return await stack.enter_async_context(Router(settings, db, local))

        yield start
