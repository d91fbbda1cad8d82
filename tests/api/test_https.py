"""Certificate files, with the API and a worker as processes of their own."""

import asyncio
import ssl
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from iriis.cli.client import Api
from iriis.core.errors import IriisError, SettingsError
from iriis.core.settings import load_settings
from iriis.core.tls import server_context
from tests.conftest import create_database
from tests.harness import Processes, environment_for, eventually
from tests.standins.ollama import OllamaServer

PEM = serialization.Encoding.PEM
AUTHORITY = ec.generate_private_key(ec.SECP256R1())


def issue(folder, name, password=None):
    """A chain for another host, and its key. One authority signs them all."""

    def certificate(subject, key):
        now = datetime.now(UTC)
        builder = x509.CertificateBuilder(
            x509.Name.from_rfc4514_string("CN=authority"),
            x509.Name.from_rfc4514_string(f"CN={subject}"),
            key.public_key(),
            x509.random_serial_number(),
            now - timedelta(days=1),
            now + timedelta(days=1),
        ).add_extension(x509.BasicConstraints(key is AUTHORITY, None), critical=True)
        return builder.sign(AUTHORITY, hashes.SHA256()).public_bytes(PEM)

    key = ec.generate_private_key(ec.SECP256R1())
    lock = (
        serialization.BestAvailableEncryption(password)
        if password
        else serialization.NoEncryption()
    )
    chain, private = folder / f"{name}.crt", folder / f"{name}.key"
    chain.write_bytes(certificate("iriis.test", key) + certificate("authority", AUTHORITY))
    private.write_bytes(key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, lock))
    return {"IRIIS_TLS_CERT": str(chain), "IRIIS_TLS_KEY": str(private)}


@pytest.mark.parametrize(
    ("cert", "key", "words"),
    [
        ("a.crt", "", "needs both"),
        ("none.crt", "a.key", "IRIIS_TLS_CERT .* No such file"),
        ("a.crt", "none.key", "IRIIS_TLS_KEY .* No such file"),
        ("a.key", "a.crt", "holds no certificate"),
        ("a.crt", "a.crt", "holds no private key"),
        ("b.crt", "a.key", "do not belong together"),
        ("b.crt", "b.key", "is encrypted"),
    ],
)
def test_wrong_files_are_explained(tmp_path, cert, key, words):
    issue(tmp_path, "a")
    issue(tmp_path, "b", password=b"secret")
    variables = {"IRIIS_HOME": str(tmp_path), "IRIIS_TLS_CERT": cert, "IRIIS_TLS_KEY": key}
    with pytest.raises(SettingsError, match=words):
        server_context(load_settings(variables))


@pytest.fixture(scope="module")
async def apart(tmp_path_factory, postgres_url, temporal_address):
    """An API over HTTPS, and a worker whose local model is downloading."""
    folder = tmp_path_factory.mktemp("https")
    with OllamaServer() as ollama:
        environment = environment_for(folder / "home", ollama) | issue(folder, "site")
        environment |= {
            "IRIIS_MODELS": "",
            "OPENAI_BASE_URL": "",
            "OLLAMA_URL": ollama.url,
            "IRIIS_PUBLIC_URL": "https://iriis.test:8443",
            "DATABASE_URL": await create_database(postgres_url),
            "TEMPORAL_ADDRESS": temporal_address,
        }
        async with Processes(environment, forked=True) as processes:
            processes.spawn("worker")
            processes.spawn("api")
            await eventually(lambda: processes.output.count("is running") == 2, 150)
            processes.stand_in = ollama
            yield processes


async def test_an_api_apart_shows_the_download_and_hands_the_worker_a_provider(apart):
    async def progress():
        found = (await apart.client.get("/api/setup"))["local"]["progress"]
        return found and found["total"] == 4

    await eventually(progress)
    body = {"base_url": apart.stand_in.url}
    await apart.client.http.put("/api/providers/openai", json=body)
    await eventually(apart.client.is_ready)
    await eventually(apart.stand_in.download.left)

    chat, doctor = await asyncio.gather(apart.run("chat", "hi"), apart.run("doctor"))
    assert chat.stdout == "Okay.\n"
    assert "✓ HTTPS" in doctor.stdout and f"ready at {apart.client.url}" in doctor.stdout


async def test_the_printed_link_is_the_public_one_and_gives_a_secure_cookie(apart):
    await eventually(lambda: "Chat" in apart.output)
    path = apart.output.partition("Sign in      https://iriis.test:8443")[2].split()[0]
    assert "; secure" in (await apart.client.http.get(path)).headers["set-cookie"].lower()


async def test_the_commands_trust_no_other_certificate_of_the_same_authority(apart, tmp_path):
    api = Api(load_settings(apart.environment | issue(tmp_path, "sibling")))
    with pytest.raises(IriisError, match=r"certificate at .* is refused"):
        api.call("GET", "/api/keys")


async def test_a_renewed_certificate_is_served_once_both_files_are_there(apart, tmp_path):
    def served():
        return ssl.get_server_certificate(("127.0.0.1", httpx2.URL(apart.client.url).port))

    api, before = Api(load_settings(apart.environment)), served()
    api.call("GET", "/api/keys")
    issue(tmp_path, "site")
    for name, expected in [("site.crt", before), ("site.key", (tmp_path / "site.crt").read_text())]:
        (tmp_path / name).replace(apart.home.parent / name)
        assert expected.startswith(served())
    api.call("GET", "/api/keys")
