"""Fetches addresses that a model or a page supplied, without ever reaching the owner's network."""

import asyncio
import re
import socket
import ssl
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, ip_address, ip_network

import httpx2

from iriis.core.errors import IriisError, describe
from iriis.core.text import shorten
from iriis.core.trust import usual_trust

_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Iriis)",
    "Accept": "text/html,application/xhtml+xml,text/plain;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
}
_HOST = re.compile(rb"[\w.:-]+")
_CONNECT_SECONDS = 5
_MOST_ADDRESSES = 4
_LONGEST_ANSWER = 4096

# Listed here because what `ipaddress` calls global changes between Python releases.
_NOT_PUBLIC = tuple(
    ip_network(network)
    for network in (
        *("0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16"),  # This host and its link.
        *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10"),  # Private, CGNAT.
        *("192.0.0.0/24", "192.88.99.0/24", "198.18.0.0/15", "224.0.0.0/3"),  # Special, multicast.
        *("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24"),  # Documentation.
        *("2001:db8::/32", "3fff::/20"),  # Documentation.
        *("2001::/23", "2002::/16"),  # Teredo and 6to4, which carry IPv4 addresses.
        "168.63.129.16/32",  # Azure's service for its own machines.
    )
)
# Leaves out loopback, local and multicast addresses, IPv4-mapped ones and NAT64.
_GLOBAL_IPV6 = ip_network("2000::/3")
# Resolvers read 0x7f.1 and 2130706433 as addresses, and disagree about which.
_ENDS_IN_NUMBER = re.compile(r"(?:^|\.)(?:\d+|0x[0-9a-f]*)\.?$", re.IGNORECASE)


class FetchError(IriisError):
    """The address was refused, or gave nothing usable."""


class NotPublicError(FetchError):
    """The address is not on the open internet, and the owner has not allowed it."""


@dataclass(frozen=True)
class Limits:
    redirects: int = 5
    size: int = 5_000_000  # In bytes, once decompressed.
    seconds: float = 20
    # Give the start of a body that is over the size, instead of refusing it.
    cut: bool = False


@dataclass(frozen=True)
class Fetched:
    url: str  # After any redirects.
    media_type: str
    charset: str | None
    body: bytes


def is_public(address: str) -> bool:
    """Whether this is an address on the open internet, spelt in the standard way."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    routable = isinstance(parsed, IPv4Address) or (parsed in _GLOBAL_IPV6 and not parsed.scope_id)
    return routable and not any(parsed in network for network in _NOT_PUBLIC)


def is_numeric(host: str) -> bool:
    """Whether `host` is an address in any spelling, rather than a name."""
    return ":" in host or bool(_ENDS_IN_NUMBER.search(host))


def is_exempt(url: httpx2.URL, allow: Collection[str]) -> bool:
    """Whether `allow`, a list of `host` and `host:port` entries, names this URL's server."""
    entries = {entry.lower() for entry in allow}
    hosts = {url.host, url.raw_host.decode()} if ":" not in url.host else {f"[{url.host}]"}
    return any(host in entries or f"{host}:{_port(url)}" in entries for host in hosts)


async def fetch(
    address: str,
    *,
    allow: Collection[str] = (),
    accepts: Callable[[str], bool] = lambda media_type: True,
    limits: Limits = Limits(),
) -> Fetched:
    """GET `address`. A body whose media type `accepts` turns down is not downloaded."""
    url = _parse(address)
    try:
        async with asyncio.timeout(limits.seconds):
            tls = await usual_trust()
            for _ in range(limits.redirects + 1):
                # A bare transport knows no proxies. Each hop has its own, because a pool would
                # reuse a connection that was verified for another name at the same address.
                async with httpx2.AsyncHTTPTransport(verify=tls) as transport:
                    response = await _request(transport, url, await _resolve(url, allow))
                    if not response.has_redirect_location:
                        return await _read(response, url, accepts, limits)
                url = _parse(response.headers["location"], base=url)
    except TimeoutError:
        raise FetchError(
            f"{url.host} took over {limits.seconds:g} seconds. Try later, or another page."
        ) from None
    except (httpx2.HTTPError, ssl.SSLError) as error:
        raise FetchError(
            f"{url.host} could not be read ({shorten(describe(error), 160)}). "
            "Try later, or another page."
        ) from None
    raise FetchError(f"The page redirects more than {limits.redirects} times. Try another page.")


