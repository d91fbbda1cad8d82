"""Slow imports, made in threads so that the event loop goes on."""

import importlib
import threading
from types import ModuleType

# Two threads that enter one circular package from different ends each see half of it.
_ONE_AT_A_TIME = threading.Lock()


def import_alone(name: str) -> ModuleType:
    with _ONE_AT_A_TIME:
        return importlib.import_module(name)
