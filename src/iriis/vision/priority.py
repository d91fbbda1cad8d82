"""Keeps a perception process out of chat's way."""

import os
from contextlib import suppress
from pathlib import Path

import cv2


def give_way(niceness: int) -> None:
    cv2.setNumThreads(1)
    os.nice(niceness)
    if os.getsid(0) == os.getpid():
        # Linux may share the cores out by session first, and this process is alone in its own.
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(niceness))
