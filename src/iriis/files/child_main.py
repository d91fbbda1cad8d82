"""The process behind `child.in_child`. It imports little, since one starts for each file."""

import json
import os
import pkgutil
import resource
import sys
import threading
from contextlib import suppress

from iriis.core.errors import IriisError

# Libraries reserve far more than they touch. The parent watches what is really used; this only
# stops one huge allocation from outrunning it.
_RESERVED_FOR_EACH_USED = 3


def main(job: str, megabytes: str) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Some parsers print.

    def tell(*answer: object) -> None:
        print(json.dumps(answer), file=answers, flush=True)

    arguments = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.nice(5)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):
        most = int(megabytes) * 10**6 * _RESERVED_FOR_EACH_USED
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    try:
        for value in pkgutil.resolve_name(job)(*arguments):
            tell("value", value)
        tell("end")
    except IriisError as error:
        tell("error", str(error))
    except MemoryError:
        tell("memory")
    except Exception as error:
        tell("error", f"It is damaged, or not what it seems to be ({type(error).__name__}).")
    os._exit(0)


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