async def post(
    address: str, body: bytes, headers: Mapping[str, str], *, allow: Collection[str], seconds: float
) -> httpx2.Response:
    """The response, whatever its status, with the start of its body. No redirect is followed."""
    url = _parse(address)
    try:
        async with asyncio.timeout(seconds):
            addresses = await _resolve(url, allow)
            tls = await usual_trust()
            async with httpx2.AsyncHTTPTransport(verify=tls) as transport:
                response = await _request(transport, url, addresses, headers, body)
                start = b""
                async for piece in response.aiter_raw():
                    if len(start := start + piece) >= _LONGEST_ANSWER:
                        break
    except TimeoutError:
        raise FetchError(f"{url.host} did not answer within {seconds:g} seconds.") from None
    except (httpx2.HTTPError, ssl.SSLError) as error:
        raise FetchError(
            f"{url.host} could not be reached ({shorten(describe(error), 160)}). "
            "Check the internet connection."
        ) from None
    response.headers.pop("content-encoding", None)  # None was asked for, and none is undone.
    return httpx2.Response(response.status_code, headers=response.headers, content=start)


async def check_for_post(address: str, allow: Collection[str]) -> None:
    """Refuses now what could never be posted to. A name that is not found may be found later."""
    url = _parse(address)
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(_CONNECT_SECONDS):
                await _resolve(url, allow)
    except NotPublicError:
        raise
    except FetchError:
        pass
    if url.scheme != "https" and not is_exempt(url, allow):
        raise FetchError(f"{url.host} is not given as an https address. Give one that is.")


def _parse(address: str, base: httpx2.URL | None = None) -> httpx2.URL:
    try:
        url = base.join(address) if base else httpx2.URL(address)
        named = url.host and _HOST.fullmatch(url.raw_host)
        if url.scheme in ("http", "https") and named and 0 < _port(url) < 65536:
            return url
    except (httpx2.InvalidURL, ValueError):
        pass
    raise FetchError(
        f"“{shorten(address, 100)}” is not a web address. Give one like https://example.com/page."
    )


def _port(url: httpx2.URL) -> int:
    return {"http": 80, "https": 443}[url.scheme] if url.port is None else url.port


async def _resolve(url: httpx2.URL, allow: Collection[str]) -> list[str]:
    """The checked addresses of `url`'s host. Nothing looks the name up a second time."""
    host, exempt = url.raw_host.decode(), is_exempt(url, allow)
    if is_numeric(host) and not exempt:
        addresses = [host]
    else:
        try:
            found = await asyncio.get_running_loop().getaddrinfo(
                host, _port(url), type=socket.SOCK_STREAM
            )
        except (OSError, UnicodeError):
            raise FetchError(
                f"{url.host} was not found. Check the spelling, and the internet connection."
            ) from None
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not exempt and not all(map(is_public, addresses)):
        raise NotPublicError(
            f"{url.netloc.decode()} is not a public address, so it was not opened. "
            "The owner can allow it in IRIIS_WEB_ALLOW."
        )
    # IPv4 first: a broken IPv6 route is common, and costs a whole timeout.
    return sorted(addresses, key=lambda address: ":" in address)[:_MOST_ADDRESSES]


async def _request(
    transport: httpx2.AsyncHTTPTransport,
    url: httpx2.URL,
    addresses: list[str],
    headers: Mapping[str, str] = _HEADERS,
    body: bytes | None = None,
) -> httpx2.Response:
    """Connects by address, while the Host header and the certificate check use the name."""
    request = httpx2.Request(
        "GET" if body is None else "POST",
        url.copy_with(host=addresses[0]),
        headers={"Host": url.netloc.decode(), **headers},
        content=body,
        extensions={
            "sni_hostname": url.raw_host.decode().rstrip("."),
            "timeout": {"connect": _CONNECT_SECONDS},
        },
    )
    try:
        return await transport.handle_async_request(request)
    except (httpx2.ConnectError, httpx2.ConnectTimeout):
        if len(addresses) == 1:
            raise
    return await _request(transport, url, addresses[1:], headers, body)


async def _read(
    response: httpx2.Response, url: httpx2.URL, accepts: Callable[[str], bool], limits: Limits
) -> Fetched:
    if not response.is_success:
        status = f"{response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}"
        raise FetchError(f"{url.host} answered {status.strip()}. Check the address or try another.")
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if not accepts(media_type):
        raise FetchError(
            f"That address holds {shorten(media_type, 80)}, which cannot be read here. "
            "Look for a web page with the same content."
        )
    body = bytearray()
    # The library decompresses a bounded piece at a time, so a bomb is stopped here too.
    async for piece in response.aiter_bytes():
        body += piece
        if len(body) > limits.size:
            if not limits.cut:
                raise FetchError(f"The page is over {limits.size / 1e6:g} MB. Try a smaller one.")
            del body[limits.size :]
            break
    return Fetched(str(url), media_type, response.charset_encoding, bytes(body))
