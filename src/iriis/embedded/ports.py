"""Loopback ports for the servers, remembered per home."""

import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from iriis.core.errors import IriisError
from iriis.core.files import write_private

LOOPBACK = "127.0.0.1"

# Below the range from which Linux and macOS number outgoing connections.
_SPARE = range(20000, 32000)


@contextmanager
def claim_port(memo: Path, preferred: int | None = None) -> Iterator[int]:
    """The port noted in `memo` if it is free, else `preferred`, else any."""
    last = None
    with suppress(OSError, ValueError):
        last = int(memo.read_text())
    for port in filter(None, [last, preferred, *random.sample(_SPARE, 100)]):
        # The TCP port stands free until the server binds it, and again while it restarts.
        # Holding its UDP twin keeps every other Iriis on the machine away meanwhile.
        with socket.socket(type=socket.SOCK_DGRAM) as claim:
            try:
                claim.bind((LOOPBACK, port))
                socket.create_server((LOOPBACK, port)).close()
            except (OSError, OverflowError):
                continue
            if port != last:
                write_private(memo, str(port))
            yield port
            return
    raise IriisError(f"No port on {LOOPBACK} can be opened. Check that the loopback device is up.")
