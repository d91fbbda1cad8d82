"""One real Postgres and Temporal for the whole run, and a database of its own for each test."""

import asyncio
import gc
import json
import socket
from contextlib import AsyncExitStack, asynccontextmanager
from unittest.mock import patch
from urllib.parse import urlsplit
from uuid import uuid4

import asyncpg
import pytest
import uvloop
from mcp.server.mcpserver.tools.base import Tool as McpTool

from iriis.core.settings import Settings
from iriis.embedded.postgres import postgres
from iriis.embedded.temporal import temporal
from iriis.models.embeddings import Embedder
from iriis.store.database import open_database
from tests.harness import Processes, environment_for, in_process
from tests.ntfy import Topic, ntfy_server
from tests.standins.drawer import drawer_server
from tests.standins.openai import OpenAIServer
from tests.standins.telegram import telegram_server

# For the shared Postgres, which makes hundreds of databases. Tests of crashes start their own.
_NEVER_KILLED = {
    "fsync": "off",
    "full_page_writes": "off",
    "wal_level": "minimal",
    "autovacuum": "off",
    "shared_buffers": "64MB",
}


def pytest_addoption(parser):
    parser.addoption("--record-histories", metavar="NAME", help="add to tests/histories/NAME")


class Loop(uvloop.Loop):
    """As Iriis runs, but names go through `socket.getaddrinfo`, where tests keep them at home."""

    async def getaddrinfo(self, host, port, **options):
        return await asyncio.to_thread(socket.getaddrinfo, host, port, **options)


def pytest_asyncio_loop_factories():
    return {"uvloop": Loop}


def pytest_collection_finish():
    """The collector would otherwise go through every module and test, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()


@pytest.fixture(scope="session", autouse=True)
def _tool_schemas_made_once():
    """Making the built-in tools' schemas is half of a start, and they are the same each time."""
    made, make = {}, McpTool.from_function

    def from_function(function, **options):
        if not function.__module__.startswith("iriis.servers."):
            return make(function, **options)
        if (key := (function.__code__, repr(options))) not in made:
            made[key] = make(function, **options)
        return made[key].model_copy(update={"fn": function})

    with patch.object(McpTool, "from_function", from_function):
        yield


@pytest.fixture(scope="session", autouse=True)
def _embedding_model_opened_once(tmp_path_factory):
    """But for a test's own copy, which it may damage."""
    opened, open_model = {}, Embedder._open

    def open_once(embedder):
        if embedder.folder.is_relative_to(tmp_path_factory.getbasetemp()):
            return open_model(embedder)
        if embedder.folder not in opened:
            opened[embedder.folder] = open_model(embedder)
        return opened[embedder.folder]

    with patch.object(Embedder, "_open", open_once):
        yield


@pytest.fixture(scope="session")
async def postgres_url(tmp_path_factory):
    async with AsyncExitStack() as stack:
        with patch.dict("iriis.embedded.postgres._SETTINGS", _NEVER_KILLED):
            settings = Settings(home=tmp_path_factory.mktemp("postgres"))
            url = await stack.enter_async_context(postgres(settings))
        async with open_database(database_url(url, "template1")):
            pass  # Each new database is a copy of this one, and so needs no migrating.
        yield url


def database_url(postgres_url, name):
    parts = urlsplit(postgres_url)
    return f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}".removesuffix("?")


async def copy_database(postgres_url, template):
    name = f"test_{uuid4().hex}"
    connection = await asyncpg.connect(postgres_url)
    await connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
    await connection.close()
    return database_url(postgres_url, name)


async def create_database(postgres_url):
    connection = await asyncpg.connect(url := await copy_database(postgres_url, "template1"))
    await connection.execute(
        "UPDATE installation SET id = gen_random_uuid(); UPDATE owner SET last_night = now()"
    )
    await connection.close()
    return url


@asynccontextmanager
async def passing_database(postgres_url):
    """Dropped before it reaches the disk. Kept, a run's databases would take 6 GB."""
    url = await create_database(postgres_url)
    try:
        yield url
    finally:
        connection = await asyncpg.connect(postgres_url)
        await connection.execute(f"DROP DATABASE {urlsplit(url).path[1:]} WITH (FORCE)")
        await connection.close()


@pytest.fixture
async def db(postgres_url):
    async with passing_database(postgres_url) as url, open_database(url) as pool:
        yield pool


@pytest.fixture(scope="session")
async def temporal_address(tmp_path_factory):
    async with AsyncExitStack() as stack:
        with (
            # It collects its garbage less often, which costs memory and spares the cores.
            patch.dict("iriis.embedded.temporal._ENVIRONMENT", GOGC="400"),
            patch.dict("iriis.embedded.temporal._PRAGMAS", synchronous="OFF"),
        ):
            settings = Settings(home=tmp_path_factory.mktemp("temporal"))
            server = await stack.enter_async_context(temporal(settings))
        yield server.address


@pytest.fixture(scope="session")
async def ntfy_serve(tmp_path_factory):
    async with ntfy_server(tmp_path_factory.mktemp("ntfy")) as server:
        yield server


@pytest.fixture
def ntfy(ntfy_serve):
    """A fresh topic. Give its `url` as NTFY_URL."""
    return Topic(ntfy_serve)


@pytest.fixture
def model():
    with OpenAIServer() as server:
        yield server


@pytest.fixture
def telegram():
    with telegram_server() as server:
        yield server


@pytest.fixture
def drawer():
    with drawer_server() as server:
        yield server


@pytest.fixture
async def start(tmp_path, model, postgres_url, temporal_address):
    """Starts an API and a worker in this process. Its arguments are further variables."""
    async with AsyncExitStack() as stack:

        async def start(servers=None, *, wait=True, **variables):
            if servers:
                (tmp_path / "mcp_servers.yaml").write_text(json.dumps({"servers": servers}))
            environment = environment_for(tmp_path, model) | variables
            url = await stack.enter_async_context(passing_database(postgres_url))
            return await stack.enter_async_context(
                in_process(environment, url, temporal_address, wait=wait)
            )

        yield start


@pytest.fixture
async def iriis(start):
    return await start()


@pytest.fixture
async def processes(tmp_path, model):
    """Runs the `iriis` command on a home of its own, and ends whatever is left."""
    async with Processes(environment_for(tmp_path / "home", model), forked=True) as processes:
        yield processes
        print(processes.output)
