import gc
import sys

if "pytest" in sys.modules:
    gc.disable()  # Until the tests are collected: imports make no garbage.
