"""Only servers that a test started are fetched. Other addresses are classified, never dialled."""

import asyncio
import gzip
import socket
import ssl
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from iriis.core.fetch import FetchError, Limits, fetch, is_exempt, is_numeric, is_public


def reply(body=b"hello", status=200, **headers):
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} X\r\ncontent-length: {len(body)}\r\n{lines}\r\n".encode() + body


@asynccontextmanager
async def answering(*replies, tls=None):
    """Gives each connection the next reply, then silence. Yields its port and the requests."""
    requests = []

    async def answer(reader, writer):
        try:
            requests.append(await reader.readuntil(b"\r\n\r\n"))
            writer.write(b"".join(replies[len(requests) - 1 : len(requests)]))
            await reader.read()
        except (ConnectionError, ssl.SSLError):
            pass
        finally:
            writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0, ssl=tls) as server:
        yield server.sockets[0].getsockname()[1], requests


async def get(port, **options):
    return await fetch(f"http://127.0.0.1:{port}/", allow=[f"127.0.0.1:{port}"], **options)


@pytest.fixture
def untouched_port():
    """A listening port that fails the test if anything connects to it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.fixture
def lookups(monkeypatch):
    """Makes every name lead to this machine, and lists the names asked for."""
    names = []

    def resolve(host, port, *_, **__):
        names.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return names


NOT_PUBLIC = """
    0.0.0.0 10.1.2.3 100.64.0.1 100.127.255.255 127.8.8.8 169.254.1.1 172.31.0.1 192.0.0.8
    192.168.1.1 198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 2001:db8::1 2001::1 2606:4700::1%eth0
    ::ffff:10.0.0.1 ::ffff:8.8.8.8 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1::
    2130706433 0x7f000001 0x7f.1 0177.0.0.1 127.1 010.8.8.8 8.8.8.8. 0
"""


@pytest.mark.parametrize("host", NOT_PUBLIC.split())
def test_addresses_that_are_not_public(host):
    assert is_numeric(host) and not is_public(host)


def test_addresses_that_are_public_and_names():
    assert all(map(is_public, ["8.8.8.8", "100.128.0.1", "172.32.0.1", "2606:4700::1"]))
    assert not any(map(is_numeric, ["example.com", "1.example", "0x.example", "web3"]))


@pytest.mark.parametrize(
    ("url", "entry", "exempt"),
    [
        ("http://nas.test:81/", "NAS.test", True),
        ("https://nas.test/", "nas.test:443", True),
        ("http://[fd00::1]:81/", "[fd00::1]:81", True),
        ("http://nas.test:81/", "nas.test:80", False),
        ("http://a.nas.test/", "nas.test", False),
        ("http://nas.test@other.test/", "nas.test", False),
    ],
)
def test_an_exemption_is_exact(url, entry, exempt):
    assert is_exempt(httpx2.URL(url), [entry]) is exempt


@pytest.mark.parametrize("host", ["127.0.0.1", "site.test"])
async def test_a_private_server_is_refused_at_once_and_after_a_redirect(
    host, untouched_port, lookups
):
    private = f"http://{host}:{untouched_port}/"
    with pytest.raises(FetchError, match="not a public address"):
        await fetch(private)
    async with answering(reply(status=302, location=private)) as (port, _):
        with pytest.raises(FetchError, match="not a public address"):
            await get(port)


async def test_a_name_is_looked_up_once_and_no_proxy_is_used(lookups, untouched_port, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{untouched_port}")
    monkeypatch.setenv("no_proxy", "")
    async with answering(reply()) as (port, requests):
        await fetch(f"http://site.test:{port}/a?b=c", allow=["site.test"])
    assert lookups == ["site.test"]
    assert requests[0].startswith(f"GET /a?b=c HTTP/1.1\r\nHost: site.test:{port}\r\n".encode())


async def test_the_certificate_must_match_the_name(lookups, tmp_path, monkeypatch):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("site.test")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, path = serialization.Encoding.PEM, tmp_path / "site.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path)

    async with answering(reply(), tls=tls) as (port, _):
        assert (await fetch(f"https://site.test:{port}", allow=["site.test"])).body == b"hello"
        with pytest.raises(FetchError, match="mismatch"):
            await fetch(f"https://other.test:{port}", allow=["other.test"])


async def test_redirects_are_followed_up_to_the_limit():
    hop = reply(status=301, location="/next")
    page = reply(gzip.compress(b"hi"), content_encoding="gzip", content_type="Text/X; charset=a")
    async with answering(hop, hop, page, hop, hop, hop) as (port, _):
        fetched = await get(port, limits=Limits(redirects=2))
        assert (fetched.media_type, fetched.charset, fetched.body) == ("text/x", "a", b"hi")
        assert fetched.url.endswith("/next")
        with pytest.raises(FetchError, match="more than 2 times"):
            await get(port, limits=Limits(redirects=2))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (reply(b"a" * 2000), "is over"),
        (reply(gzip.compress(b"a" * 500_000), content_encoding="gzip"), "is over"),
        (reply(b"not gzip", content_encoding="gzip"), "could not be read"),
        (reply(status=404), "404 Not Found"),
        (reply(status=302, location="about:blank"), "not a web address"),
        (b"nonsense\r\n\r\n", "could not be read"),
    ],
    ids=["large", "bomb", "corrupt", "missing", "scheme", "not http"],
)
async def test_a_bad_answer_names_its_cause(answer, cause):
    async with answering(answer) as (port, _):
        with pytest.raises(FetchError, match=cause):
            await get(port, limits=Limits(size=1000))


async def test_a_stalled_body_runs_into_the_time_limit():
    async with answering(reply()[:-1]) as (port, _):
        with pytest.raises(FetchError, match="took over"):
            await get(port, limits=Limits(seconds=0.2))


@pytest.mark.parametrize("address", ["", "about:blank", "data:,a", "http://", "http://[", "a\x00"])
async def test_only_web_addresses_are_taken(address, lookups):
    with pytest.raises(FetchError, match="not a web address"):
        await fetch(address)
    assert lookups == []
