"""Limits how often one address may fail to sign in."""

import ipaddress
import math
import time
from collections import OrderedDict
from collections.abc import Callable

MOST_FAILURES = 10
WINDOW_SECONDS = 300
MOST_ADDRESSES = 4096


class Attempts:
    """An attempt counts from its start, so that many at once gain nothing."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures: OrderedDict[str, list[float]] = OrderedDict()

    def begin(self, address: str) -> int:
        """0 if the address may try, else the seconds that it has to wait."""
        client, now = _client(address), self._clock()
        recent = [at for at in self._failures.pop(client, ()) if now - at < WINDOW_SECONDS]
        self._failures[client] = recent
        if len(self._failures) > MOST_ADDRESSES:
            self._failures.popitem(last=False)
        if len(recent) >= MOST_FAILURES:
            return math.ceil(recent[0] + WINDOW_SECONDS - now)
        recent.append(now)
        return 0

    def forgive(self, address: str) -> None:
        """Its attempt turned out not to be a failure."""
        if recent := self._failures.get(_client(address)):
            recent.pop()


def _client(address: str) -> str:
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return "unknown"
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    # One IPv6 subscriber holds a whole /64.
    return str(parsed.ipv4_mapped or parsed.packed[:8].hex())
