"""Limits how often one address may fail to sign in."""

import ipaddress
import math
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import NamedTuple

from fastapi.responses import Response
from starlette.requests import HTTPConnection

from iriis.api.problems import problem

MOST_FAILURES = 10
WINDOW_SECONDS = 300
MOST_ADDRESSES = 4096


class _Failure(NamedTuple):
    at: float
    # The digest of a wrong bearer key.
    key: bytes | None


class Attempts:
    """An attempt counts from its start, so that many at once gain nothing."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures: OrderedDict[str, list[_Failure]] = OrderedDict()

    def begin(self, address: str) -> int:
        """0 if the address may try, else the seconds that it has to wait."""
        return self._count(self._recent(address), None)

    def forgive(self, address: str) -> None:
        """Its attempt turned out not to be a failure."""
        recent = self._recent(address)
        if begun := [each for each in recent if each.key is None]:
            recent.remove(begun[-1])

    def fail(self, address: str, key: bytes) -> int:
        """As `begin`, for a wrong key. It counts once: a program with a stale key is no guesser."""
        recent = self._recent(address)
        return 0 if any(each.key == key for each in recent) else self._count(recent, key)

    def _recent(self, address: str) -> list[_Failure]:
        client, since = _client(address), self._clock() - WINDOW_SECONDS
        recent = [each for each in self._failures.pop(client, ()) if each.at > since]
        self._failures[client] = recent
        if len(self._failures) > MOST_ADDRESSES:
            self._failures.popitem(last=False)
        return recent

    def _count(self, recent: list[_Failure], key: bytes | None) -> int:
        now = self._clock()
        if len(recent) >= MOST_FAILURES:
            return max(1, math.ceil(recent[0].at + WINDOW_SECONDS - now))
        recent.append(_Failure(now, key))
        return 0


def attempts_of(request: HTTPConnection) -> tuple[Attempts, str]:
    return request.app.state.sign_in_attempts, request.client.host if request.client else ""


def too_many(wait: int) -> Response:
    detail = (
        f"Too many failed sign-ins: the limit is {MOST_FAILURES} in {WINDOW_SECONDS // 60} "
        f"minutes. Try again in {wait} s, or use a valid key."
    )
    return problem(429, detail, {"Retry-After": str(wait)})


def _client(address: str) -> str:
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return "unknown"
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    # One IPv6 subscriber holds a whole /64.
    return str(parsed.ipv4_mapped or parsed.packed[:8].hex())
