"""The process in which a flow runs. One starts for each replay."""

import inspect
import json
import os
import resource
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from types import ModuleType
from typing import Any

from iriis.flows.context import Context, StepError, as_json, locate
from iriis.flows.fingerprints import source_of

_MOST_BYTES = 4 * 10**9


def main() -> None:
    # The flow may print, or start programs, without disturbing the exchange.
    questions, incoming = os.fdopen(os.dup(1), "w"), os.fdopen(os.dup(0))
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    answers: SimpleQueue[str] = SimpleQueue()

    def listen() -> None:
        for line in incoming:
            answers.put(line)
        os.killpg(0, signal.SIGKILL)  # The worker is gone.

    def ask(question: dict[str, Any]) -> Any:
        print(json.dumps(question), file=questions, flush=True)
        return json.loads(answers.get())

    threading.Thread(target=listen, daemon=True).start()
    os.nice(5)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    job, name, given = json.loads(answers.get())
    file = Path(name)
    try:
        result = _load(file).run(Context(job, file, ask), given)
        ending = {"kind": "return", "value": as_json(result, "The flow's result")}
    except BaseException as error:
        kind = "uncaught" if isinstance(error, StepError | TimeoutError) else "crash"
        ending = {"kind": kind, "text": locate(error, file)}
    ask(ending)


def _load(file: Path) -> ModuleType:
    module = sys.modules["__flow__"] = ModuleType("__flow__")
    module.__file__ = str(file)
    sys.path.append(str(file.parent))
    exec(compile(source_of(file), file, "exec"), vars(module))
    run = getattr(module, "run", None)
    if not callable(run) or inspect.iscoroutinefunction(run) or inspect.isgeneratorfunction(run):
        raise TypeError("A flow needs a plain `def run(ctx, inp)`.")
    return module


if __name__ == "__main__":
    main()
