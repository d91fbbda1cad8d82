"""What the process that `forked` copies has done beforehand."""

import gc
from importlib import import_module

gc.disable()
for name in ("api.app", "worker", "models.openai", "embedded.postgres"):
    import_module(f"iriis.{name}")
import_module("tests.forked")
gc.freeze()
gc.enable()
