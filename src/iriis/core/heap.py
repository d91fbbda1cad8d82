"""Giving freed memory back to the system."""

import ctypes


def trim_heap() -> None:
    """glibc keeps what a burst of work has freed, tens of megabytes of it. Others need no help."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
