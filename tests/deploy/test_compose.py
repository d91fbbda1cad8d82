"""docker-compose.yml as Compose reads it, and those of its parts that run without an engine."""

import asyncio
import json
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client

from iriis.core.settings import load_settings
from iriis.embedded.ollama import CONTEXT_TOKENS
from iriis.embedded.programs import OLLAMA, POSTGRES, TEMPORAL, Program, install
from iriis.embedded.temporal import RETENTION
from tests.harness import eventually, free_port
from tests.ntfy import NTFY

ROOT = Path(__file__).parents[2]
COMPOSE = Program("Compose", "docker-compose", ("docker-compose 5.5.*",))
SECRETS = {"POSTGRES_PASSWORD": "first1", "NTFY_TOPIC": "second2"}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    settings = load_settings(os.environ | {"IRIIS_HOME": str(tmp_path_factory.mktemp("home"))})
    return lambda program: install(program, settings)


@pytest.fixture
async def config(program, tmp_path):
    """Reads a copy, beside a .env with these variables."""
    command = [await program(COMPOSE), "config", "--format=json"]
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)

    def config(**variables):
        (tmp_path / ".env").write_text("".join(f"{k}={v}\n" for k, v in variables.items()))
        environment = {"HOME": str(tmp_path)}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        if done.returncode:
            raise ValueError(done.stderr.decode())
        assert not done.stderr
        return json.loads(done.stdout)["services"]

    return config


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(config, missing):
    with pytest.raises(ValueError, match=f"{missing}.*put it in .env"):
        config(**SECRETS | {missing: ""})


def test_every_service_is_pinned_watched_and_private(config):
    services = config(**SECRETS)
    published = {name: each["ports"] for name, each in services.items() if "ports" in each}
    assert published.keys() == {"api", "ntfy", "temporal-ui"}
    assert {port["host_ip"] for ports in published.values() for port in ports} == {"127.0.0.1"}
    for name, each in services.items():
        assert "build" in each or each["image"].partition(":")[2].count(".") == 2, name
        if name in ("temporal-schema", "temporal-namespace"):
            assert (ROOT / "temporal" / Path(each["command"][0]).name).exists()
        else:
            assert each["restart"] == "unless-stopped" and each["healthcheck"]["test"], name
    assert services["api"]["volumes"] == services["worker"]["volumes"]


def test_the_number_of_workers_and_of_local_models_is_a_setting(config):
    services = config(**SECRETS, WORKER_SCALE=3, OLLAMA_SCALE=0)
    assert (services["worker"]["scale"], services["ollama"]["scale"]) == (3, 0)
    assert "container_name" not in services["worker"]  # It would forbid a second.


def test_it_matches_the_embedded_servers(config):
    services = config(**SECRETS)
    postgres, pgvector, ollama = (
        each.split()[1].removesuffix(".*") for each in (*POSTGRES.packages, *OLLAMA.packages)
    )
    assert services["postgres"]["image"].endswith(f":{pgvector}-pg{postgres.split('.')[0]}")
    assert services["ollama"]["image"].endswith(f":{ollama}")
    assert services["ollama"]["environment"]["OLLAMA_CONTEXT_LENGTH"] == str(CONTEXT_TOKENS)
    retention = services["temporal-namespace"]["environment"]["TEMPORAL_RETENTION"]
    assert retention == f"{RETENTION.days}d"


def test_the_owners_settings_reach_iriis(config, tmp_path):
    services = config(**SECRETS, IRIIS_PORT=9000, GROQ_API_KEY="key", IRIIS_HOME="/elsewhere")
    [port] = services["api"]["ports"]
    assert (port["published"], port["target"]) == ("9000", 9000)
    for name in ("api", "worker"):
        environment = services[name]["environment"]
        assert environment["IRIIS_HOME"] == "/data"
        settings = load_settings(environment | {"IRIIS_HOME": str(tmp_path / "home")})
        assert (settings.port, settings.groq_key) == (9000, "key")
        assert settings.database_url == "postgresql://iriis:first1@postgres/iriis"
        assert settings.ntfy_url == "http://ntfy/second2"


async def test_ntfy_opens_only_the_owners_topic(config, program, tmp_path):
    environment = {
        name: value.replace("/var/lib/ntfy", str(tmp_path))
        for name, value in config(**SECRETS)["ntfy"]["environment"].items()
        if value
    }
    environment["NTFY_LISTEN_HTTP"] = address = f"127.0.0.1:{free_port()}"
    server = await asyncio.create_subprocess_exec(await program(NTFY), "serve", env=environment)
    try:
        async with httpx2.AsyncClient(base_url=f"http://{address}") as http:

            async def is_up():
                with suppress(httpx2.TransportError):
                    return (await http.get("/v1/health")).is_success

            await eventually(is_up)
            assert (await http.post("/second2", content="Ring")).is_success
            assert (await http.get("/second2/json?poll=1")).json()["message"] == "Ring"
            assert (await http.post("/another", content="Ring")).status_code == 403
    finally:
        server.kill()
        await server.wait()


async def test_the_namespace_is_made_and_then_kept_up_to_date(program, temporal_address, tmp_path):
    environment = {
        "HOME": str(tmp_path),
        "PATH": f"{(await program(TEMPORAL)).parent}:{os.defpath}",
        "TEMPORAL_ADDRESS": temporal_address,
        "TEMPORAL_NAMESPACE": "composed",
    }
    service = (await Client.connect(temporal_address)).workflow_service
    for days in (30, 7):
        script = await asyncio.create_subprocess_exec(
            "sh",
            ROOT / "temporal/namespace.sh",
            env=environment | {"TEMPORAL_RETENTION": f"{days}d"},
        )
        assert await script.wait() == 0
        found = await service.describe_namespace(DescribeNamespaceRequest(namespace="composed"))
        assert found.config.workflow_execution_retention_ttl.ToTimedelta().days == days
