"""A resident model for tests. It sends a request's data back as often as it is asked to."""

import os
import sys
import time

from iriis.embedded.resident_child import Packet, serve


def answer(request):
    print("A library's chatter.", flush=True)
    match request.value:
        case "crash":
            os._exit(1)
        case "hang":
            time.sleep(600)
        case "fail":
            raise ValueError(request.data.decode())
    for _ in range(request.value):
        yield Packet(os.getpid(), request.data)
        time.sleep(0.001)


def load():
    if sys.argv[1:]:
        raise OSError(sys.argv[1])
    return answer


if __name__ == "__main__":
    serve(load)
