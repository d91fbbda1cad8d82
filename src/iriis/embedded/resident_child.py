"""The child's side of `Resident`, and the frames that the two exchange."""

import ctypes
import json
import os
import signal
import struct
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, BinaryIO

from iriis.core.errors import IriisError, describe

# The lengths of a frame's JSON and of its bytes.
SIZES = struct.Struct("!II")
_SIGNAL_AT_PARENTS_DEATH = 1


@dataclass(frozen=True)
class Packet:
    """A request or an answer: a JSON value, and bytes such as sound or a picture."""

    value: Any = None
    data: bytes = b""


Handler = Callable[[Packet], Iterable[Packet]]


def frame(kind: str, number: int, packet: Packet) -> bytes:
    head = json.dumps([kind, number, packet.value]).encode()
    return SIZES.pack(len(head), len(packet.data)) + head + packet.data


def serve(load: Callable[[], Handler]) -> None:
    """Loads the model, then answers requests until the parent is gone."""
    if sys.platform == "linux":  # While it is suspended, it could not see its input end.
        ctypes.CDLL(None).prctl(_SIGNAL_AT_PARENTS_DEATH, signal.SIGKILL)
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not pass for a frame.
    requests = SimpleQueue[tuple[int, Packet]]()
    wanted: set[int] = set()
    source = os.fdopen(os.dup(0), "rb")
    threading.Thread(target=_listen, args=(source, requests, wanted), daemon=True).start()

    def send(kind: str, number: int, packet: Packet) -> None:
        output.write(frame(kind, number, packet))
        output.flush()

    try:
        handle = load()
    except Exception as error:
        send("broken", 0, Packet(" ".join(describe(error).split())[:300]))
        os._exit(1)
    while True:
        number, request = requests.get()
        problem = None
        try:
            for answer in handle(request) if number in wanted else ():
                send("answer", number, answer)
                if number not in wanted:
                    break
        except Exception as error:
            # The text of any other error might quote the owner.
            problem = str(error) if isinstance(error, IriisError) else type(error).__name__
        wanted.discard(number)
        send("end", number, Packet(problem))


def _listen(source: BinaryIO, requests: SimpleQueue[tuple[int, Packet]], wanted: set[int]) -> None:
    try:
        while sizes := source.read(SIZES.size):
            head, size = SIZES.unpack(sizes)
            kind, number, value = json.loads(source.read(head))
            packet = Packet(value, source.read(size))
            if kind == "cancel":
                wanted.discard(number)
            else:
                wanted.add(number)
                requests.put((number, packet))
    finally:
        os._exit(0)
