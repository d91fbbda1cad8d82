"""Jobs for the child process, each of which goes wrong in its own way."""

import os
import time


def misbehave(how):
    yield os.getpid()
    print("Noise from a parser")
    if how == "hoard":
        hoard = [b"x" * 10**7 for _ in range(20)]
        time.sleep(60)
        yield len(hoard)
    if how == "grab":
        yield len(bytearray(10**12))
    if how == "crash":
        os.abort()
    if how == "raise":
        raise ValueError("the file's own words")
    while how == "dawdle":
        time.sleep(0.05)
        yield None
    if how == "hang":
        time.sleep(60)
    yield sorted(os.environ)
